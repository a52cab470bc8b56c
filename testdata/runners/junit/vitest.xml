<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="6" failures="2" errors="0" time="0.01046599">
    <testsuite name="test/cart.test.js" timestamp="2027-01-04T19:00:44.333Z" hostname="host" tests="5" failures="2" errors="0" skipped="2" time="0.0090979">
        <testcase classname="test/cart.test.js" name="cart &gt; is empty" time="0.001642159">
            <system-out>
empty cart

            </system-out>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; tax &gt; adds up" time="0.005854081">
            <failure message="expected 3 to be 4 // Object.is equality" type="AssertionError">
AssertionError: expected 3 to be 4 // Object.is equality

- Expected
+ Received

- 4
+ 3

 ❯ test/cart.test.js:6:17
            </failure>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; comes later" time="0">
            <skipped/>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; is planned" time="0">
            <skipped/>
        </testcase>
        <testcase classname="test/cart.test.js" name="throws" time="0.000568137">
            <failure message="no price" type="TypeError">
TypeError: no price
 ❯ test/cart.test.js:12:28
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="test/stock.test.js" timestamp="2027-01-04T19:00:44.338Z" hostname="host" tests="1" failures="0" errors="0" skipped="0" time="0.00136809">
        <testcase classname="test/stock.test.js" name="counts" time="0.000538403">
        </testcase>
    </testsuite>
</testsuites>
