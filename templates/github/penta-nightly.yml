# Mines the team's runs, and opens a pull request for each suggestion and each promotion that is due.
name: penta nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

env:
  BASE: "@BASE@"
  PENTA_RELEASE: "@RELEASE@"

concurrency:
  group: penta-nightly

jobs:
  nightly:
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
      - name: Sync the journal
        run: penta sync --yes
      # One proposal that cannot be made holds back no other. The last step fails the run for it.
      - name: Propose skill edits and promotions
        id: propose
        continue-on-error: true
        run: |
          status=0
          penta gepa run || status=$?
          penta gepa pending --json | jq -r '.[].id' |
            xargs --no-run-if-empty --delimiter '\n' --max-args 1 penta gepa apply -- || status=$?
          penta cluster promote --due || status=$?
          exit "$status"
@PUSH@
      - name: Report proposals that failed
        if: steps.propose.outcome == 'failure'
        run: |
          echo '::error::Not every proposal could be made. See "Propose skill edits and promotions".'
          exit 1
