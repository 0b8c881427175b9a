#!/bin/bash
# Runs each workload under iflame and its peers, and prints tables of ratios from this one run.
# The contenders take turns, and each one's best time counts; the slow ones run once. Run nothing else meanwhile.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/bench/workloads.sh
source "$bench/workloads.sh"
# shellcheck source=tests/bench/contenders.sh
source "$bench/contenders.sh"

workloads=("${all_workloads[@]}")
compilers=(gcc clang)
contenders=()
usual_contenders=(plain off auto no-pass all gcov gprof uftrace xray callgrind)
rounds=5 scale=1 patience=60
! $brief || rounds=1 workloads=(recursion threads)
# gprof is usually quick, but searches a list for each call through a pointer.
slow_gprof_microseconds=2000000

usage() {
    cat <<END
Usage: tests/bench/overhead.sh [--brief] [OPTION]... [ROUNDS]
  --workloads A,B   of: ${all_workloads[*]}
  --compilers A,B   of: gcc clang
  --contenders A,B  of: ${all_contenders[*]}
                    The default is all of them for Duktape under gcc, and elsewhere: ${usual_contenders[*]}
  --scale N         make every run N times as long
  --patience N      give up on a recording or a flame graph after N seconds ($patience)
END
}

refuse() {
    echo "$0: $1" >&2
    usage >&2
    exit 2
}

# read_list ARRAY LIST CHOICE...
read_list() {
    local -n list=$1
    IFS=, read -ra list <<<"$2"
    ((${#list[@]})) || refuse "--$1 needs a list"
    for name in "${list[@]}"; do
        [[ " ${*:3} " == *" $name "* ]] || refuse "'$name' is not one of the $1"
    done
}

# read_number VARIABLE TEXT
read_number() {
    [[ $2 =~ ^[1-9][0-9]*$ ]] || refuse "'$2' is not a positive whole number"
    printf -v "$1" %s "$2"
}

while (($#)); do
    case $1 in
    --workloads) read_list workloads "${2:-}" "${all_workloads[@]}" && shift ;;
    --compilers) read_list compilers "${2:-}" gcc clang && shift ;;
    --contenders) read_list contenders "${2:-}" "${all_contenders[@]}" && shift ;;
    --scale | --patience) read_number "${1#--}" "${2:-}" && shift ;;
    --help) usage && exit ;;
    -*) refuse "there is no option $1" ;;
    *) read_number rounds "$1" ;;
    esac
    shift
done

# Sets `chosen`, in the table's order. The plain build is always there, as the measure of time and output.
choose_contenders() {
    local wanted=("${contenders[@]}")
    ((${#wanted[@]})) || wanted=("${usual_contenders[@]}")
    ((${#contenders[@]})) || [[ $1-$2 != duktape-gcc ]] || wanted=("${all_contenders[@]}")
    chosen=()
    for name in "${all_contenders[@]}"; do
        [[ " plain ${wanted[*]} " != *" $name "* ]] || ! suits_compiler "$name" || chosen+=("$name")
    done
}

# Runs `command` within the patience, and sets `elapsed`. After a failure, `trouble` says how it ended.
attempt() {
    local start=${EPOCHREALTIME/./} status=0
    timeout -k 5 "$patience" "${command[@]}" >printed 2>messages || status=$?
    elapsed=$((${EPOCHREALTIME/./} - start))
    ((status != 0)) || return 0
    tail -n 3 messages >&2
    ((status == 124)) && trouble="not done in $patience s" || trouble="fails with status $status"
    return 1
}

# A contender's first run gives a time, and all its other figures.
declare -A facts
examine() {
    local name=$1 kilobytes='' bytes='' calls='' drawing='' note=''
    prepare_run "$name"
    command=(time -o usage -f %M "${command[@]}")
    if ! attempt; then
        note=$trouble
    elif ! cmp -s printed expected; then
        note="changes the program's output"
    else
        best[$name]=$elapsed kilobytes=$(<usage) calls=$(recorded_calls "$name")
        bytes=$(find recorded -type f -printf '%s\n' | awk '{ sum += $1 } END { if (sum) printf "%.0f", sum }')
        if prepare_drawing "$name"; then
            attempt && drawing=$elapsed || note="flame graph: $trouble"
        elif [[ -n $calls ]]; then
            note="no call paths"
        fi
    fi
    rm -rf recorded
    facts[$name]="$kilobytes|$bytes|$calls|$drawing|$note"
}

# Prints the lines that overhead.awk reads.
measure_workload() {
    local name programs=() quick=()
    best=()
    enter_workload "$1" "$2" "$scale"
    choose_contenders "$1" "$2"
    for name in "${chosen[@]}"; do
        programs+=("$(contender_program "$name")")
    done
    echo "$1 under $2, after $SECONDS s..." >&2
    build_programs "${programs[@]}"
    ./plain "${arguments[@]}" >expected
    for name in "${chosen[@]}"; do
        is_slow "$name" || examine "$name"
        [[ -z ${best[$name]:-} || $name == gprof && ${best[$name]} -gt $slow_gprof_microseconds ]] || quick+=("$name")
    done
    for ((round = 1; round < rounds; round++)); do
        for name in "${quick[@]}"; do
            prepare_run "$name"
            keep_best "$name" "${command[@]}"
        done
    done
    for name in "${chosen[@]}"; do
        ! is_slow "$name" || examine "$name"
        echo "$(workload_title "$1"), $2|$name|$(contender_title "$name")|${best[$name]:-}|${facts[$name]}"
    done
    rm -rf recorded
}

results=$PWD/overhead.results
trap 'rm -rf "$build"/bench/cost/*/recorded' EXIT
for workload in "${workloads[@]}"; do
    for family in "${compilers[@]}"; do
        measure_workload "$workload" "$family"
    done
done >"$results"

echo "$(describe_machine), $(clang --version | head -n 1)."
echo "A time is the best of $rounds runs. uftrace, XRay and callgrind run once, as does gprof where it takes seconds."
echo "The peak is the resident memory of the largest process."
awk -f "$bench/overhead.awk" "$results"
