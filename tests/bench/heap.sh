#!/bin/bash
# Times IFLAME_ALLOC=on against heaptrack on Duktape, and a loop of malloc and free with it off and on.
# The contenders take turns, and each one's best time counts. Run nothing else meanwhile.
# It fails if Duktape's totals are not valgrind's.
#
# Usage: tests/bench/heap.sh [--brief] [ROUNDS]
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
rounds=${1:-11}
size=-5
pairs_off=100000000
pairs_on=5000000
optimization=-O2
if $brief; then
    rounds=${1:-1}
    size=-1
    pairs_off=1000000
    pairs_on=100000
    optimization=-O0
fi

echo "Building Duktape two ways..." >&2
gcc $optimization "${duktape[@]}" -lm -o heap-plain &
iflame-cc $optimization "${duktape[@]}" -lm -o heap-iflame
wait $!
gcc -O2 -pthread "$bench/malloc_loop.c" -o loop-plain
iflame-cc -O2 -pthread "$bench/malloc_loop.c" -o loop-iflame

workload=("$bench/mix.js" "$size")
for ((round = 0; round < rounds; round++)); do
    keep_best plain env ./heap-plain "${workload[@]}"
    keep_best heaptrack heaptrack -o heaptrack ./heap-plain "${workload[@]}" 2>/dev/null
    keep_best heaptrack-start heaptrack -o heaptrack ./loop-plain 0 1 2>/dev/null
    keep_best off env IFLAME_OUTPUT=heap-off.bin ./heap-iflame "${workload[@]}"
    keep_best on env IFLAME_ALLOC=on IFLAME_OUTPUT=heap-on.bin ./heap-iflame "${workload[@]}"
    keep_best loop-plain env ./loop-plain $pairs_off 1
    keep_best loop-off env IFLAME_OUTPUT=loop.bin ./loop-iflame $pairs_off 1
    for threads in 1 2; do
        keep_best "loop-on-$threads" env IFLAME_ALLOC=on IFLAME_OUTPUT=loop.bin ./loop-iflame $pairs_on $threads
    done
done

recorded=$(iflame-report --json heap-on.bin | jq -r '.heaps[0] | "\(.allocations) allocations of \(.bytes) bytes"')
expected=$(valgrind --undef-value-errors=no ./heap-plain "${workload[@]}" 2>&1 >/dev/null | tr -d , |
    awk '/total heap usage/ { print $5, "allocations of", $9, "bytes" }')

describe_machine
echo "Duktape makes $recorded, and by valgrind $expected"
awk -v ours=$((best[on] - best[off])) -v theirs=$((best[heaptrack] - best[plain])) -v start="${best[heaptrack-start]}" 'BEGIN {
    printf "IFLAME_ALLOC=on adds %.3f s and heaptrack %.3f s: a ratio of %.2f\n", ours / 1e6, theirs / 1e6, ours / theirs
    printf "heaptrack takes %.3f s for a program that does nothing\n", start / 1e6
}'
awk -v plain="${best[loop-plain]}" -v off="${best[loop-off]}" -v pairs=$pairs_off 'BEGIN {
    printf "A malloc and a free take %.1f ns, and %.3f times that with IFLAME_ALLOC=off\n", 1e3 * plain / pairs, off / plain
}'
awk -v one="${best[loop-on-1]}" -v two="${best[loop-on-2]}" -v pairs=$pairs_on 'BEGIN {
    printf "With it on they take %.0f ns, or %.0f ns on each of two threads\n", 1e3 * one / pairs, 1e3 * two / pairs
}'
[[ $recorded == "$expected" ]]
