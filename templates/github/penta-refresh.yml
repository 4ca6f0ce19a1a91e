# After each merge, rebuilds the review branches that have fallen behind, so that they merge cleanly.
name: penta refresh

on:
  push:
    branches: ["@BASE@"]

permissions: {}

defaults:
  run:
    shell: bash

env:
  BASE: "@BASE@"
  PENTA_RELEASE: "@RELEASE@"

concurrency:
  group: penta-refresh

jobs:
  refresh:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write # to push the journal and review branches
      pull-requests: write # to open pull requests
      actions: write # to start the check; not needed with PENTA_TOKEN
    steps:
@SET_UP@
      - uses: actions/checkout@v6
        with:
          ref: ${{ env.BASE }}
          fetch-depth: 0
          token: ${{ secrets.PENTA_TOKEN || github.token }}
@PREPARE@
      - name: Fetch the journal
        run: penta sync --fetch-only
      - name: Rebuild review branches
        run: penta review refresh
@PUSH@
