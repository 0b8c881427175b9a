#!/bin/sh
# Runs the tests of a built folder. Then it lists those that were skipped or failed, and counts all.
#
# Usage: tests/support/run_suites.sh BUILD-FOLDER [MESON-TEST-OPTION...]
set -eu
folder=$1
shift

# meson adds to this name under options such as --wrapper. No earlier run's log may be counted.
log=$folder/meson-logs/testlog
rm -f "$log"*.json
touch "$log.json"
status=0
meson test -C "$folder" --no-rebuild --print-errorlogs "$@" || status=$?
summary=$(jq --raw-output --slurp --from-file "$(dirname "$0")/summary.jq" "$log"*.json)
printf '\n%s\n' "$summary"
[ "$status" -ne 0 ] || [ "${summary##*, }" = "0 failed" ] || status=1
exit "$status"
