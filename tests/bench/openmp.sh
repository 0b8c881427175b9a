#!/bin/bash
# Times OpenMP's regions and tasks on two threads against their plain build, with and without work in them.
# The builds take turns, and each one's best time counts. Run nothing else meanwhile.
#
# Usage: tests/bench/openmp.sh [--brief] [ROUNDS]
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
rounds=${1:-7}
divisor=1
! $brief || rounds=${1:-1} divisor=100
export OMP_NUM_THREADS=2

# compare COMPILER KIND COUNT STEPS
compare() {
    local count=$(($3 / divisor))
    for ((round = 0; round < rounds; round++)); do
        keep_best "plain $*" "./openmp-plain-$1" "$2" $count "$4"
        IFLAME_OUTPUT=openmp.bin keep_best "iflame $*" "./openmp-$1" "$2" $count "$4"
    done
    awk -v plain="${best[plain $*]}" -v ours="${best[iflame $*]}" -v count=$count -v what="$1, $2 of $4 steps" 'BEGIN {
        printf "%-32s %7.2f us each, and %.2f times that with iflame\n", what, plain / count, ours / plain
    }'
}

describe_machine
for compiler in gcc clang; do
    $compiler -O2 -fopenmp "$bench/openmp.c" -o openmp-plain-$compiler
    IFLAME_CC=$compiler iflame-cc -O2 -fopenmp "$bench/openmp.c" -o openmp-$compiler
    for kind in regions tasks; do
        compare $compiler $kind 500000 0
        compare $compiler $kind 30000 10000
    done
done
