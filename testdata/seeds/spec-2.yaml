mode: confirm
error: halt-and-report
steps:
  - {name: plan, prompt: Plan the release, input: CHANGELOG.md}
  - name: checks
    depends_on: plan
    parallel:
      - {name: lint, skill: lint, foreach: crate}
      - {name: test, action: run the tests}
