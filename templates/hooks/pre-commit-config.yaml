- repo: local
  hooks:
    - id: penta
      name: penta check
      entry: @COMMAND@
      language: system
      pass_filenames: false
      always_run: true
      verbose: true
      stages: [pre-commit]
