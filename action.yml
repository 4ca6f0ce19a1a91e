name: penta
description: Installs a released penta, and checks what a pull request changes in the files that agents are given.

inputs:
  check:
    description: Whether to run `penta check` on a pull request. It needs a checkout first.
    default: "true"
  release:
    description: The address of the folder with a release's files. By default, the release of this action's version.
    default: ""
  sha256:
    description: The checksum that the archive must have. By default, the one in the release's SHA256SUMS.
    default: ""
  build:
    description: Whether to build penta from this action's source, and cache that, in place of a download.
    default: "false"

runs:
  using: composite
  steps:
    - name: Download penta
      if: inputs.build != 'true'
      shell: bash
      env:
        RELEASE: ${{ inputs.release }}
        SHA256: ${{ inputs.sha256 }}
        REPOSITORY: ${{ github.action_repository || github.repository }}
      run: |
        version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
        sh "$GITHUB_ACTION_PATH/packaging/install.sh" --to "$RUNNER_TEMP/penta/bin" --sha256 "$SHA256" \
          --from "${RELEASE:-$GITHUB_SERVER_URL/$REPOSITORY/releases/download/v$version}"

    # `hashFiles` sees only the workspace, and an action's files are outside it.
    - name: Hash penta's source
      id: source
      if: inputs.build == 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        files=$(find Cargo.toml Cargo.lock build.rs src skills templates -type f | LC_ALL=C sort)
        hash=$({ echo "$files"; git hash-object --no-filters --stdin-paths <<< "$files"; } | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
    - uses: actions/cache/restore@v5
      id: cache
      if: inputs.build == 'true'
      with:
        path: ${{ runner.temp }}/penta
        key: action-penta-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - name: Build penta
      if: inputs.build == 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # Outside the workspace, the repository's files cannot steer the build.
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path . --root "$RUNNER_TEMP/penta"
    - uses: actions/cache/save@v5
      if: inputs.build == 'true' && steps.cache.outputs.cache-hit != 'true'
      with:
        path: ${{ runner.temp }}/penta
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Put penta on the PATH
      shell: bash
      run: echo "$RUNNER_TEMP/penta/bin" >> "$GITHUB_PATH"

    - name: Check the change
      if: inputs.check == 'true' && github.base_ref != ''
      shell: bash
      run: |
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --unshallow origin "$(git rev-parse HEAD)" '+refs/heads/*:refs/remotes/origin/*'
        fi
        penta sync --fetch-only
        penta check --base "origin/$GITHUB_BASE_REF" --format github
