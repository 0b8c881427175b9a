#!/bin/sh
# Checks the layout of all code and lints it, tests too.
#
# Usage: scripts/lint.sh [--thorough]
set -eu
cd "$(dirname "$0")/.."
scripts/setup.sh lint
scripts/npm.sh

files() {
    git ls-files --cached --others --exclude-standard -- "$@"
}

echo "clang-format"
files '*.c' '*.h' '*.cpp' | xargs clang-format --dry-run --Werror

echo "shellcheck"
files '*.sh' .ci/run | xargs shellcheck

echo "tsc and eslint"
npm --prefix post/viewer run --silent check

echo "clang-tidy"
# The sanitizers are for .ci/run, which runs tests from this build too.
CC=clang scripts/build.sh build/clang -Dwerror=true -Dtests=enabled -Dbuildtype=debug -Db_sanitize=address,undefined \
    -Db_lundef=false -Dcompilers=gcc,clang >build/clang.log || { cat build/clang.log && exit 1; }
# Some files are compiled more than once. The programs that tests build are not in the list at all.
mkdir -p build/tidy
jq 'unique_by(.file)' build/clang/compile_commands.json >build/tidy/compile_commands.json
jq -r '.[] | .directory + "/" + .file' build/tidy/compile_commands.json | xargs realpath --relative-to=. |
    sort >build/tidy/built
files '*.c' | sort >build/tidy/all
# At the analyzer's own limit of states in a function, it takes longer than all the builds.
states=10000
[ "${1:-}" != --thorough ] || states=225000
tidy() {
    xargs -P "$(nproc)" -I {} clang-tidy --quiet --extra-arg=-Xclang --extra-arg=-analyzer-config --extra-arg=-Xclang \
        --extra-arg=max-nodes=$states {} "$@" 2>build/tidy/errors || { grep -v ' generated\.$' build/tidy/errors; exit 1; }
}
files '*.c' '*.cpp' | sort | comm -12 - build/tidy/built | tidy -p build/tidy
comm -23 build/tidy/all build/tidy/built |
    tidy -- -D_GNU_SOURCE -DIFLAME_ENABLED -I. -Iruntime/include -Itests/symbolizer/program/include -isystem /usr/share/duktape \
        -isystem "$(pkg-config --variable=includedir mpich)"
files '*.cpp' ':!wrapper/pass' | sort | comm -23 - build/tidy/built | tidy -- -std=c++20 -I. -Iruntime/include
# A plugin is one translation unit. The analyzer looks into included sources only from a file with such a name.
for folder in wrapper/pass/gcc wrapper/pass/llvm; do
    unit=build/tidy/UnifiedSource-${folder##*/}.cpp
    files "$folder/*.cpp" | sed 's|.*|#include "&" // NOLINT(bugprone-suspicious-include)|' >"$unit"
    echo "$unit"
done | tidy -- -std=gnu++17 -fno-rtti -DNDEBUG -I. -Ibuild/clang -isystem "$(gcc -print-file-name=plugin)/include" \
    -isystem "$(llvm-config --includedir)"
