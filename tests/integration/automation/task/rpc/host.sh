#!/bin/sh
# Stands in for pi and PrimeAgent. It plays ~/score, and exits with 9 if penta departs from it.
#   < LINE   penta has to say exactly this       > LINE     the host says this
#   < END    penta has to close stdin            $ COMMAND  the host does this
printf '%s\n' "$*" >"$HOME/arguments"
while [ $# -gt 0 ]; do
    [ "$1" != --session-dir ] || sessions=$2
    shift
done
mkdir -p "$sessions"
while IFS= read -r step <&3; do
    rest=${step#??}
    case $step in
    '> '*) printf '%s\n' "$rest" ;;
    '$ '*) eval "$rest" ;;
    '< '*)
        IFS= read -r said || said=END
        [ "$said" = "$rest" ] || { echo "error: penta said $said" >&2 && exit 9; }
        ;;
    esac
done 3<"$HOME/score"
