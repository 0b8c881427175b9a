#!/bin/bash
# Times a loop of pthread_mutex_lock and pthread_mutex_unlock against its plain build.
# The builds take turns, and each one's best time counts. Run nothing else meanwhile.
#
# Usage: tests/bench/locks.sh [--brief] [ROUNDS]
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
rounds=${1:-11}
pairs=20000000
if $brief; then
    rounds=${1:-1}
    pairs=100000
fi

# compare COMPILER THREADS MODE DESCRIPTION
compare() {
    for ((round = 0; round < rounds; round++)); do
        keep_best "plain $*" "./lock-loop-plain-$1" $pairs "$2" "$3"
        IFLAME_OUTPUT=locks.bin keep_best "iflame $*" "./lock-loop-$1" $pairs "$2" "$3"
    done
    awk -v plain="${best[plain $*]}" -v ours="${best[iflame $*]}" -v pairs=$pairs -v what="$1, $4" 'BEGIN {
        printf "%-45s %6.1f ns a pair, and %.2f times that with iflame\n", what, 1e3 * plain / pairs, ours / plain
    }'
}

describe_machine
for compiler in gcc clang; do
    $compiler -O2 -pthread "$bench/lock_loop.c" -o lock-loop-plain-$compiler
    IFLAME_CC=$compiler iflame-cc -O2 -pthread "$bench/lock_loop.c" -o lock-loop-$compiler
    compare $compiler 1 own "uncontended, one thread"
    compare $compiler 2 own "uncontended, two threads"
done
compare gcc 2 once "contended once before, two threads"
compare gcc 2 shared "contended all the time, two threads"
