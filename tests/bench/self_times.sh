# shellcheck shell=bash
# Each function here prints self times as one tool sees them, in lines of `VALUE NAME` with any unit.

# For linkage names. A clone counts as its function.
demangle() {
    sed -E 's/^([^ ]+ [^.]+)\..*/\1/' | c++filt --no-params
}

# iflame_self WEIGHT ARGUMENT...
iflame_self() {
    iflame-report --folded --weight "$@" | awk '{ value = $NF; sub(/ [0-9]+$/, ""); sub(/.*;/, ""); print value, $0 }'
}

# perf_self PROGRAM ARGUMENT...
# Charges a sample to the innermost inlined function. The program must not be position-independent.
perf_self() {
    perf record -q -N -e cpu-clock:u -F 9973 -o perf.data "$@" >/dev/null
    perf script -i perf.data -F ip,dso | awk -v module="/${1##*/})" 'index($0, module) { print $1 }' |
        sort | uniq -c >hits
    awk '{ print $2 }' hits | addr2line -afi -e "$1" | awk 'was_address { print } { was_address = /^0x/ }' |
        paste hits - | awk '{ print $1, $3 }' | demangle
}

# uftrace_self PROGRAM ARGUMENT...
uftrace_self() {
    uftrace record --no-libcall --no-event -d uftrace.data "$@" >/dev/null
    uftrace report -d uftrace.data --demangle=no -f self |
        awk 'BEGIN { unit["us"] = 1e3; unit["ms"] = 1e6; unit["s"] = 1e9; unit["m"] = 60e9 }
            $2 in unit { printf "%.0f %s\n", $1 * unit[$2], $3 }' | demangle
    rm -rf uftrace.data
}

# gprof_self PROGRAM ARGUMENT...
gprof_self() {
    "$@" >/dev/null
    gprof --brief --flat-profile --no-demangle "$1" gmon.out | awk '$1 ~ /^[0-9.]+$/ { print $3, $NF }' | demangle
}
