findings:
  - severity: high
    title: Search drops names with accents
    body: Customers such as Zoë cannot be found by staff.
  - severity: high
    title: The export loads every order into memory
    body: Large shops see it time out.
