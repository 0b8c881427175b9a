#!/bin/bash
# Prints how often a diff finds a change that is not there, and one that is, with five runs a side and with one.
# The sides take turns on one core, as docs/diff.md advises. With --any-core they are not pinned, and with --in-blocks
# all of one side's runs come first.
# It takes about five minutes. Other work on the machine makes the test harder.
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
    local times=0 counts=0 lone=0 before after
    for ((i = 0; i < comparisons; i++)); do
        compare "$*" "$*"
        grep -q '^No change in time' report.txt || times=$((times + 1))
        grep -q '^No count changed' report.txt || counts=$((counts + 1))
        before=(before/*.bin) after=(after/*.bin)
        iflame-report diff "${before[0]}" "${after[0]}" >report.txt 2>/dev/null
        grep -q '^No change in time' report.txt || lone=$((lone + 1))
    done
    printf '%-8s against itself: %3d flag a time, %3d a count; with one run a side %3d flag a time\n' "${1#./}" $times $counts $lone
}

# The stages take turns at being slower. One that takes eight times as long at least doubles the whole.
compare_with_planted() {
    local names=(mix checksum chase) slowdowns=0 calls=0 gross=0 before
    for ((i = 0; i < comparisons; i++)); do
        compare ./stages "./stages $((i % 3)) 20 1"
        ! grep -q "time of .${names[i % 3]}. went from .*(+" report.txt || slowdowns=$((slowdowns + 1))
        ! grep -q '^ *[0-9]\. .lookup. is called once more' report.txt || calls=$((calls + 1))
        before=(before/*.bin)
        IFLAME_OUTPUT=after/gross.bin "${pin[@]}" ./stages $((i % 3)) 700 >/dev/null
        iflame-report diff "${before[0]}" after/gross.bin --fail-on time=10% >report.txt 2>/dev/null || gross=$((gross + ($? == 1)))
    done
    printf '%-8s with changes:   %3d find 20%% in a stage, %3d one call; with one run a side %3d fail time=10%% on x8 in a stage\n' \
        stages $slowdowns $calls $gross
}

mkdir -p diff/include
cd diff
cp -r /usr/include/stb include
iflame-cc -O2 "$bench/stages.c" -o stages
iflame-cc -O2 -Iinclude "$bench/image.c" -lm -o image
iflame-cc -O2 "$bench/kernel.c" -lm -o kernel

echo "Of $comparisons comparisons, $(describe_machine)"
compare_with_itself ./stages
compare_with_itself ./image 1
compare_with_itself ./kernel 2
compare_with_planted
echo "Load over the last five minutes: $(cut -d ' ' -f 2 /proc/loadavg), on $(nproc) processors"
