if [ -f .penta/config.md ]; then
    if command -v penta >/dev/null 2>&1; then
        penta check --staged || exit
    elif [ -d "$(git rev-parse --git-common-dir)/penta" ]; then
        echo "warning: penta is not on the PATH, so this commit was not checked" >&2
    fi
fi
