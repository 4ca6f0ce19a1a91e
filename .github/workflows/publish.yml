# Once a person publishes a drafted release, this sends its packages to PyPI, npm and crates.io.
name: Publish

on:
  release:
    types: [released]

permissions: {}

defaults:
  run:
    shell: bash

env:
  GH_REPO: ${{ github.repository }}

jobs:
  pypi:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    environment: release
    permissions:
      contents: read
      id-token: write # for trusted publishing
    steps:
      - run: gh release download "$GITHUB_REF_NAME" --pattern '*.whl' --dir dist
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: pypa/gh-action-pypi-publish@release/v1

  npm:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    environment: release
    permissions:
      contents: read
      id-token: write # for provenance
    steps:
      - run: gh release download "$GITHUB_REF_NAME" --pattern '*.tgz'
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Publish the platforms' packages, and then the one that needs them
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NPM_TOKEN"
          for package in ./penta-harness-[a-z]*.tgz ./penta-harness-[0-9]*.tgz; do
            npm publish --provenance --access public "$package"
          done

  crates:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: release
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: packaging/prepare
      - run: cargo publish --locked --allow-dirty
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
