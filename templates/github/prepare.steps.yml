      - name: Tell git who commits, and which branch is the default
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git remote set-head origin "$BASE"
