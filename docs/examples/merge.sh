#!/bin/sh
# Plays a forge's "Squash and merge" button for a branch that was pushed to scratch.sh's `forge.git`.
set -eu
branch=$1
forge() { git --git-dir ../forge.git "$@"; }
tree=$(forge merge-tree --write-tree main "$branch")
title=$(forge log -1 --format=%s "$branch")
forge update-ref refs/heads/main "$(forge commit-tree "$tree" -p main -m "$title")"
forge update-ref -d "refs/heads/$branch"
echo "Squashed and merged: $title"
