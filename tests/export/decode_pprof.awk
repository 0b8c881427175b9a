# Spells out what `protoc --decode` prints for a pprof profile. See decode_pprof() in consumers.h.
/^[a-z_]+ \{$/ { kind = $1; n = ++count[kind]; next }
/^string_table: / { strings[string_count++] = substr($0, 16, length($0) - 16); next }
/^default_sample_type: / { chosen = $2; next }
/^ +[a-z_]+: / {
    key = substr($1, 1, length($1) - 1)
    field[kind, n, key, ++repeats[kind, n, key]] = $2
    if (key == "id" && $2 != n)
        print "Parca would refuse it: " kind " " n " has the id " $2
    if (key == "id")
        by_id[kind, $2] = n
}
/^ *[0-9]+[: ]/ { print "unknown field: " $0 }

function number(kind, n, key) { return field[kind, n, key, 1] + 0 }
function string(kind, n, key) { return strings[number(kind, n, key)] }

function frame(id,    location, callee, name) {
    location = by_id["location", id]
    callee = by_id["function", number("location", location, "function_id")]
    name = string("function", callee, "name")
    if (!details)
        return name
    return name "@" string("mapping", by_id["mapping", number("location", location, "mapping_id")], "filename") \
        ":" string("function", callee, "filename") ":" number("location", location, "line")
}

END {
    printf "types"
    for (n = 1; n <= count["sample_type"]; n++)
        printf " %s/%s%s", string("sample_type", n, "type"), string("sample_type", n, "unit"),
            number("sample_type", n, "type") == chosen ? "*" : ""
    for (n = 1; n <= count["sample"]; n++) {
        printf "\n"
        for (i = repeats["sample", n, "location_id"]; i > 0; i--)
            printf "%s%s", frame(field["sample", n, "location_id", i]), (i > 1 ? ";" : "")
        for (i = 1; i <= repeats["sample", n, "value"]; i++)
            printf " %s", field["sample", n, "value", i]
        for (i = repeats["sample", n, "key"]; i > 0; i--)
            printf " %s=%s", strings[field["sample", n, "key", i]], strings[field["sample", n, "str", i]]
    }
    printf "\n"
}
