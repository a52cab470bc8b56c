<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="2" skipped="0" failures="1" errors="0" uuid="a722e79d-f0dc-4aa8-b95a-8ca8820de9e8" timestamp="2027-01-04T19:00:24.599+00:00" time="0.020">
    <testsuite name="stock" tests="1" skipped="0" errors="0" failures="0">
        <testcase name="count" classname="stock" timestamp="2027-01-04T19:00:24.599+00:00" time="0.011"/>
    </testsuite>
    <testsuite name="cart" tests="1" skipped="0" errors="0" failures="1">
        <testcase name="tests::sum" classname="cart" timestamp="2027-01-04T19:00:24.599+00:00" time="0.012">
            <failure message="thread &apos;tests::sum&apos; (28748) panicked at cart/src/lib.rs:11:16" type="test failure with exit code 101">thread &apos;tests::sum&apos; (28748) panicked at cart/src/lib.rs:11:16:
assertion `left == right` failed: wrong total
  left: 3
 right: 4
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <rerunFailure timestamp="2027-01-04T19:00:24.613+00:00" time="0.005" message="thread &apos;tests::sum&apos; (28750) panicked at cart/src/lib.rs:11:16" type="test failure with exit code 101">thread &apos;tests::sum&apos; (28750) panicked at cart/src/lib.rs:11:16:
assertion `left == right` failed: wrong total
  left: 3
 right: 4
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
                <system-out>
running 1 test
test tests::sum ... FAILED

failures:

failures:
    tests::sum

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 5 filtered out; finished in 0.00s

</system-out>
                <system-err>
thread &apos;tests::sum&apos; (28750) panicked at cart/src/lib.rs:11:16:
assertion `left == right` failed: wrong total
  left: 3
 right: 4
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
            </rerunFailure>
            <system-out>
running 1 test
test tests::sum ... FAILED

failures:

failures:
    tests::sum

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 5 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;tests::sum&apos; (28748) panicked at cart/src/lib.rs:11:16:
assertion `left == right` failed: wrong total
  left: 3
 right: 4
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
