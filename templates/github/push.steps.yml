      # With the default token, this needs "Allow GitHub Actions to create and approve pull
      # requests", under Settings > Actions > General > Workflow permissions.
      - name: Push review branches and open pull requests
        id: push
        env:
          GH_TOKEN: ${{ secrets.PENTA_TOKEN || github.token }}
        run: |
          penta review push --yes --json | tee "$RUNNER_TEMP/pushed.json"
          jq -r '.[] | select(.status == "link") | "::warning::No pull request could be opened for \(.branch). The log says why."' "$RUNNER_TEMP/pushed.json"
      # Pushes and pull requests made with the default token start no checks by themselves. Those
      # made with the optional secret PENTA_TOKEN do. Without it, penta's check is started here.
      - name: Start the check on each pushed branch
        if: ${{ !cancelled() && steps.push.outcome != 'skipped' }}
        env:
          GH_TOKEN: ${{ github.token }}
          HAS_OWN_TOKEN: ${{ secrets.PENTA_TOKEN != '' }}
        run: |
          [ "$HAS_OWN_TOKEN" = false ] || exit 0
          jq -r 'arrays[] | select(.pushed or .status == "opened") | .branch' "$RUNNER_TEMP/pushed.json" |
            xargs --no-run-if-empty --delimiter '\n' --max-args 1 gh workflow run penta-check.yml --ref
