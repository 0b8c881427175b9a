#!/bin/bash
# Records wide.c in full, and times how Chromium opens and redraws its page. Run nothing else meanwhile.
# Run tests/run.sh first, for Chromium and the npm packages.
#
# Usage: tests/bench/viewer.sh [--brief] [ROUNDS]
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
rounds=${1:-5}
! $brief || rounds=${1:-1}

iflame-cc -O2 -pthread "$bench/wide.c" -o wide
IFLAME_TIMING=all IFLAME_TIMELINE=all IFLAME_OUTPUT=wide.bin ./wide
start=${EPOCHREALTIME/./}
iflame-report wide.bin -o wide.html
milliseconds=$(((${EPOCHREALTIME/./} - start) / 1000))

describe_machine
echo "From the trace to a page of $(($(stat -c %s wide.html) / 1000000)) MB: $milliseconds ms"
node "$bench/viewer.js" wide.html "$rounds"
