#!/bin/sh
# Packs the sources of one family's pass, with the project's headers that they include, into FAMILY.cpp. That file
# needs no source tree, and has a compiler's large headers read only once. FAMILY.stamp tells this pass from that of
# any other iflame, and FAMILY.d lists what was read.
#
# Usage: pack.sh gcc|llvm KIT SOURCE-ROOT BUILD-ROOT
set -eu
export LC_ALL=C
family=$1 kit=$2
export sources="$3" generated="$4" stem="$kit/$family"

(cd "$sources" && printf '%s\n' "wrapper/pass/$family"/*.cpp) | awk '
function depend_on(path) {
    gsub(/ /, "\\\\&", path)
    printf " %s", path >dependencies
}

function expand(name,    path, line, number, parts) {
    path = ENVIRON["sources"] "/" name
    if ((getline line <path) < 0)
        path = ENVIRON["generated"] "/" name
    if ((getline line <path) < 0)
        return 0
    close(path)
    if (name in seen)
        return 1
    seen[name]
    depend_on(path)
    printf "#line 1 \"%s\"\n", name
    while ((getline line <path) > 0) {
        number++
        if (line ~ /^#include "/ && split(line, parts, "\"") && expand(parts[2]))
            printf "#line %d \"%s\"\n", number + 1, name
        else
            print line
    }
    return 1
}

BEGIN {
    dependencies = ENVIRON["stem"] ".d"
    printf "%s.cpp:", ENVIRON["stem"] >dependencies
}

NR == 1 {
    folder = $0
    sub(/\/[^\/]*$/, "", folder)
    depend_on(ENVIRON["sources"] "/" folder)
}

!expand($0) { exit 1 }
END { print "" >dependencies }' >"$stem.cpp"

cat "$stem.cpp" "$kit/shared.o" "$kit/build.sh" | sha256sum | cut -c -16 >"$stem.stamp"
