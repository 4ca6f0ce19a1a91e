      # penta comes from the release at PENTA_RELEASE. To build it instead, set the repository variable
      # PENTA_GIT_URL to a git URL of its source, and PENTA_GIT_REV to a commit there, or HEAD is
      # followed. This comes before the checkout, so that nothing in the repository can steer it.
      - name: Choose a penta
        id: source
        env:
          URL: ${{ vars.PENTA_GIT_URL }}
          REV: ${{ vars.PENTA_GIT_REV }}
        run: |
          if [ -n "$URL" ]; then
            from=source
            [ -n "$REV" ] || REV=$(git ls-remote --exit-code -- "$URL" HEAD | awk '$2 == "HEAD" { print $1 }')
          elif [ -n "$PENTA_RELEASE" ]; then
            from=release
          else
            # A fork's pull request gets no variables, but it can read the default branch's cache.
            from=cache
          fi
          printf 'from=%s\nrev=%s\n' "$from" "$REV" >> "$GITHUB_OUTPUT"
          echo "$HOME/.penta-program/bin" >> "$GITHUB_PATH"
      - name: Download penta
        if: steps.source.outputs.from == 'release'
        run: |
          curl --fail --silent --show-error --location --retry 3 "$PENTA_RELEASE/install.sh" |
            sh -s -- --from "$PENTA_RELEASE" --to "$HOME/.penta-program/bin"
      - uses: actions/cache/restore@v5
        id: cache
        if: steps.source.outputs.from != 'release'
        with:
          path: ~/.penta-program
          key: penta-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.rev }}
          restore-keys: penta-${{ runner.os }}-${{ runner.arch }}-
      - name: Say how to get penta
        if: steps.source.outputs.from == 'cache' && !steps.cache.outputs.cache-matched-key
        run: |
          echo "::error::There is no penta to run. Run 'penta install github --release URL' and commit that, or set the repository variable PENTA_GIT_URL to a git URL of penta's source and start the workflow 'penta nightly' once."
          exit 1
      - name: Build penta
        if: steps.source.outputs.from == 'source' && steps.cache.outputs.cache-hit != 'true'
        env:
          URL: ${{ vars.PENTA_GIT_URL }}
          REV: ${{ steps.source.outputs.rev }}
        run: cargo install --locked --force penta-harness --git "$URL" --rev "$REV" --root "$HOME/.penta-program"
      - uses: actions/cache/save@v5
        if: steps.source.outputs.from == 'source' && steps.cache.outputs.cache-hit != 'true'
        with:
          path: ~/.penta-program
          key: ${{ steps.cache.outputs.cache-primary-key }}
