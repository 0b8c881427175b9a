#!/bin/sh
# Installs the npm packages that check and test the viewer, unless they are up to date.
set -eu
cd "$(dirname "$0")/../post/viewer"

if ! cmp -s package-lock.json node_modules/.installed; then
    npm ci --no-audit --no-fund
    cp package-lock.json node_modules/.installed
fi
