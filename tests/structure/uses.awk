# Prints a line for each file and each file of the project that it includes or imports, with paths from the root.
# A JSDoc type's import counts too.

function print_use(path) {
    if (path ~ /^\./) {
        folder = FILENAME
        sub(/[^\/]*$/, "", folder)
        path = folder path
        while (sub(/\/\.\//, "/", path) || sub(/[^\/]+\/\.\.\//, "", path))
            continue
    }
    if (path ~ /^(runtime|wrapper|symbolizer|post|tests)\//)
        print FILENAME, path
}

/^ *# *include *["<]/ {
    split($0, parts, /["<>]/)
    print_use(parts[2])
}

FILENAME ~ /js$/ {
    for (rest = $0; match(rest, /(from |import[ (])['"]\.[^'"]*/); rest = substr(rest, RSTART + RLENGTH)) {
        split(substr(rest, RSTART, RLENGTH), parts, /['"]/)
        print_use(parts[2])
    }
}
