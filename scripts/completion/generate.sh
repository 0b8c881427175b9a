#!/bin/sh
# Prints a command's completion script. The options come from its help, which the command makes from its option table.
#
# Usage: generate.sh bash|zsh COMMAND HELP-OPTION [ALIAS...]
set -eu
here=$(dirname "$0") shell=$1
help=$("$2" "$3")
name=${2##*/}
shift 3
printf '%s\n' "$help" | awk -v command="$name" -v names="$name${*:+ $*}" -f "$here/read_help.awk" -f "$here/$shell.awk"
