#!/bin/bash
# Builds Debian's source of LAPACK with its own makefiles and flags, and runs its tests for double precision.
# Fails unless they pass under iflame-fortran, with gcov's count for every procedure. Then times them against the
# plain build. The builds take turns, and each test's best time counts. Run nothing else meanwhile.
#
# Usage: tests/bench/lapack.sh [--brief] [ROUNDS]
# The first run fetches the source and builds it three times, which takes some minutes. ROUNDS 0 only checks.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
export IFLAME_FC=gfortran
rounds=${1:-5}
inputs=(dtest nep sep se2 svd dec ded dgg dgd dsb dsg dbal dbak dgbal dgbak dbb glm gqr gsv csd lse)
! $brief || rounds=${1:-1} inputs=(nep)
mkdir -p lapack
cd lapack

fail() {
    echo "$0: $1" >&2
    exit 1
}

# apt gets lists of its own, so the machine's settings stay as they are.
fetch() {
    local address place options
    read -r address place _ < <(apt-cache madison liblapack3 | cut -d '|' -f 3) ||
        fail "apt knows no liblapack3; run apt-get update"
    mkdir -p apt/lists/partial
    echo "deb-src $address ${place%/*} ${place##*/}" >apt/sources.list
    options=(-qq -oDir::Etc::SourceList="$PWD/apt/sources.list" -oDir::Etc::SourceParts=/dev/null
        -oDir::State::Lists="$PWD/apt/lists" -oDir::Cache::pkgcache= -oDir::Cache::srcpkgcache=
        -oAPT::Sandbox::User="$(id -un)")
    apt-get "${options[@]}" update
    (cd apt && apt-get "${options[@]}" source --download-only lapack)
    mv apt/lapack_*.orig.tar.gz source.tar.gz
}

# build FOLDER COMPILER
# Objects are kept while the compiler and the pass are the same. Linking is always done again, for the present runtime.
build() {
    local stamp part
    stamp="$2 $(gfortran --version | head -n 1)"
    [[ $1 != iflame ]] || stamp+=$(cat "$build/wrapper/iflame-fortran" "$build/wrapper/pass/gcc.stamp" | cksum)
    if [[ ! -f $1/stamp || $(<"$1/stamp") != "$stamp" ]]; then
        rm -rf "$1"
        mkdir "$1"
        tar -xf source.tar.gz -C "$1" --strip-components=1
        cp "$1/make.inc.example" "$1/make.inc"
        echo "$stamp" >"$1/stamp"
    fi
    echo "Building with $2..." >&2
    rm -f "$1/TESTING/LIN/xlintstd" "$1/TESTING/EIG/xeigtstd"
    # The makefile does not say that the other sources need this module.
    make -C "$1/SRC" FC="$2" la_constants.o >"$1/log" 2>&1
    for part in BLAS/SRC SRC TESTING/MATGEN TESTING/LIN TESTING/EIG; do
        make -j "$(nproc)" -C "$1/$part" FC="$2" double >>"$1/log" 2>&1 || fail "the build fails; see $PWD/$1/log"
    done
}

# run_test FOLDER INPUT
run_test() {
    local program=EIG/xeigtstd
    [[ $2 != dtest ]] || program=LIN/xlintstd
    IFLAME_OUTPUT=$1/$2.bin "$1/TESTING/$program" <"$1/TESTING/$2.in" >"$1/$2.out" 2>"$1/$2.err"
}

verdicts() {
    grep -v 'Total time used' "$1"
}

# Both print a line for each procedure that was called: its file's name, its own name and its calls.
gcov_counts() {
    find gcov -name '*.gcda' -exec gcov --json-format --stdout {} + | jq -r '.files[] | (.file | sub(".*/"; "")) as $file
        | .functions[] | select(.execution_count > 0 and .name != "main")
        | (if .name == "MAIN__" then $file | sub("[.].*"; "") else .name end) as $name
        | "\($file) \($name | sub("(_|[.][0-9]+)$"; "") | sub(".*_MOD_"; "")) \(.execution_count)"' | sort
}

our_counts() {
    iflame-report "$1" --json | jq -r '.functions[] | select(.calls > 0 and (.uninstrumented | not))
        | "\(.file | sub(".*/"; "")) \(.name | sub(".*::"; "")) \(.calls)"' | sort
}

check() {
    find gcov -name '*.gcda' -delete
    for folder in plain gcov iflame; do
        run_test $folder "$1"
    done
    ! grep -i 'fail' "iflame/$1.out" || fail "$1 does not pass"
    diff <(verdicts "plain/$1.out") <(verdicts "iflame/$1.out") || fail "$1 prints other results than the plain build"
    gcov_counts >"gcov/$1.counts"
    our_counts "iflame/$1.bin" >"iflame/$1.counts"
    [[ -s gcov/$1.counts ]] || fail "gcov has no counts for $1"
    diff "gcov/$1.counts" "iflame/$1.counts" || fail "$1 has other counts than gcov's"
}

[[ -f source.tar.gz ]] || fetch
build plain gfortran
# gcov has no count for a procedure that is inlined before it looks.
build gcov 'gfortran --coverage -fno-early-inlining'
build iflame iflame-fortran
for input in "${inputs[@]}"; do
    check "$input"
done
describe_machine
for input in "${inputs[@]}"; do
    cat "iflame/$input.counts"
done | awk '{ calls += $3; procedures += !seen[$1, $2]++ }
    END { printf "The tests pass. All %d procedures have the counts of gcov, %.0f calls in all.\n\n", procedures, calls }'

for ((round = 0; round < rounds; round++)); do
    for input in "${inputs[@]}"; do
        keep_best "plain $input" run_test plain "$input"
        keep_best "iflame $input" run_test iflame "$input"
    done
done
((rounds > 0)) || exit 0
for input in "${inputs[@]}"; do
    echo "$input ${best[plain $input]} ${best[iflame $input]} $(total_calls "iflame/$input.bin")"
done | awk 'function row(name, plain, ours, calls) {
        printf "| %s | %.3f | %.1fM | %.2f |\n", name, plain / 1e6, calls / 1e6, ours / plain
    }
    BEGIN { print "| Test | Plain, s | Calls | To plain |\n| --- | --- | --- | --- |" }
    { row($1, $2, $3, $4); plain += $2; ours += $3; calls += $4 }
    END { row("All", plain, ours, calls) }'
