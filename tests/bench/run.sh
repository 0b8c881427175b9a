#!/bin/bash
# Times Duktape under iflame, two baselines and uftrace, and prints ratios from this one run.
# The contenders take turns, and each one's best time counts. Run nothing else meanwhile.
#
# Usage: tests/bench/run.sh [ROUNDS]
set -euo pipefail
export LC_ALL=C
root=$(cd "$(dirname "$0")/../.." && pwd)
bench=$root/tests/bench
rounds=${1:-11}

"$root/scripts/setup.sh" build bench
"$root/scripts/build.sh" "$root/build" >/dev/null
PATH=$root/build/wrapper:$root/build/post:$PATH
mkdir -p "$root/build/bench"
cd "$root/build/bench"

echo "Building Duktape five ways..." >&2
duktape=(-O2 -I/usr/share/duktape /usr/share/duktape/duktape.c "$bench/duk_main.c")
workload=("$bench/mix.js" -5)
gcc "${duktape[@]}" -lm -o plain &
gcc -finstrument-functions -c "${duktape[@]}"
wait $!
IFLAME_CC=gcc iflame-cc "${duktape[@]}" -lm -o iflame
for hooks in empty stamp; do
    gcc -O2 "$bench/${hooks}_hooks.c" duktape.o duk_main.o -lm -o "$hooks"
done
gcc duktape.o duk_main.o -lm -o for-uftrace

# Each is a name, a command, and what it leaves behind.
contenders=(
    "not instrumented|./plain|"
    "empty hooks|./empty|"
    "iflame, IFLAME_TIMING=off|env IFLAME_TIMING=off IFLAME_OUTPUT=off.bin ./iflame|off.bin"
    "iflame|env IFLAME_OUTPUT=auto.bin ./iflame|auto.bin"
    "a timestamp on every event|./stamp|"
    "iflame, IFLAME_TIMING=all|env IFLAME_TIMING=all IFLAME_OUTPUT=all.bin ./iflame|all.bin"
    "uftrace|uftrace record --no-libcall --no-event -d uftrace.data ./for-uftrace|uftrace.data"
)

microseconds() {
    local start=${EPOCHREALTIME/./}
    "$@" >/dev/null
    echo $((${EPOCHREALTIME/./} - start))
}

declare -A best size
keep_best() {
    local name=$1 time
    shift
    time=$(microseconds "$@")
    ((${best[$name]:-$time} < time)) || best[$name]=$time
}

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
    keep_best svg iflame-report auto.bin -o duktape.svg
done

calls=$(iflame-report auto.bin --folded --weight calls | awk '{ sum += $NF } END { printf "%d", sum }')
echo "Duktape, $calls calls, $(gcc --version | head -n 1), $(sed -n 's/^model name.*: //p' /proc/cpuinfo | head -n 1)"
printf '%-28s %8s %15s %12s\n' '' seconds 'to empty hooks' 'output, MB'
for contender in "${contenders[@]}"; do
    name=${contender%%|*}
    awk -v name="$name" -v time="${best[$name]}" -v floor="${best[empty hooks]}" -v size="${size[$name]:-}" \
        'BEGIN { printf "%-28s %8.2f %15.2f %12s\n", name, time / 1e6, time / floor, size ? sprintf("%.1f", size / 1e6) : "" }'
done
awk -v time="${best[svg]}" 'BEGIN { printf "From the trace to an SVG: %.2f s\n", time / 1e6 }'
