#!/bin/sh
# Installs what is missing, builds in build/, and runs every test.
#
# Usage: tests/run.sh [--quick | --thorough] [MESON-TEST-OPTION...]    for example: tests/run.sh --suite runtime
# --quick leaves out the suites "slow" and "clock", which tests/meson.build describes, and fetches neither InfluxDB nor old C libraries.
# --thorough tries every combination of compiler, linker and flags, where a few usually stand for the rest.
# It also runs every test of a page in Firefox, and not only some.
set -eu
cd "$(dirname "$0")/.."

quick=false
case ${1:-} in
--quick)
    quick=true
    shift
    set -- --no-suite slow --no-suite clock "$@"
    ;;
--thorough)
    export TEST_THOROUGH=1
    shift
    ;;
esac
[ -n "${TEST_THOROUGH:-}" ] || set -- --no-suite thorough "$@"

scripts/setup.sh test
$quick || scripts/influxdb.sh fetch
$quick || scripts/old_glibc.sh
scripts/npm.sh
scripts/build.sh build -Dtests=enabled -Dman=enabled -Dfleet=enabled
exec tests/support/run_suites.sh build "$@"
