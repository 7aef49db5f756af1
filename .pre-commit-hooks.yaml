- id: insight-check
  name: insight check
  description: Check the rules in insight.toml.
  entry: insight check
  language: python
  # A rule is about the whole project, and deleting a file can break one.
  pass_filenames: false
  always_run: true
