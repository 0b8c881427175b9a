#!/bin/bash
# Reads other projects' profiles, which are not part of this one, and compares with what their converters give.
# It is skipped unless PUBLIC_FORMATS, or ../shared/formats, is a folder of them.
set -euo pipefail
export LC_ALL=C
cd "${PUBLIC_FORMATS:-$SOURCE_ROOT/../shared/formats}" 2>/dev/null ||
    exec "$SOURCE_ROOT/tests/support/skip.sh" "other projects' profiles in \$PUBLIC_FORMATS"

# Each line's depth and value, since names may be tidied differently.
shape() {
    awk -F';' '{ n = split($0, words, " "); print NF, words[n] }' | sort
}

# The converter drops a last sample that has no blank line after it.
closed_samples() {
    awk '{ sample = sample $0 "\n" } /^$/ { printf "%s", sample; sample = "" }'
}

total() {
    awk '$NF ~ /^[0-9.]+$/ && !/^#/ { sum += $NF } END { printf "%.3f\n", sum }'
}

for expected in hprof/*.expected hpl/*.expected; do
    echo "# $expected"
    iflame-report "${expected%.expected}".hp* --folded --by-thread --lines | diff - <(sort "$expected")
done
for expected in perf-script/*.expected; do
    echo "# $expected"
    closed_samples <"${expected%.expected}.txt" | iflame-report - --folded | shape | diff - <(shape <"$expected")
done
for file in folded/*; do
    echo "# $file"
    iflame-report "$file" --folded | total | diff - <(total <"$file")
done
iflame-report hprof/times.hprof.txt --folded --weight calls | total |
    diff - <(awk '$2 ~ /%$/ && $3 ~ /%$/ { print $4 }' hprof/times.hprof.txt | total)
iflame-report hpl/example-first-method-removed.hpl --folded | total | diff - <(total <hpl/example.expected)

printf '1..1\nok 1 - public_files\n'
