- id: outrider-check
  name: outrider check
  description: Catch weakened tests, placeholders, secrets and leftovers.
  entry: outrider check --detect-ai --pre-commit
  language: python
  require_serial: true
  always_run: true
  stages: [pre-commit]
