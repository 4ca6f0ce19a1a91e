#!/bin/sh
# Stands in for pi and PrimeAgent. It follows the dialogue in ~/dialogue, and exits with 9 if
# penta says anything else. Each line of the dialogue is one of these:
#   < LINE   penta has to send exactly LINE      > LINE     the host prints LINE
#   < END    penta has to close stdin            $ COMMAND  the host runs COMMAND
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
done 3<"$HOME/dialogue"
