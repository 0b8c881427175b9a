# awk -f overlap.awk CALLED REFERENCE OTHER
# Prints the share of self time that REFERENCE and OTHER put in the same function, from 0 to 1, among the
# functions of CALLED. All three have lines of `VALUE NAME`.

# The tools spell template arguments and ABI tags differently, so all instances of a template count as one.
function plain_name(name) {
    gsub(/\[abi:[^]]*\]/, "", name)
    gsub(/operator<</, "operator_left", name)
    gsub(/operator</, "operator_less", name)
    while (gsub(/ ?<[^<>]*>/, "", name))
        continue
    return name
}

{ name = plain_name(substr($0, length($1) + 2)) }

FILENAME == ARGV[1] { called[name] }

FILENAME != ARGV[1] && name in called {
    side = FILENAME == ARGV[2] ? "reference" : "other"
    self[side, name] += $1
    total[side] += $1
}

END {
    if (!total["reference"] || !total["other"]) {
        print "none"
        exit
    }
    for (name in called) {
        reference = self["reference", name] / total["reference"]
        other = self["other", name] / total["other"]
        overlap += reference < other ? reference : other
    }
    printf "%.2f\n", overlap
}
