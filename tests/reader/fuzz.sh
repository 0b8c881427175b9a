#!/bin/sh
# Fuzzes the reader of each format under ASan and UBSan, starting from the tests' samples.
#
# Usage: tests/reader/fuzz.sh [LIBFUZZER-OPTION...]
# The default is a short seeded run of each; for long ones, pass -runs=-1 -seed=0 -max_total_time=600.
# An input that fails is left in the current folder. Needs clang and its runtime libraries.
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work/post/formats/pprof"
protoc-c --proto_path="$root/post/formats/pprof" --c_out="$work/post/formats/pprof" profile.proto

# A short run would not repay the optimizer's time.
level=$(($# > 0))
compiler="${FUZZ_CC:-clang} -std=c11 -D_GNU_SOURCE -O$level -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all"
libraries='libdw libelf libprotobuf-c libxxhash libzstd zlib'
# shellcheck disable=SC2016,SC2086 # the inner shell expands; several words
(cd "$root" && find tests/reader/fuzz.c tests/reader/exercise.c tests/saved/exercise.c symbolizer "$work/post" \
    post/support post/model post/view post/identity post/estimate post/read post/formats post/commands/readers.c \
    -name '*.c' ! -path 'post/formats/pprof/write*' -print0 |
    xargs -0 -P "$(nproc)" -I {} sh -c '$2 -I. -I"$1" -c "$0" -o "$1/$(echo "$0" | tr / _).o"' {} "$work" \
        "$compiler $(pkg-config --cflags $libraries)")
# shellcheck disable=SC2046,SC2086 # several words
$compiler -o "$work/fuzz" "$work"/*.o $(pkg-config --libs $libraries) -liberty -lm

samples=$root/tests/import/samples
formats='trace saved pprof folded perf hprof hpl'
for format in $formats; do
    mkdir "$work/$format"
done
cp "$root"/tests/reader/fixtures/*.bin "$work/trace"
cp "$root"/tests/saved/fixtures/*.bin "$work/saved"
protoc -I/usr/share/gocode/src/github.com/google/pprof/proto --encode=perftools.profiles.Profile profile.proto \
    <"$root/tests/export/processor.textproto" >"$work/pprof/processor.pb"
cp "$samples/stacks.folded" "$work/folded"
gzip <"$samples/stacks.folded" >"$work/folded/packed"
iconv -f UTF-8 -t UTF-16 "$samples/stacks.folded" >"$work/folded/wide"
cp "$samples/script.txt" "$work/perf"
cp "$samples"/*.hprof.txt "$work/hprof"
"$root/tests/import/write_hpl.pl" <"$samples/samples.hpl.txt" >"$work/hpl/samples.hpl"

for format in $formats; do
    echo "$work/$format"
done | xargs -P "$(nproc)" -I {} "$work/fuzz" -seed=1 -runs=4000 -timeout=10 -rss_limit_mb=1024 -malloc_limit_mb=128 \
    -verbosity=0 -print_funcs=0 "$@" {}
