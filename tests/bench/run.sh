#!/bin/bash
# Runs all benchmarks. Run nothing else meanwhile.
#
# Usage: tests/bench/run.sh [--brief] [ROUNDS]
# --brief only shows that they work: its runs are too short for its figures to mean anything.
set -euo pipefail
bench=$(dirname "$0")
brief=()
[[ ${1:-} != --brief ]] || { brief=(--brief) && shift; }

# run NAME ARGUMENT...
run() {
    printf '\n## %s.sh\n\n' "$1"
    "$bench/$1.sh" "${brief[@]}" "${@:2}"
}

run overhead "$@"
run targets
run culling gcc "$@"
run lapack "$@"
run heap "$@"
run locks "$@"
run openmp "$@"
run overlap
run viewer
run diff
run merge
run folded
