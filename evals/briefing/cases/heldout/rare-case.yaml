findings:
  - severity: medium
    title: Two refunds at once can both succeed
    body: The balance is read and written without a lock, so a double click may pay twice.
