      # penta is not on crates.io, so set the repository variable PENTA_GIT_URL to a
      # git URL of its source. PENTA_GIT_REV pins a commit there; without it, HEAD is followed.
      # This comes before the checkout, so that nothing in the repository can steer the build.
      - name: Choose a penta
        id: source
        env:
          URL: ${{ vars.PENTA_GIT_URL }}
          REV: ${{ vars.PENTA_GIT_REV }}
        run: |
          if [ -z "$URL" ]; then
            echo "::error::Set the repository variable PENTA_GIT_URL to a git URL of penta's source."
            exit 1
          fi
          if [ -z "$REV" ]; then
            REV=$(git ls-remote --exit-code -- "$URL" HEAD | awk '$2 == "HEAD" { print $1 }')
          fi
          echo "rev=$REV" >> "$GITHUB_OUTPUT"
          echo "$HOME/.penta-program/bin" >> "$GITHUB_PATH"
      - uses: actions/cache@v5
        id: cache
        with:
          path: ~/.penta-program
          key: penta-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.rev }}
      - name: Build penta
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          URL: ${{ vars.PENTA_GIT_URL }}
          REV: ${{ steps.source.outputs.rev }}
        run: cargo install --locked penta-harness --git "$URL" --rev "$REV" --root "$HOME/.penta-program"
