<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="3" skipped="2" tests="9" time="0.048" timestamp="2027-01-04T19:00:30.954001+00:00" hostname="host"><testcase classname="" name="tests.test_new" time="0.000"><error message="collection failure">ImportError while importing test module '/project/tests/test_new.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/opt/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_new.py:1: in &lt;module&gt;
    from shop import discount
E   ImportError: cannot import name 'discount' from 'shop' (/project/shop.py)</error></testcase><testcase classname="tests.test_cart" name="test_empty" time="0.000" /><testcase classname="tests.test_cart" name="test_sum" time="0.000"><failure message="assert 3 == 4&#10; +  where 3 = total([1, 2])">def test_sum():
        print("adding up")
&gt;       assert total([1, 2]) == 4
E       assert 3 == 4
E        +  where 3 = total([1, 2])

tests/test_cart.py:9: AssertionError</failure></testcase><testcase classname="tests.test_cart" name="test_later" time="0.000"><skipped type="pytest.skip" message="not yet">/project/tests/test_cart.py:11: not yet</skipped></testcase><testcase classname="tests.test_cart.TestTax" name="test_label[a - b]" time="0.000"><failure message="AssertionError: odd label&#10;assert 'a - b' == 'plain'&#10;  &#10;  - plain&#10;  + a - b">self = &lt;test_cart.TestTax object at 0x7f5e21c168d0&gt;, label = 'a - b'

    @pytest.mark.parametrize("label", ["a - b", "plain"])
    def test_label(self, label):
&gt;       assert label == "plain", "odd label"
E       AssertionError: odd label
E       assert 'a - b' == 'plain'
E         
E         - plain
E         + a - b

tests/test_cart.py:18: AssertionError</failure></testcase><testcase classname="tests.test_cart.TestTax" name="test_label[plain]" time="0.000" /><testcase classname="tests.test_cart" name="test_known" time="0.000"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="tests.test_cart" name="test_deep" time="0.000"><failure message="TypeError: 'NoneType' object is not iterable">def test_deep():
&gt;       total(None)

tests/test_cart.py:25: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

prices = None

    def total(prices):
&gt;       return sum(prices)
               ^^^^^^^^^^^
E       TypeError: 'NoneType' object is not iterable

shop.py:2: TypeError</failure></testcase><testcase classname="tests.test_stock" name="test_count" time="0.000" /></testsuite></testsuites>