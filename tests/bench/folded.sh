#!/bin/bash
# Turns folded stacks into an SVG with iflame-report and with flamegraph.pl. Run nothing else meanwhile.
#
# Usage: tests/bench/folded.sh [--brief]
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
megabytes=100
! $brief || megabytes=1

# Random walks down a call graph of 5,000 functions, unsorted. Early callees are the likeliest, so a few
# paths are hot and most are rare. A greater SKEW makes more of the stacks repeat.
generate() {
    awk -v size="$1" -v skew="$2" 'BEGIN {
        srand(1)
        for (i = 0; i < 5000; i++) {
            names[i] = sprintf("module%d::Class%d::method_%d", i % 40, i % 300, i)
            for (j = 0; j < 6; j++)
                callees[i * 6 + j] = int(rand() * 5000)
        }
        while (written < size) {
            line = "main"
            for (at = depth = 0; depth < 8 || (depth < 60 && rand() < 0.93); depth++) {
                at = callees[at * 6 + int(6 * rand() ^ skew)]
                line = line ";" names[at]
            }
            line = line " " (1 + int(rand() * 20))
            print line
            written += length(line) + 1
        }
    }'
}

# Prints the seconds and megabytes of the quickest of ROUNDS runs.
measure() {
    local rounds=$1
    shift
    for ((; rounds > 0; rounds--)); do
        echo "$(microseconds command time -f %M -o memory "$@") $(<memory)"
    done | sort -n | awk 'NR == 1 { print $1 / 1e6, $2 / 1024 }'
}

describe_machine
echo "| Input | Paths | iflame-report | flamegraph.pl | Times faster | Time to that for a tenth of the input |"
echo "| --- | --- | --- | --- | --- | --- |"
for skew in 60 15; do
    generate $((megabytes * 1000000)) $skew >whole.folded
    head -n $(($(wc -l <whole.folded) / 10)) whole.folded >tenth.folded
    paths=$(iflame-report whole.folded --info | awk '$1 == "Paths" { sub(/,$/, "", $2); print $2 }')
    read -r seconds memory < <(measure 3 iflame-report whole.folded --svg)
    read -r tenth _ < <(measure 3 iflame-report tenth.folded --svg)
    read -r peer_seconds peer_memory < <(measure 1 perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl whole.folded)
    awk -v m=$megabytes -v p="$paths" -v s="$seconds" -v k="$memory" -v t="$tenth" -v ps="$peer_seconds" -v pk="$peer_memory" \
        'BEGIN { printf "| %d MB | %s | %.2f s, %.0f MB | %.1f s, %.0f MB | %.1f | %.1f |\n", m, p, s, k, ps, pk, ps / s, s / t }'
done
rm whole.folded tenth.folded memory
