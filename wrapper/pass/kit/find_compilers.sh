#!/bin/sh
# Prints each program on PATH that is named like a gcc or a clang, once, however many links lead to it.
# An "accel" compiler is the one that gcc itself runs for a GPU.
set -eu
export LC_ALL=C

IFS=:
for folder in $PATH; do
    for program in "$folder"/cc "$folder"/gcc "$folder"/gcc-[0-9]* "$folder"/*-linux*-gcc "$folder"/*-linux*-gcc-[0-9]* \
        "$folder"/clang "$folder"/clang-[0-9]*; do
        [ ! -x "$program" ] || printf '%s\t%s\n' "$(realpath "$program")" "$program"
    done
done | awk -F '\t' '$1 !~ /\/(ccache|iflame-cc)$|-accel-/ && !seen[$1]++ { print $2 }'
