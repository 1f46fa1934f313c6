findings:
  - severity: urgent
    title: Any customer can read any invoice
    body: The invoice route looks up by id and never checks the owner.
