findings:
  - severity: medium
    title: The image library is no longer maintained
    body: Uploads are decoded by code that gets no security fixes.
