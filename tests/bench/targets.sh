#!/bin/bash
# Prints figures beside their limits, as a Markdown table. Run nothing else meanwhile.
#
# Usage: tests/bench/targets.sh [--brief] [wrapper|picture|threads|start|million]...
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/bench/workloads.sh
source "$bench/workloads.sh"
# shellcheck source=tests/bench/contenders.sh
source "$bench/contenders.sh"

parts=(wrapper picture threads start million)
(($#)) || set -- "${parts[@]}"
for part; do
    [[ " ${parts[*]} " == *" $part "* ]] || { echo "$0: there is no part '$part'. Choose from: ${parts[*]}" >&2 && exit 2; }
done
rounds=3 starts=200 paths=1000000
! $brief || rounds=1 starts=5 paths=10000

# print_row WHAT EXPRESSION UNIT ['at most'|'at least'|under LIMIT]
print_row() {
    awk -v what="$1" -v unit="$3" -v relation="${4:-}" -v limit="${5:-}" "BEGIN { value = $2 }"'
        BEGIN {
            met = relation == "at least" ? value >= limit : relation == "under" ? value < limit : value <= limit
            printf "| %s | " (value < 100 ? "%.2f" : "%.0f") " %s | %s |\n", what, value, unit,
                relation ? relation " " limit " | " (met ? "met" : "**missed**") : "none |"
        }'
}

median() {
    sort -n "$1" | awk '{ values[NR] = $1 } END { print values[int((NR + 1) / 2)] }'
}

peak_kilobytes() {
    env time -o usage -f %M "$@" >/dev/null
    cat usage
}

# compare_builds WHAT OPTION...
# The two sides take turns on each of `inputs`, and each one's best times are added up.
compare_builds() {
    local input round direct=0 wrapped=0
    for input in "${inputs[@]}"; do
        best=()
        for ((round = 0; round < (${#inputs[@]} > 1 ? rounds : 1); round++)); do
            keep_best direct "$family" "$input" -O2 "${@:2}" -o built
            keep_best wrapped iflame-cc "$input" --iflame-compiler="$family" -O2 "${@:2}" -o built
        done
        direct=$((direct + best[direct])) wrapped=$((wrapped + best[wrapped]))
    done
    print_row "A build's time, to plain $family's: $1" "$wrapped / $direct" times
}

measure_wrapper() {
    for family in gcc clang; do
        inputs=("$root"/post/{model,support}/*.c)
        ! $brief || inputs=("${inputs[0]}")
        compare_builds "${#inputs[@]} small files" -c -D_GNU_SOURCE -I"$root"
        inputs=("${duktape[1]}")
        ! $brief || inputs=("$bench/duk_main.c")
        compare_builds "${inputs[0]##*/}" -c "${duktape[0]}"
        inputs=("$bench"/{callees,kernel,malloc_loop,recursion,stages,threads,wide}.c)
        ! $brief || inputs=("$bench/kernel.c")
        compare_builds "${#inputs[@]} small programs, each compiled and linked by one command" -pthread
    done
}

record_and_draw() {
    "${recording[@]}"
    "${command[@]}"
}

# time_to_picture CONTENDER
time_to_picture() {
    prepare_run "$1"
    recording=("${command[@]}")
    prepare_drawing "$1"
    keep_best "$1" record_and_draw
    rm -rf recorded
}

measure_picture() {
    local workload=duktape
    ! $brief || workload=kernel
    enter_workload $workload gcc
    build_programs iflame uftrace
    for ((round = 0; round < rounds; round++)); do
        time_to_picture auto
    done
    time_to_picture uftrace
    print_row "From starting $(workload_title $workload) to its SVG" "${best[auto]} / 1e6" s
    print_row "The same under uftrace with \`flamegraph.pl\`, to that" "${best[uftrace]} / ${best[auto]}" times 'at least' 25
}

# The plain build shows what the machine itself does to a second thread.
measure_threads() {
    enter_workload threads gcc 6
    build_programs iflame plain
    for ((round = 0; round < rounds; round++)); do
        for name in auto plain; do
            for count in 1 2; do
                arguments[0]=$count
                prepare_run $name
                keep_best "$name-$count" "${command[@]}"
            done
        done
    done
    print_row "Cost of a call with two threads, to one thread's" "${best[auto-2]} / ${best[auto-1]}" times 'at most' 1.1
    print_row "The same in a plain build" "${best[plain-2]} / ${best[plain-1]}" times
}

# Each figure is a median. Every run but the first replaces a trace, as a user's does.
measure_start() {
    echo 'int main(void) { return 0; }' >nothing.c
    gcc -O2 nothing.c -o nothing-plain
    iflame-cc -O2 nothing.c -o nothing-iflame
    rm -f ./*.start
    for ((round = 0; round < starts; round++)); do
        microseconds ./nothing-plain >>plain.start
        IFLAME_SAMPLE=off microseconds ./nothing-iflame >>unsampled.start
        microseconds ./nothing-iflame >>warm.start
        peak_kilobytes ./nothing-plain >>plain-peak.start
        IFLAME_SAMPLE=off peak_kilobytes ./nothing-iflame >>unsampled-peak.start
    done
    # The kernel turns its hooks for perf events off a second after the last event closes, and turning them on is slow.
    for ((round = 0; round < rounds; round++)); do
        sleep 1.3
        microseconds ./nothing-iflame >>cold.start
    done
    local plain what="Added to a program that exits at once"
    plain=$(median plain.start)
    print_row "$what, sampling off" "($(median unsampled.start) - $plain) / 1e3" ms under 3
    print_row "Its memory" "($(median unsampled-peak.start) - $(median plain-peak.start)) * 1024 / 1e6" MB under 2
    print_row "With sampling on, right after another run" "($(median warm.start) - $plain) / 1e3" ms
    print_row "With sampling on, from cold" "($(median cold.start) - $plain) / 1e3" ms
}

# draw_paths THREADS WORDS
draw_paths() {
    local found draw=(iflame-report recorded/wide.bin -o wide.svg)
    mkdir recorded
    IFLAME_MAX_SIZE=4G IFLAME_OUTPUT=recorded/wide.bin ./wide $paths "$1"
    sync recorded/wide.bin
    found=$(iflame-report recorded/wide.bin --folded --weight calls | wc -l)
    ((found >= paths)) || { echo "$0: the trace has only $found paths" >&2 && exit 1; }
    for ((round = 0; round < rounds; round++)); do
        keep_best "paths-$1" "${draw[@]}"
    done
    print_row "An SVG from $found paths $2" "${best[paths-$1]} / 1e6" s under 2
    print_row "Its peak memory" "$(peak_kilobytes "${draw[@]}") * 1024 / 1e6" MB under 500
    rm -r recorded
}

# Times are estimated a thread at a time, so one large thread takes the most memory.
measure_million() {
    iflame-cc -O2 -pthread "$bench/wide.c" -o wide
    rm -rf recorded
    draw_paths 4 "on four threads"
    draw_paths 1 "on one thread"
}

trap 'rm -rf "$build"/bench/cost/*/recorded' EXIT
describe_machine
printf '\n| What | Measured | Limit | Verdict |\n| --- | --- | --- | --- |\n'
for part; do
    mkdir -p "$build/bench/cost/targets"
    cd "$build/bench/cost/targets"
    "measure_$part"
done
