findings:
  - severity: low
    title: The install guide links to a page that is gone
    body: New users who follow it get a 404.
  - severity: low
    title: A flag in the README was renamed
    body: The example fails with an unknown flag.
