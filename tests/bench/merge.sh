#!/bin/bash
# Merges 1,000 traces of Duktape, each of a run of its own, and prints the time and the peak memory.
# It needs 8 GB of disk for a few minutes. Run nothing else meanwhile.
#
# Usage: tests/bench/merge.sh [--brief] [TRACES]
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
count=${1:-1000}
! $brief || count=${1:-10}

echo "Recording $count runs of Duktape..." >&2
iflame-cc -O2 "${duktape[@]}" -lm -o iflame
trap 'rm -rf ranks' EXIT
rm -rf ranks
seq 0 $((count - 1)) | xargs -P "$(nproc)" -I {} env PMI_RANK={} PMI_SIZE="$count" IFLAME_OUTPUT=ranks/ \
    ./iflame "$bench/mix.js" -1 >/dev/null
sync ranks/*

describe_machine
echo "$count traces, $(($(du -sb ranks | cut -f 1) / 1000000)) MB, on $(nproc) processors"
for format in --svg "--table --by-process" --html; do
    # shellcheck disable=SC2086 # one option a word
    env time -o usage -f '%e %M' iflame-report ranks $format -o merged 2>/dev/null
    awk -v format="$format" '{ printf "%-22s %6.1f s %6d MB\n", format, $1, $2 * 1024 / 1e6 }' usage
done

# The engine seeds its hashes at random, so only the calls of main are known beforehand.
mains=$(iflame-report ranks --folded --weight calls --max-depth 1 | awk '$1 == "main" { print $2 }')
[[ $mains == "$count" ]] || { echo "main was called $mains times" >&2 && exit 1; }
