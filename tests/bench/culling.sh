#!/bin/bash
# Takes three programs through one round of --suggest-excludes, and prints their times as ratios to the plain build.
# The builds take turns, and each one's best time counts. Run nothing else meanwhile.
#
# Usage: tests/bench/culling.sh [--brief] [gcc|clang] [ROUNDS]
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
case ${1:-gcc} in
gcc) ;;
clang) IFLAME_CC=clang IFLAME_CXX=clang++ ;;
*) echo "$0: there is no compiler '$1'. Choose gcc or clang." >&2 && exit 2 ;;
esac
rounds=${2:-5}
optimization=-O2
shortening=1
! $brief || rounds=${2:-1} optimization=-O0 shortening=20

# Sets how to build a program, and the arguments for which the plain build takes about half a second.
choose_program() {
    compiler=$IFLAME_CC wrapper=iflame-cc
    case $1 in
    duktape) sources=("${duktape[@]}") arguments=("$bench/mix.js" "-$((30 / shortening))") ;;
    image) sources=("$bench/image.c") arguments=($((20 / shortening))) ;;
    json) compiler=$IFLAME_CXX wrapper=iflame-c++ sources=("$bench/json.cpp") arguments=($((60 / shortening))) ;;
    esac
    sources+=("$optimization" -Iinclude -lm)
}

print_row() {
    printf '%-8s %9s %6s %7s %10s %6s %6s %15s\n' "$@"
}

to_plain() {
    awk -v time="${best[$program-$1]}" -v plain="${best[$program-plain]}" 'BEGIN { printf "%.2f", time / plain }'
}

# Copies, since system headers get no hooks.
mkdir -p culling/include
cd culling
cp -r /usr/include/nlohmann /usr/include/stb include

echo "One round of culling with $IFLAME_CC, $(describe_machine)"
print_row '' 'plain, s' plain before predicted after names 'calls left, %'
for program in duktape json image; do
    choose_program $program
    $compiler "${sources[@]}" -o plain &
    $wrapper "${sources[@]}" -o before
    wait $!
    keep_best $program-before env IFLAME_OUTPUT=before.bin ./before "${arguments[@]}"
    iflame-report before.bin --suggest-excludes -o $program.excludes
    $wrapper --iflame-exclude-from=$program.excludes "${sources[@]}" -o after
    for ((round = 0; round < rounds; round++)); do
        for contender in plain before after; do
            keep_best $program-$contender env IFLAME_OUTPUT=$contender.bin ./$contender "${arguments[@]}"
        done
    done
    print_row $program "$(awk -v time="${best[$program-plain]}" 'BEGIN { printf "%.3f", time / 1e6 }')" \
        "$(to_plain plain)" "$(to_plain before)" "$(sed -n 's/^# Predicted: ~\([0-9.]*\).*/\1/p' $program.excludes)" \
        "$(to_plain after)" "$(awk '/^[^#]/ { names++ } END { print names + 0 }' $program.excludes)" \
        "$(awk -v after="$(total_calls after.bin)" -v before="$(total_calls before.bin)" \
            'BEGIN { printf "%.1f", 100 * after / before }')"
done
