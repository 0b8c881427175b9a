#!/bin/bash
# Prints how often a diff of five runs against five finds a change that is not there, and one that is.
# The sides take turns on one core, as docs/diff.md advises. With --any-core they are not pinned, and with --in-blocks
# all of one side's runs come first.
# Run nothing else meanwhile.
#
# Usage: tests/bench/diff.sh [--brief] [--any-core] [--in-blocks] [COMPARISONS]
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
pin=(taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)")
[[ ${1:-} != --any-core ]] || { pin=() && shift; }
order=(before after before after before after before after before after)
[[ ${1:-} != --in-blocks ]] || { order=(before before before before before after after after after after) && shift; }
comparisons=${1:-100}
! $brief || comparisons=2
export IFLAME_TIMELINE=off

# compare BEFORE_COMMAND AFTER_COMMAND
compare() {
    local -A commands=([before]=$1 [after]=$2)
    rm -rf before after
    for side in "${order[@]}"; do
        # shellcheck disable=SC2086 # several words
        IFLAME_OUTPUT=$side/ "${pin[@]}" ${commands[$side]} >/dev/null
    done
    iflame-report diff before after >report.txt 2>/dev/null
}

compare_with_itself() {
    local times=0 counts=0
    for ((i = 0; i < comparisons; i++)); do
        compare "$*" "$*"
        grep -q '^No change in time' report.txt || times=$((times + 1))
        grep -q '^No count changed' report.txt || counts=$((counts + 1))
    done
    printf '%-8s against itself: %3d flag a time, %3d a count\n' "${1#./}" $times $counts
}

# The stages take turns at being slower.
compare_with_planted() {
    local names=(mix checksum chase) slowdowns=0 calls=0
    for ((i = 0; i < comparisons; i++)); do
        compare ./stages "./stages $((i % 3)) 20 1"
        ! grep -q "time of .${names[i % 3]}. went from .*(+" report.txt || slowdowns=$((slowdowns + 1))
        ! grep -q '^.lookup. is called once more' report.txt || calls=$((calls + 1))
    done
    printf '%-8s with changes:   %3d find 20%% in a stage, %3d one call\n' stages $slowdowns $calls
}

mkdir -p diff/include
cd diff
cp -r /usr/include/stb include
iflame-cc -O2 "$bench/stages.c" -o stages
iflame-cc -O2 -Iinclude "$bench/image.c" -lm -o image

echo "Of $comparisons comparisons, $(describe_machine)"
compare_with_itself ./stages
compare_with_itself ./image 1
compare_with_planted
