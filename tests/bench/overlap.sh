#!/bin/bash
# Prints how much of the self time each profiler puts in the same function as perf does in the plain build.
# Only functions that have hooks and were called count. Run nothing else meanwhile.
#
# Usage: tests/bench/overlap.sh [--brief] [duktape|json|image]...
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/bench/self_times.sh
source "$bench/self_times.sh"
(($#)) || set -- duktape json image

# The timer samples once a kernel tick at most. uftrace writes 32 bytes a call.
timer_stretch=3
most_uftrace_calls=40000000

# Sets how to build and run a workload. `rounds` takes the plain build about a second, and is appended to
# `arguments` after `sign`.
choose() {
    compiler=gcc wrapper=iflame-cc arguments=() sign=
    case $1 in
    duktape) sources=("${duktape[@]}") arguments=("$bench/mix.js") sign=- rounds=60 ;;
    json) compiler=g++ wrapper=iflame-c++ sources=(-Iinclude "$bench/json.cpp") rounds=120 ;;
    image) sources=(-Iinclude "$bench/image.c") rounds=40 ;;
    *) echo "$0: there is no workload '$1'. Choose from duktape, json and image." >&2 && exit 2 ;;
    esac
    ! $brief || rounds=$((rounds / 20))
}

build_five_ways() {
    local common=(-O2 -g "${sources[@]}" -lm)
    $compiler -no-pie "${common[@]}" -o native &
    $wrapper "${common[@]}" -o traced
    wait $!
    {
        $wrapper --iflame-no-hooks "${common[@]}" -o sampled
        $compiler -pg -no-pie "${common[@]}" -g0 -o for-gprof
    } &
    $compiler -finstrument-functions -finstrument-functions-exclude-file-list=/usr/include/,/usr/lib/ \
        "${common[@]}" -g0 -o for-uftrace
    wait $!
}

# for_rounds ROUNDS COMMAND...
for_rounds() {
    "${@:2}" "${arguments[@]}" "$sign$1"
}

# Leaves a file of self times for each column.
measure() {
    for_rounds "$rounds" perf_self ./native >reference.self
    for_rounds "$rounds" perf_self ./native >again.self
    {
        for_rounds "$rounds" env IFLAME_SAMPLER=perf IFLAME_OUTPUT=perf.bin ./traced
        for_rounds $((rounds * timer_stretch)) env IFLAME_SAMPLER=timer IFLAME_OUTPUT=timer.bin ./traced
        for_rounds "$rounds" env IFLAME_SAMPLE=off IFLAME_OUTPUT=unsampled.bin ./traced
        for_rounds "$rounds" env IFLAME_SAMPLE=9973 IFLAME_OUTPUT=times.bin ./sampled
    } >/dev/null
    iflame_self calls perf.bin >called
    for column in perf timer unsampled; do
        iflame_self time $column.bin >$column.self
    done
    iflame_self time perf.bin --times-from times.bin >joined.self
    for_rounds "$rounds" gprof_self ./for-gprof >gprof.self

    calls=$(total_calls perf.bin)
    local fewer=$((rounds * most_uftrace_calls / calls))
    for_rounds $((fewer < 1 ? 1 : fewer < rounds ? fewer : rounds)) uftrace_self ./for-uftrace >uftrace.self
}

print_row() {
    printf '%-8s %11s %7s %7s %12s %9s %8s %6s %11s\n' "$@"
}

# Copies, since system headers get no hooks.
mkdir -p include
cp -r /usr/include/nlohmann /usr/include/stb include

echo "Overlap with perf, $(describe_machine)"
print_row '' '' iflame: iflame: iflame: iflame: '' '' ''
print_row '' calls perf timer 'no samples' 'two runs' uftrace gprof 'perf again'
for workload; do
    choose "$workload"
    mkdir -p "$workload"
    ln -sfn ../include "$workload/include"
    cd "$workload"
    build_five_ways
    measure
    scores=()
    for column in perf timer unsampled joined uftrace gprof again; do
        scores+=("$(awk -f "$bench/overlap.awk" called reference.self $column.self)")
    done
    print_row "$workload" "$calls" "${scores[@]}"
    cd ..
done
