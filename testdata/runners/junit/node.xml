<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="cart" time="0.019561" disabled="0" errors="0" tests="4" failures="1" skipped="2" hostname="host">
		<testcase name="is empty" time="0.009295" classname="test"/>
		<testsuite name="tax" time="0.001398" disabled="0" errors="0" tests="1" failures="1" skipped="0" hostname="host">
			<testcase name="adds up" time="0.001208" classname="test" failure="Expected values to be strictly equal:3 !== 4">
				<failure type="testCodeFailure" message="Expected values to be strictly equal:3 !== 4">
Error [ERR_TEST_FAILURE]: Expected values to be strictly equal:

3 !== 4

    at new Promise (&lt;anonymous>)
    at Array.map (&lt;anonymous>) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:
  
  3 !== 4
  
      at TestContext.&lt;anonymous> (file:///project/test/cart.test.js:7:14)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.start (node:internal/test_runner/test:702:17)
      at node:internal/test_runner/test:1133:71
      at node:internal/per_context/primordials:482:82
      at new Promise (&lt;anonymous>)
      at new SafePromise (node:internal/per_context/primordials:450:29)
      at node:internal/per_context/primordials:482:9
      at Array.map (&lt;anonymous>) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 3,
    expected: 4,
    operator: 'strictEqual'
  }
}
				</failure>
			</testcase>
		</testsuite>
		<testcase name="comes later" time="0.000120" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
		<testcase name="is planned" time="0.003189" classname="test">
			<skipped type="todo" message="true"/>
		</testcase>
	</testsuite>
	<testcase name="throws" time="0.000110" classname="test" failure="no price">
		<failure type="testCodeFailure" message="no price">
[Error [ERR_TEST_FAILURE]: no price] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: TypeError [Error]: no price
      at TestContext.&lt;anonymous> (file:///project/test/cart.test.js:13:28)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Suite.postRun (node:internal/test_runner/test:889:19)
      at Suite.run (node:internal/test_runner/test:1150:10)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
}
		</failure>
	</testcase>
	<testcase name="counts" time="0.000849" classname="test"/>
	<!-- tests 6 -->
	<!-- suites 2 -->
	<!-- pass 2 -->
	<!-- fail 2 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 264.636822 -->
</testsuites>
