findings:
  - severity: low
    title: The install guide names a removed flag
    body: A new user's first command fails.
  - severity: low
    title: The changelog links to a deleted page
    body: Readers cannot find the upgrade notes.
