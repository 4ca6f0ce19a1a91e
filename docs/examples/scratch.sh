#!/bin/sh
# Makes a repository to practise in: `shop`, a clone of `forge.git`, whose main branch is protected.
set -eu
git init --quiet --bare --initial-branch main forge.git
git init --quiet --initial-branch main shop
cd shop
echo '# Shop' >README.md
git add README.md
git commit --quiet --message 'Start the shop'
git remote add origin "$(cd ../forge.git && pwd)"
git push --quiet --set-upstream origin main
git remote set-head origin main

cat >../forge.git/hooks/update <<'HOOK'
#!/bin/sh
[ "$1" != refs/heads/main ] || { echo 'main is protected: open a pull request' >&2; exit 1; }
HOOK
chmod +x ../forge.git/hooks/update
