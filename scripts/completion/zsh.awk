# Writes what read_help.awk has read as a function for zsh's completion system.

function quoted(text) {
    gsub(/'/, "'\"'\"'", text)
    return "'" text "'"
}

# As _arguments wants it. The star lets an option be repeated.
function specification(i, spelling,    action, description) {
    action["file"] = "_files"
    action["folder"] = "_files -/"
    action["text"] = " "
    action["value"] = argument[i] in values ? "(" values[argument[i]] ")" : ""
    description = help[i]
    gsub(/\[|\]|:/, "\\\\&", description)
    # An argument in brackets may be left out, and the next word is then a file.
    if (argument[i] !~ /^[A-Z]/)
        return quoted("*" spelling "[" description "]")
    spelling = spelling (spelling ~ /=$/ ? "-" : spelling ~ /^--/ ? "=" : "+")
    return quoted("*" spelling "[" description "]:" argument[i] ":" action[kind_of(argument[i])])
}

END {
    print "#compdef " names
    print "# Made from the help of " command "."
    print "local -a specifications"
    for (i = 1; i <= count; i++)
        print (only_for[i] ? "[[ $words[2] != " only_for[i] " ]] || " : "") "specifications+=(" specification(i, name[i]) \
            (letter[i] ? " " specification(i, letter[i]) : "") ")"
    if (subcommands)
        print "specifications+=('1: : _alternative \"commands:command:(" subcommands ")\" files:file:_files')"
    print "_arguments $specifications '*:file:_files'"
}
