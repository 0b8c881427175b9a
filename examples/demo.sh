#!/bin/sh
# Installs what is missing, builds iflame, profiles wordcount.c, and leaves build/demo/wordcount.svg.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/scripts/setup.sh" build
"$root/scripts/build.sh" "$root/build"
PATH=$root/build/wrapper:$root/build/post:$PATH

mkdir -p "$root/build/demo"
cd "$root/build/demo"
show() {
    printf '\n$ %s\n' "$*"
    "$@"
}
show iflame-cc -O2 -pthread ../../examples/wordcount.c -o wordcount
show ./wordcount
show iflame-report trace.bin --limit 10
show iflame-report trace.bin --svg -o wordcount.svg
printf '\nOpen this in a browser: %s\n' "$PWD/wordcount.svg"
