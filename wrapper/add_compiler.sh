#!/bin/sh
# iflame-add-compiler: builds the pass for one more compiler in the user's data folder, and tries it.
set -eu

usage() {
    cat <<END
Usage: iflame-add-compiler [--cxx=COMMAND] COMPILER [ARGUMENT]...
Build the pass that makes counting cheap for one more gcc or clang, and try it.

  --cxx=COMMAND  the C++ compiler and flags that build the pass; c++ by default
  --help         print this help

iflame @VERSION@. See iflame-add-compiler(1).
END
}

fail() {
    echo "iflame-add-compiler: error: $*" >&2
    exit 1
}

quoted() {
    for word; do
        printf "'%s' " "$(printf '%s' "$word" | sed "s/['\\\\]/'\\\\&'/g")"
    done
}

# Builds a program with iflame-cc, and checks its counts if it can run here.
prove() (
    IFLAME_CC=$(quoted "$@")
    for variable in $(env | sed -n 's/^\(IFLAME_[A-Z_]*\)=.*/\1/p'); do
        [ "$variable" = IFLAME_CC ] || unset "$variable"
    done
    export IFLAME_CC
    echo 'static int twice(int x) { return 2 * x; } int main(void) { return twice(1) + twice(2) - 6; }' >"$work/app.c"
    "$commands/iflame-cc" -O2 -fno-lto -c -xc "$work/app.c" -o "$work/app.o" || return
    # Only a pass writes this section.
    grep -qF .line.iflame "$work/app.o" || return
    case $("$@" -dumpmachine) in "$(uname -m)"-*) ;; *) return 0 ;; esac
    "$commands/iflame-cc" "$work/app.o" -o "$work/app" && cd "$work" && ./app || return
    [ ! -x "$report" ] || [ "$("$report" --folded --weight calls | xargs)" = 'main 1 main;twice 2' ]
)

cxx=
while :; do
    case ${1:-} in
    --cxx=?*) cxx=${1#*=} && shift ;;
    --help) usage && exit ;;
    -* | '') usage >&2 && exit 2 ;;
    *) break ;;
    esac
done
# shellcheck disable=SC2086 # as in IFLAME_CC, one argument may hold a launcher and a compiler
[ $# -gt 1 ] || command -v "$1" >/dev/null || set -- $1
command -v "$1" >/dev/null || fail "cannot find the compiler '$1'"

commands=$(dirname "$(realpath "$0")")
kit=$commands/@RUNTIME_FROM_BINDIR@/pass report=$commands/iflame-report
# In a build folder, things are elsewhere.
[ ! -f "$commands/link_guard.s" ] || kit=$commands/pass report=$commands/../post/iflame-report
[ -f "$kit/shared.o" ] || fail "$kit is missing; install iflame again, and move its commands only with the rest"

case ${XDG_DATA_HOME:-} in
/*) passes=$XDG_DATA_HOME/iflame/passes ;;
*) passes=${HOME:?}/.local/share/iflame/passes ;;
esac

name=$(sh "$kit/build.sh" name "$@" 2>&1) || fail "$name"
name=$(echo "$name" | tail -n 1)
for candidate in c++ g++ clang++; do
    [ -n "$cxx" ] || ! command -v $candidate >/dev/null || cxx="$candidate -w"
done
[ -n "$cxx" ] || fail "the pass is written in C++; install g++, or name a C++ compiler with --cxx"

# Each iflame has a folder of its own for the compiler, so that several can be in use.
folder=$passes/$name-$(cat "$kit"/*.stamp | sha256sum | cut -c -8)
work=$(mkdir -p "$passes" && mktemp -d "$passes/.new-XXXXXX") || fail "cannot write to $passes; set XDG_DATA_HOME"
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

echo "Building the pass for $*"
sh "$kit/build.sh" build "$work/iflame/passes/new" "$cxx" "$@" || fail "cannot build the pass for $*"
XDG_DATA_HOME=$work prove "$@" || fail "the pass for $* does not count a small program's calls, so it was not added"
rm -rf "$folder"
mv "$work/iflame/passes/new" "$folder"
echo "It works, and is in $folder"
