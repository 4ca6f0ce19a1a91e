#!/bin/sh
# Installs penta from a release's archive, after checking the archive's checksum.
set -eu

# A release's copy of this script has the release's address here.
from=''
to="${HOME:-}/.local/bin"
pinned=''

usage() {
    cat <<'END'
Usage: install.sh [--from URL|FOLDER] [--to FOLDER] [--sha256 CHECKSUM]

  --from    Where the release's files are. By default, the release that this script came
            with, or else the folder that it is in
  --to      Where the programs go. By default, ~/.local/bin
  --sha256  The checksum that the archive must have. By default, the one in SHA256SUMS
END
}

fail() {
    printf 'error: %s\n' "$1" >&2
    exit 1
}

# Prints how the name of this machine's archive ends.
archive_ending() {
    case $(uname -m) in
    x86_64 | amd64) processor=x86_64 ;;
    aarch64 | arm64) processor=aarch64 ;;
    *) processor=$(uname -m) ;;
    esac
    case $(uname -s) in
    Linux) echo "$processor-unknown-linux-gnu.tar.gz" ;;
    Darwin) echo "$processor-apple-darwin.tar.gz" ;;
    MINGW* | MSYS*) echo "$processor-pc-windows-msvc.zip" ;;
    *) echo "$processor-$(uname -s)" ;;
    esac
}

# fetch NAME: copies a file of the release into the scratch folder.
fetch() {
    case $from in
    *://*)
        if command -v curl >/dev/null; then
            curl --fail --silent --show-error --location --proto-redir =https --retry 3 \
                --output "$scratch/$1" --url "$from/$1"
        else
            wget -q -O "$scratch/$1" -- "$from/$1"
        fi
        ;;
    *) cp -- "$from/$1" "$scratch/$1" ;;
    esac || fail "could not get $from/$1. --from says where the release's files are"
}

checksum() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# Nothing runs until the last line, so a download of this script that is cut short does nothing.
main() {
    while [ $# != 0 ]; do
        case $1 in
        --from) from=${2:?--from needs a URL or a folder} ;;
        --to) to=${2:?--to needs a folder} ;;
        --sha256) pinned=${2?--sha256 needs a checksum} ;;
        -h | --help) usage && exit ;;
        *) usage >&2 && exit 2 ;;
        esac
        shift 2
    done
    from=${from:-$(dirname -- "$0")}
    from=${from%/}
    if [ -e "$to/penta" ] && [ ! -e "$to/penta-harness" ]; then
        fail "$to/penta may be another program. Remove it, or choose another folder with --to"
    fi
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    trap 'exit 1' HUP INT TERM

    fetch SHA256SUMS
    ending=$(archive_ending)
    line=$(tr -d '\r' <"$scratch/SHA256SUMS" | grep "^[0-9a-f]\{64\} [ *]penta-[0-9][0-9A-Za-z.+-]*-$ending\$") ||
        fail "the release has no archive for this machine ($ending). Build penta from its source"
    archive=penta-${line##*penta-}
    expected=$(printf %s "${pinned:-$(echo "$line" | tail -n 1 | cut -c 1-64)}" | tr A-F a-f)
    fetch "$archive"
    actual=$(checksum <"$scratch/$archive")
    [ "$actual" = "$expected" ] ||
        fail "$archive has the checksum $actual, and should have $expected. Nothing was installed"

    case $archive in
    *.zip) folder=$scratch/${archive%.zip} suffix=.exe && unzip -q "$scratch/$archive" -d "$scratch" ;;
    *) folder=$scratch/${archive%.tar.gz} suffix='' && tar -xzf "$scratch/$archive" -C "$scratch" ;;
    esac

    # The programs are tried in a folder of their own first, so an earlier install stays if they cannot run.
    mkdir -p -- "$to"
    staged=$(mktemp -d "$to/.penta-install.XXXXXX")
    trap 'rm -rf "$scratch" "$staged"' EXIT
    cp "$folder/penta$suffix" "$folder/penta-harness$suffix" "$staged"
    version=$("$staged/penta" --version) ||
        fail "the program does not run on this machine. Build penta from its source"
    mv -f "$staged"/* "$to"

    echo "Installed $version in $to."
    case :$PATH: in
    *":$to:"*) ;;
    *) echo "Add that folder to your PATH, which is where hooks look for penta." ;;
    esac
}

main "$@"
