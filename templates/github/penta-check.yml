# Checks penta's files in each pull request, and that any stage it raises was earned.
name: penta check

on:
  pull_request:
    branches: ["@BASE@"]
  # penta's other workflows start this one, since what they push with the default token does not.
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

env:
  BASE: "@BASE@"
  PENTA_RELEASE: "@RELEASE@"

concurrency:
  group: penta-check-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: penta check
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
@SET_UP@
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
@PREPARE@
      - name: Fetch the journal
        run: penta sync --fetch-only
      - name: Check the change
        run: penta check --base "origin/$BASE" --format github

  # A dispatched run does not show on the pull request or meet a required check. A status does.
  report:
    needs: check
    if: ${{ !cancelled() && github.event_name == 'workflow_dispatch' }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      statuses: write
    steps:
      - name: Put the result on the commit
        env:
          GH_TOKEN: ${{ github.token }}
          STATE: ${{ needs.check.result == 'success' && 'success' || 'failure' }}
        run: |
          gh api --silent "repos/$GITHUB_REPOSITORY/statuses/$GITHUB_SHA" \
            -f state="$STATE" -f context='penta check' \
            -f target_url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
