# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that read this file
# Takes --brief off the arguments, builds iflame, and enters the folder where the benchmarks work.
# BUILD_ROOT names a finished build to use instead.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C IFLAME_CC=gcc IFLAME_CXX=g++
bench=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$bench/../.." && pwd)
brief=false
[[ ${1:-} != --brief ]] || { brief=true && shift; }

"$root/scripts/setup.sh" build bench
build=$(realpath "${BUILD_ROOT:-$root/build}")
[[ -n ${BUILD_ROOT:-} ]] || "$root/scripts/build.sh" "$build" >/dev/null
PATH=$build/wrapper:$build/post:$PATH
mkdir -p "$build/bench"
cd "$build/bench"

duktape=(-I/usr/share/duktape /usr/share/duktape/duktape.c "$bench/duk_main.c")

total_calls() {
    iflame-report "$1" --folded --weight calls | awk '{ sum += $NF } END { printf "%.0f", sum }'
}

describe_machine() {
    echo "$(gcc --version | head -n 1), $(sed -n '/^model name/ { s/.*: //p; q; }' /proc/cpuinfo)"
}

microseconds() {
    local start=${EPOCHREALTIME/./}
    "$@" >/dev/null
    echo $((${EPOCHREALTIME/./} - start))
}

# Runs a command, and keeps its shortest time so far in best[NAME].
declare -A best
keep_best() {
    local name=$1 time
    shift
    time=$(microseconds "$@")
    ((${best[$name]:-$time} < time)) || best[$name]=$time
}
