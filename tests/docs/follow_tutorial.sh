#!/bin/sh
# Does what docs/tutorial.md says, in the current folder, and prints what the commands print. The manual's pictures
# are copies of those that this leaves.
#
# A line of a console block that starts with "$ " is a command. The diff block is the reader's edit.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)

# Keeps this folder's name out of the pictures.
export IFLAME_CC="cc -ffile-prefix-map=$PWD/build/tutorial=examples"

ln -s "$root/examples" examples
awk '
    /^```/ {
        if (block == "```diff") print "END"
        block = block ? "" : $0
        if (block == "```diff") print "patch --quiet <<\"END\""
        next
    }
    block == "```diff" { print }
    block == "```console" && /^\$ / { print substr($0, 3) }
' "$root/docs/tutorial.md" >commands.sh
sh -e commands.sh
