#!/bin/sh
# Fuzzes the trace reader under ASan and UBSan, starting from the fixture traces.
#
# Usage: tests/reader/fuzz.sh [LIBFUZZER-OPTION...]
# The default is a short seeded run; for a long one, pass -runs=-1 -seed=0 -max_total_time=600.
# An input that fails is left in the current folder. Needs clang and its runtime libraries.
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work/post/pprof"
protoc-c --proto_path="$root/post/pprof" --c_out="$work/post/pprof" profile.proto

# shellcheck disable=SC2046 # pkg-config prints several words
"${FUZZ_CC:-clang}" -std=c11 -D_GNU_SOURCE -O1 -g -I"$root" -I"$work" -o "$work/fuzz" \
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    "$root"/tests/reader/fuzz.c "$root"/tests/reader/exercise.c "$root"/tests/saved/exercise.c \
    "$root"/post/read/*.c "$root"/post/read/import/*.c "$root"/post/saved/*.c "$root"/post/model/*.c "$root"/post/support/*.c "$root"/symbolizer/*.c \
    "$root"/post/pprof/*.c "$work"/post/pprof/*.c \
    $(pkg-config --cflags --libs libdw libelf libprotobuf-c libxxhash zlib) -liberty -lm

mkdir "$work/corpus"
cp "$root"/tests/reader/fixtures/*.bin "$root"/tests/saved/fixtures/*.bin "$work/corpus"
protoc -I/usr/share/gocode/src/github.com/google/pprof/proto --encode=perftools.profiles.Profile profile.proto \
    <"$root/tests/export/processor.textproto" >"$work/corpus/processor.pb"
"$work/fuzz" -seed=1 -runs=40000 -timeout=10 -rss_limit_mb=1024 -malloc_limit_mb=128 -verbosity=0 \
    -print_final_stats=1 "$@" "$work/corpus"
