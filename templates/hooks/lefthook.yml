pre-commit:
  commands:
    penta:
      run: @COMMAND@
