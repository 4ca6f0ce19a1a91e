# penta reads the index itself, so it takes no file names, and also runs when a commit only deletes.
- id: penta
  name: penta check
  description: Checks what a commit changes in the files that agents are given, with the penta on your PATH.
  entry: penta check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: penta-prebuilt
  name: penta check
  description: The same, with the released penta of this version, which pre-commit installs from PyPI.
  entry: penta check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: penta-from-source
  name: penta check
  description: The same, with a penta that pre-commit builds from this repository.
  entry: penta check --staged
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
