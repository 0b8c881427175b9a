# shellcheck shell=bash disable=SC2034,SC2154 # the variables are shared with workloads.sh and the scripts
# How each contender records the workload, draws a flame graph and counts its calls.
# A contender leaves its output in the folder `recorded`.

# A name, a title, the program that it runs, and its variables. By default XRay drops calls that are short or deep,
# and syncs its file after every 1,024 events.
contender_table=(
    "plain|Not instrumented|plain"
    "no-hooks|iflame, \`--iflame-no-hooks\`|no-hooks"
    "paused|iflame, paused|iflame|IFLAME_START=paused"
    "off|iflame, \`IFLAME_TIMING=off\`|iflame|IFLAME_TIMING=off"
    "unsampled|iflame, \`IFLAME_SAMPLE=off\`|iflame|IFLAME_SAMPLE=off"
    "no-timeline|iflame, \`IFLAME_TIMELINE=off\`|iflame|IFLAME_TIMELINE=off"
    "timer|iflame, \`IFLAME_SAMPLER=timer\`|iflame|IFLAME_SAMPLER=timer"
    "auto|iflame|iflame"
    "no-pass|iflame, \`--iflame-no-pass\`|no-pass"
    "all|iflame, \`IFLAME_TIMING=all\`|iflame|IFLAME_TIMING=all"
    "gcov|gcov|gcov|GCOV_PREFIX=recorded GCOV_PREFIX_STRIP=99"
    "gprof|gprof|gprof"
    "uftrace|uftrace|uftrace"
    "xray|XRay|xray|XRAY_OPTIONS=patch_premain=true:xray_mode=xray-basic:xray_logfile_base=recorded/ \
        XRAY_BASIC_OPTIONS=func_duration_threshold_us=0:max_stack_depth=1024:thread_buffer_size=262144"
    "callgrind|callgrind|plain"
)
all_contenders=("${contender_table[@]%%|*}")
flamegraph=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

contender_title() { field "$1" 2 "${contender_table[@]}"; }
contender_program() { field "$1" 3 "${contender_table[@]}"; }

# uftrace needs hooks in inlined calls too, and clang's do not link with libstdc++.
suits_compiler() {
    [[ $1-$compiler != @(xray-g*|gcov-clang*|uftrace-clang++) ]]
}

# These take many seconds, or leave gigabytes whose writing would disturb the others.
is_slow() {
    [[ $1 == @(uftrace|xray|callgrind) ]]
}

# Empties `recorded`, and sets `command` to what runs the workload under a contender. All start through env.
prepare_run() {
    rm -rf recorded
    mkdir recorded
    read -ra command <<<"env IFLAME_OUTPUT=recorded/trace.bin $(field "$1" 4 "${contender_table[@]}")"
    case $1 in
    gprof) command+=(GMON_OUT_PREFIX=recorded/gmon) ;;
    uftrace) command+=(uftrace record --no-libcall --no-event -d recorded/uftrace) ;;
    callgrind) command+=(valgrind -q --tool=callgrind --compress-strings=no --callgrind-out-file=recorded/callgrind) ;;
    esac
    command+=("./$(contender_program "$1")" "${arguments[@]}")
}

# Sets `command` to what writes flame.svg. It fails for a contender that keeps no call paths.
prepare_drawing() {
    local fold
    [[ $1 != paused ]] || return 1
    case $(contender_program "$1") in
    iflame | no-pass | no-hooks) command=(iflame-report recorded/trace.bin -o flame.svg) && return ;;
    uftrace) fold="uftrace dump --flame-graph -d recorded/uftrace" ;;
    xray) fold="llvm-xray stack --instr_map=xray --all-stacks --stack-format=flame --aggregation-type=time recorded/*" ;;
    *) return 1 ;;
    esac
    command=(bash -o pipefail -c "$fold | perl $flamegraph >flame.svg")
}

# Prints how many calls of the program's own functions were recorded, or nothing if the contender counts none.
recorded_calls() {
    case $1 in
    plain | no-hooks | paused) ;;
    # An entry and an exit take 16 bytes each under uftrace, and 32 under XRay, whose header is as long.
    uftrace) echo $(($(du -cb recorded/uftrace/*.dat | awk 'END { print $1 }') / 32)) ;;
    xray) echo $(($(stat -c %s recorded/*) / 64)) ;;
    # gcov wants its counts beside the compiler's notes. System headers are left out, as they are under iflame.
    gcov)
        cp recorded/*.gcda gcov.objects
        gcov --json-format --stdout gcov.objects/*.gcda |
            jq -s '[.[].files[] | select(.file | test("^/usr/(include|lib)/") | not) | .functions[].execution_count] | add'
        ;;
    # In each entry of the call graph, the callers come before the line that starts with an index.
    # gprof fails where every call was inlined.
    gprof)
        { gprof --brief --graph --no-demangle gprof recorded/* 2>messages || grep -q 'missing call-graph' messages; } | awk '
            /^\[/ { past_callers = 1 }
            /^-----/ { past_callers = 0 }
            !past_callers && match($0, / [0-9]+(\/[0-9]+)? /) { sum += substr($0, RSTART, RLENGTH) }
            END { printf "%.0f\n", sum }'
        ;;
    # A call stays in its object unless a line names another.
    callgrind)
        awk -F '[= ]' '
            $1 == "ob" { object = target = $0 }
            $1 == "cob" { target = $0 }
            $1 == "calls" { if (target ~ /\/plain$/) sum += $2; target = object }
            END { printf "%.0f\n", sum }' recorded/callgrind
        ;;
    *) total_calls recorded/trace.bin ;;
    esac
}
