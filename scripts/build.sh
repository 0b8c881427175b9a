#!/bin/sh
# Configures a build folder, or changes its options, and builds it.
#
# Usage: scripts/build.sh FOLDER [MESON-OPTION...]
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
folder=$1
shift
if [ ! -f "$folder/build.ninja" ]; then
    meson setup "$folder" "$root" "$@"
elif [ $# -gt 0 ]; then
    ninja -C "$folder" build.ninja # so that meson knows any option that is new
    meson configure "$folder" "$@"
fi
ninja -C "$folder"
