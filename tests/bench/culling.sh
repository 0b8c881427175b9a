#!/bin/bash
# Takes three programs through one round of --suggest-excludes, and prints their times as ratios to the plain build.
# The builds take turns, and each one's best time counts. Run nothing else meanwhile.
#
# Usage: tests/bench/culling.sh [--brief] [gcc|clang] [ROUNDS]
# --brief takes only the quickest program.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
case ${1:-gcc} in
gcc) ;;
clang) IFLAME_CC=clang IFLAME_CXX=clang++ ;;
*) echo "$0: there is no compiler '$1'. Choose gcc or clang." >&2 && exit 2 ;;
esac
rounds=${2:-5}
programs=(duktape json image)
! $brief || rounds=${2:-1} programs=(image)

# Sets `program`, how to build it, and the arguments for which its plain build takes about half a second.
choose_program() {
    program=$1 compiler=$IFLAME_CC wrapper=iflame-cc
    case $1 in
    duktape) sources=("${duktape[@]}") arguments=("$bench/mix.js" -25) ;;
    json) compiler=$IFLAME_CXX wrapper=iflame-c++ sources=("$bench/json.cpp") arguments=(60) ;;
    image) sources=("$bench/image.c") arguments=(20) ;;
    esac
    sources+=(-O2 -Iinclude -lm)
}

# Builds every program in each of these ways, all at once: plain, before or after.
build_all() {
    local name way command jobs=() job
    for name in "${programs[@]}"; do
        choose_program "$name"
        for way; do
            case $way in
            plain) command=("$compiler") ;;
            before) command=("$wrapper") ;;
            after) command=("$wrapper" "--iflame-exclude-from=$program.excludes") ;;
            esac
            "${command[@]}" "${sources[@]}" -o "$program-$way" &
            jobs+=($!)
        done
    done
    for job in "${jobs[@]}"; do
        wait "$job"
    done
}

# run_in_turns ROUNDS WAY...
run_in_turns() {
    local round way
    for ((round = 0; round < $1; round++)); do
        for way in "${@:2}"; do
            keep_best "$program-$way" env IFLAME_OUTPUT="$program-$way.bin" "./$program-$way" "${arguments[@]}"
        done
    done
}

print_row() {
    printf '%-8s %9s %6s %7s %10s %6s %6s %14s\n' "$@"
}

# quotient FORMAT DIVIDEND DIVISOR
quotient() {
    awk -v format="$1" -v dividend="$2" -v divisor="$3" 'BEGIN { printf format, dividend / divisor }'
}

to_plain() {
    quotient %.2f "${best[$program-$1]}" "${best[$program-plain]}"
}

# Copies, since system headers get no hooks.
mkdir -p culling/include
cd culling
cp -r /usr/include/nlohmann /usr/include/stb include

echo "Building each program three ways..." >&2
build_all plain before
for name in "${programs[@]}"; do
    choose_program "$name"
    run_in_turns 2 before
    iflame-report "$program-before.bin" --suggest-excludes -o "$program.excludes"
done
build_all after

echo "One round of culling with $IFLAME_CC, $(describe_machine)"
print_row '' 'plain, s' plain before predicted after names 'calls left, %'
for name in "${programs[@]}"; do
    choose_program "$name"
    run_in_turns "$rounds" plain before after
    predicted=$(sed -n 's/^# Predicted: ~\([0-9.]*\).*/\1/p' "$program.excludes")
    print_row "$program" "$(quotient %.3f "${best[$program-plain]}" 1000000)" "$(to_plain plain)" \
        "$(to_plain before)" "$predicted" "$(to_plain after)" "$(grep -c '^[^#]' "$program.excludes")" \
        "$(quotient %.1f $((100 * $(total_calls "$program-after.bin"))) "$(total_calls "$program-before.bin")")"
done
