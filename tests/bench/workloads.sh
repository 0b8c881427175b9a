# shellcheck shell=bash disable=SC2034,SC2154 # the variables are shared with common.sh and the scripts
# The programs that contenders run, and the ways to build them.

# A name, a title, and the rounds that make a run.
workload_table=(
    "duktape|Duktape|5"
    "json|nlohmann-json|6"
    "kernel|Compute kernel|20"
    "recursion|Deep recursion|10"
    "callees|512 callees|10"
    "threads|Two threads|5"
)
all_workloads=("${workload_table[@]%%|*}")
no_system_hooks=-finstrument-functions-exclude-file-list=/usr/include/,/usr/lib/

# field NAME NUMBER ROW...
# Prints a field of the row that starts with NAME. The name is field 1.
field() {
    printf '%s\n' "${@:3}" | awk -F '|' -v name="$1" -v number="$2" '$1 == name { print $number }'
}

workload_title() { field "$1" 2 "${workload_table[@]}"; }

# enter_workload NAME gcc|clang [SCALE]
# Enters the workload's folder, and sets `sources`, `arguments` and the compiler.
enter_workload() {
    local rounds
    rounds=$(field "$1" 3 "${workload_table[@]}")
    ! $brief || rounds=1
    rounds=$((rounds * ${3:-1}))
    family=$2 compiler=$2 wrapper=iflame-cc
    flags=(-O2 -pthread) sources=("$bench/$1.c") arguments=("$rounds")
    mkdir -p "$build/bench/cost/$1-$2"
    cd "$build/bench/cost/$1-$2" || exit
    case $1 in
    duktape) flags+=("${duktape[0]}") sources=("${duktape[@]:1}") arguments=("$bench/mix.js" "-$rounds") ;;
    threads) arguments=(2 "$rounds") ;;
    json)
        # A copy, since system headers get no hooks.
        mkdir -p include
        cp -ru /usr/include/nlohmann include
        compiler=${2/gcc/g}++ wrapper=iflame-c++ flags+=("-I$PWD/include") sources=("$bench/json.cpp")
        ;;
    esac
}

# compile FOLDER COMPILER OPTION...
# Leaves the workload's objects in FOLDER. They are kept while the command, its programs and the sources are the same.
compile() {
    local folder=$1 stamp programs
    shift
    programs=("$(command -v "$1")" "$(command -v "$compiler")")
    for stamp in "$build"/wrapper/pass/*.stamp; do
        [[ ! -f $stamp ]] || programs+=("$stamp")
    done
    stamp="$* ${flags[*]} $(cat "${programs[@]}" "${sources[@]}" | cksum)"
    [[ ! -f $folder/stamp || $(<"$folder/stamp") != "$stamp" ]] || return 0
    rm -rf "$folder"
    mkdir "$folder"
    (cd "$folder" && "$@" "${flags[@]}" -c "${sources[@]}")
    echo "$stamp" >"$folder/stamp"
}

compile_objects() {
    local options=()
    [[ $family != gcc ]] || options=("$no_system_hooks")
    case $1 in
    plain) compile plain.objects "$compiler" ;;
    uftrace) compile uftrace.objects "$compiler" -finstrument-functions "${options[@]}" ;;
    iflame) compile iflame.objects "$wrapper" --iflame-compiler="$compiler" ;;
    no-pass | no-hooks) compile "$1.objects" "$wrapper" --iflame-compiler="$compiler" "--iflame-$1" ;;
    # -pthread alone would make the counters atomic, and so slow even on one thread. Two threads now lose counts.
    gcov) compile gcov.objects "$compiler" --coverage -fprofile-update=single ;;
    gprof) compile gprof.objects "$compiler" -pg ;;
    xray) compile xray.objects "$compiler" -fxray-instrument -fxray-instruction-threshold=1 ;;
    esac
}

link_program() {
    local linker=("$compiler")
    case $1 in
    iflame) linker=("$wrapper" --iflame-compiler="$compiler") ;;
    no-pass | no-hooks) linker=("$wrapper" --iflame-compiler="$compiler" "--iflame-$1") ;;
    gcov) linker+=(--coverage) ;;
    gprof) linker+=(-pg) ;;
    xray) linker+=(-fxray-instrument) ;;
    esac
    "${linker[@]}" -O2 -pthread "$1.objects"/*.o -lm -o "$1"
}

# build_programs plain|iflame|no-pass|no-hooks|uftrace|xray|gcov|gprof...
# Compiles on every processor. Linking is always done again, so that the programs have the present runtime.
build_programs() {
    local program jobs=() job
    for program in $(printf '%s\n' "$@" | sort -u); do
        while (($(jobs -pr | wc -l) >= $(nproc))); do
            sleep 0.05
        done
        compile_objects "$program" &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do
        wait "$job"
    done
    for program in $(printf '%s\n' "$@" | sort -u); do
        link_program "$program"
    done
}
