findings:
  - severity: medium
    title: The session table is never pruned
    body: Logging in gets slower every week.
  - severity: low
    title: The health check opens a new connection each time
    body: It wastes a slot in the pool.
