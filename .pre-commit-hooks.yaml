- id: outrider-check
  name: outrider check
  description: Catch weakened tests, placeholders, secrets and leftovers in what is staged.
  entry: outrider check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
