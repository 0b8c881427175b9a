#!/bin/sh
# Stands in for a test that this build cannot make, so that it is counted as skipped.
#
# Usage: skip.sh NEED
echo "1..1"
echo "ok 1 - every test # SKIP needs $1"
exit 77
