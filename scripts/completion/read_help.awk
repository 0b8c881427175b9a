# Reads a command's help, for bash.awk or zsh.awk to write out. It goes by four kinds of line:
#
#   Usage: iflame-fleet push ...           `push` is a subcommand
#   push:                                  a heading; the options below one that names a subcommand are only for that
#     -o, --output FILE    write to FILE   an option, with or without a letter and an argument
#   WEIGHT is one of: time, calls, cpu.    the values of an argument, which may go on over several lines
#
# The options are numbered from 1 to `count`, in the arrays name, letter, argument, help and only_for.

$2 == command && $3 ~ /^[a-z]+$/ && !($3 in is_subcommand) {
    is_subcommand[$3] = 1
    subcommands = subcommands (subcommands ? " " : "") $3
}

/^[^ ].*:$/ {
    heading = tolower(substr($0, 1, length($0) - 1))
}

/^  (-[a-z], )?--[a-z]/ {
    match(substr($0, 3), /^(-[a-z], )?--[a-z-]+([ =]\[?[A-Z][A-Z=]*\]?)?/)
    usage = substr($0, 3, RLENGTH)
    help[++count] = substr($0, 3 + RLENGTH)
    sub(/^ +/, "", help[count])
    if (usage ~ /^-[a-z]/) {
        letter[count] = substr(usage, 1, 2)
        usage = substr(usage, 5)
    }
    # An option that is spelled with '=' keeps it in its name.
    match(usage, /^[a-z-]+=?/)
    name[count] = substr(usage, 1, RLENGTH)
    argument[count] = substr(usage, RLENGTH + 1)
    sub(/^ /, "", argument[count])
    only_for[count] = heading in is_subcommand ? heading : ""
}

listed {
    values[listed] = values[listed] " " $0
}

/^[A-Z]+ is one of: / {
    listed = $1
    values[listed] = substr($0, index($0, ":") + 2)
}

listed && /\.$/ {
    gsub(/[,. ]+/, " ", values[listed])
    sub(/ $/, "", values[listed])
    listed = ""
}

function kind_of(argument) {
    if (argument in values)
        return "value"
    if (argument ~ /^(FILE|INPUT|SNAPSHOT)$/)
        return "file"
    return argument ~ /^FOLDERS?$/ ? "folder" : "text"
}
