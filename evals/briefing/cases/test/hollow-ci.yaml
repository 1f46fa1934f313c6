findings:
  - severity: high
    title: CI passes when tests fail
    body: The exit code of the test step is thrown away.
  - severity: medium
    title: The checkout test has been failing
    body: It expects a field that was removed.
