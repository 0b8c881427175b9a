# Prints overhead.sh's results as Markdown: a table for each workload, then one that sums them up.
# A line is: workload|name|title|microseconds|peak kilobytes|bytes of output|calls|microseconds to draw|note
# What was not measured is empty.
BEGIN { FS = "|" }

!($1 in is_workload) { is_workload[$1] = 1; workloads[++workload_count] = $1 }
!($2 in title) { title[$2] = $3 }
{
    names[$1, ++name_count[$1]] = $2
    time[$1, $2] = $4; peak[$1, $2] = $5; bytes[$1, $2] = $6
    calls[$1, $2] = $7; drawing[$1, $2] = $8; note[$1, $2] = $9
}

function figure(value) { return sprintf(value >= 100 ? "%.0f" : value >= 10 ? "%.1f" : "%.2f", value) }
function quotient(value, unit) {
    return value == "" || unit == "" ? "" : value / unit < 0.005 ? "under 0.01" : figure(value / unit)
}
function ratio(workload, name) { return quotient(time[workload, name], time[workload, "plain"]) }
function millions(count) { return count < 1e6 ? count : figure(count / 1e6) "M" }

# The program's calls are those that iflame counts, which the tests compare with gcov's.
function true_calls(workload) {
    return calls[workload, "auto"] != "" ? calls[workload, "auto"] : calls[workload, "off"]
}

# Duktape seeds its hashes at random, so two runs differ by a few calls.
function shortfall(workload, name,    share) {
    if (calls[workload, name] == "" || true_calls(workload) == "")
        return ""
    share = 100 * calls[workload, name] / true_calls(workload)
    if (share > 99.9 && share < 100.1)
        return ""
    return "sees " (share < 0.1 ? "under 0.1" : sprintf("%.1f", share)) "% of the calls"
}

function print_header(header,    rule) {
    rule = header
    gsub(/[^|]+/, " --- ", rule)
    print "\n" header "\n" rule
}

function print_workload(workload,    i, name, notes) {
    print "\n### " workload
    print_header("| Contender | Seconds | To plain | Peak, MB | Trace, MB | To a flame graph, s | Calls | Notes |")
    for (i = 1; i <= name_count[workload]; i++) {
        name = names[workload, i]
        notes = shortfall(workload, name)
        notes = notes (notes != "" && note[workload, name] != "" ? "; " : "") note[workload, name]
        printf "| %s | %s | %s | %s | %s | %s | %s | %s |\n", title[name],
            time[workload, name] == "" ? "" : sprintf("%.3f", time[workload, name] / 1e6),
            ratio(workload, name),
            quotient(peak[workload, name], 1e6 / 1024), quotient(bytes[workload, name], 1e6),
            quotient(drawing[workload, name], 1e6), millions(calls[workload, name]), notes
    }
}

function summary_cell(workload, name,    seen) {
    if (time[workload, name] == "")
        return note[workload, name]
    seen = shortfall(workload, name)
    gsub(/^sees | of the calls$/, "", seen)
    return ratio(workload, name) (seen == "" ? "" : " (" seen ")")
}

function print_summary(    columns, count, i, j, line) {
    print "\n### Run time, to the plain build\n\nIn brackets is the share of the calls that a peer sees, if not all."
    count = split("off auto no-pass all gcov gprof uftrace xray callgrind", columns, " ")
    line = "| Workload | Calls |"
    for (j = 1; j <= count; j++)
        if (columns[j] in title)
            line = line " " title[columns[j]] " |"
    print_header(line)
    for (i = 1; i <= workload_count; i++) {
        line = "| " workloads[i] " | " millions(true_calls(workloads[i])) " |"
        for (j = 1; j <= count; j++)
            if (columns[j] in title)
                line = line " " summary_cell(workloads[i], columns[j]) " |"
        print line
    }
}

END {
    for (workload_index = 1; workload_index <= workload_count; workload_index++)
        print_workload(workloads[workload_index])
    print_summary()
}
