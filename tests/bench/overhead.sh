#!/bin/bash
# Times Duktape under iflame, two baselines and uftrace, and prints ratios from this one run.
# The contenders take turns, and each one's best time counts. Run nothing else meanwhile.
#
# Usage: tests/bench/overhead.sh [--brief] [ROUNDS]
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
rounds=${1:-11}
workload=("$bench/mix.js" -5)
long_workload=("$bench/mix.js" -60)
if $brief; then
    rounds=${1:-1}
    workload=("$bench/mix.js" -1)
    long_workload=("$bench/mix.js" -2)
fi

echo "Building Duktape six ways..." >&2
gcc -O2 "${duktape[@]}" -lm -o plain &
gcc -O2 -finstrument-functions -c "${duktape[@]}"
wait $!
iflame-cc -O2 --iflame-no-hooks "${duktape[@]}" -lm -o no-hooks &
iflame-cc -O2 "${duktape[@]}" -lm -o iflame
wait $!
for hooks in empty stamp; do
    gcc -O2 "$bench/${hooks}_hooks.c" duktape.o duk_main.o -lm -o "$hooks"
done
gcc duktape.o duk_main.o -lm -o for-uftrace

# Each is a name, a command, and what it leaves behind. All pay for starting through env.
contenders=(
    "not instrumented|env ./plain|"
    "iflame, --iflame-no-hooks|env IFLAME_OUTPUT=no-hooks.bin ./no-hooks|no-hooks.bin"
    "empty hooks|env ./empty|"
    "iflame, IFLAME_START=paused|env IFLAME_START=paused IFLAME_OUTPUT=paused.bin ./iflame|paused.bin"
    "iflame, IFLAME_TIMING=off|env IFLAME_TIMING=off IFLAME_OUTPUT=off.bin ./iflame|off.bin"
    "iflame, IFLAME_SAMPLE=off|env IFLAME_SAMPLE=off IFLAME_OUTPUT=unsampled.bin ./iflame|unsampled.bin"
    "iflame, IFLAME_TIMELINE=off|env IFLAME_TIMELINE=off IFLAME_OUTPUT=no-timeline.bin ./iflame|no-timeline.bin"
    "iflame|env IFLAME_OUTPUT=auto.bin ./iflame|auto.bin"
    "iflame, IFLAME_SAMPLER=timer|env IFLAME_SAMPLER=timer IFLAME_OUTPUT=timer.bin ./iflame|timer.bin"
    "a timestamp on every event|env ./stamp|"
    "iflame, IFLAME_TIMING=all|env IFLAME_TIMING=all IFLAME_OUTPUT=all.bin ./iflame|all.bin"
    "uftrace|uftrace record --no-libcall --no-event -d uftrace.data ./for-uftrace|uftrace.data"
)

declare -A size
for ((round = 0; round < rounds; round++)); do
    for contender in "${contenders[@]}"; do
        IFS='|' read -r name command output <<<"$contender"
        # Writing back its gigabytes would disturb the others, so it runs once, last.
        [[ $name != uftrace ]] || ((round == rounds - 1)) || continue
        read -ra words <<<"$command"
        keep_best "$name" "${words[@]}" "${workload[@]}"
        [[ -z $output ]] || size[$name]=$(du -sb "$output" | cut -f1)
        rm -rf uftrace.data
    done
    # Opening the first perf event is a large part of the short run.
    keep_best long-plain env ./plain "${long_workload[@]}"
    keep_best long-no-hooks env IFLAME_OUTPUT=no-hooks.bin ./no-hooks "${long_workload[@]}"
    keep_best svg iflame-report auto.bin -o duktape.svg
done

echo "Duktape, $(total_calls auto.bin) calls, $(describe_machine)"
printf '%-30s %8s %9s %15s %12s\n' '' seconds 'to plain' 'to empty hooks' 'output, MB'
for contender in "${contenders[@]}"; do
    name=${contender%%|*}
    awk -v name="$name" -v time="${best[$name]}" -v size="${size[$name]:-}" \
        -v plain="${best[not instrumented]}" -v floor="${best[empty hooks]}" 'BEGIN {
            megabytes = size ? sprintf("%.1f", size / 1e6) : ""
            printf "%-30s %8.3f %9.2f %15.2f %12s\n", name, time / 1e6, time / plain, time / floor, megabytes
        }'
done
awk -v time="${best[svg]}" 'BEGIN { printf "From the trace to an SVG: %.2f s\n", time / 1e6 }'
awk -v plain="${best[long-plain]}" -v time="${best[long-no-hooks]}" \
    'BEGIN { printf "Without hooks, on a run of %.2f s: %.3f times the plain build\n", plain / 1e6, time / plain }'
