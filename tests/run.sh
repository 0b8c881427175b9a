#!/bin/sh
# Installs what is missing, builds in build/, and runs every test.
#
# Usage: tests/run.sh [--thorough] [MESON-TEST-OPTION...]    for example: tests/run.sh --suite runtime
# --thorough tries every combination of compiler, linker and flags, where a few usually stand for the rest.
set -eu
cd "$(dirname "$0")/.."

if [ "${1:-}" = --thorough ]; then
    export TEST_THOROUGH=1
    shift
fi

scripts/setup.sh test
scripts/influxdb.sh fetch
scripts/npm.sh
scripts/build.sh build -Dtests=enabled -Dman=enabled -Dfleet=enabled

status=0
meson test -C build --no-rebuild --print-errorlogs "$@" || status=$?
passed=$(grep -c '"result": "OK"' build/meson-logs/testlog.json || true)
skipped=$(grep -c '"result": "SKIP"' build/meson-logs/testlog.json || true)
echo "$passed passed, $skipped skipped, $(($(wc -l <build/meson-logs/testlog.json) - passed - skipped)) failed"
exit "$status"
