#!/bin/bash
# Runs all benchmarks. Run nothing else meanwhile.
#
# Usage: tests/bench/run.sh [--brief] [ROUNDS]
# --brief only shows that they work: its runs are too short for its figures to mean anything.
set -euo pipefail
bench=$(dirname "$0")
brief=()
[[ ${1:-} != --brief ]] || { brief=(--brief) && shift; }

"$bench/overhead.sh" "${brief[@]}" "$@"
echo
"$bench/targets.sh" "${brief[@]}"
echo
"$bench/heap.sh" "${brief[@]}" "$@"
echo
"$bench/overlap.sh" "${brief[@]}"
echo
"$bench/viewer.sh" "${brief[@]}"
echo
"$bench/diff.sh" "${brief[@]}"
echo
"$bench/merge.sh" "${brief[@]}"
