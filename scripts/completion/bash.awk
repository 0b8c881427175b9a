# Writes what read_help.awk has read as a script for the bash-completion package.

function offer(words) {
    return "COMPREPLY+=($(compgen -W \"" words "\" -- \"$cur\"))"
}

function print_arguments(    i, action, option) {
    action["file"] = "_filedir"
    action["folder"] = "_filedir -d"
    action["text"] = ":"
    print "    case $prev in"
    for (i = 1; i <= count; i++) {
        # An argument in brackets may be left out, and the next word is then a file.
        if (argument[i] !~ /^[A-Z]/)
            continue
        action["value"] = argument[i] in values ? offer(values[argument[i]]) : ""
        option = name[i]
        sub(/=$/, "", option)
        print "    " (letter[i] ? letter[i] " | " : "") option ") " action[kind_of(argument[i])] "; return ;;"
    }
    print "    esac"
}

function print_options(    i, options, subcommand) {
    for (i = 1; i <= count; i++)
        options[only_for[i]] = options[only_for[i]] " " name[i]
    print "    local options='" options[""] "'"
    for (subcommand in is_subcommand)
        if (subcommand in options)
            print "    [[ ${words[1]} != " subcommand " ]] || options+='" options[subcommand] "'"
    print "    " offer("$options")
    print "    [[ ${COMPREPLY-} != *= ]] || compopt -o nospace"
}

END {
    completer = "_" command
    gsub(/-/, "_", completer)
    print "# Made from the help of " command "."
    print completer "() {"
    print "    local cur prev words cword split"
    print "    _init_completion -s || return"
    print_arguments()
    print "    if [[ $cur != -* ]]; then"
    print "        _filedir"
    print "        ((cword > 1)) || " offer(subcommands)
    print "        return"
    print "    fi"
    print_options()
    print "}"
    print "complete -F " completer " " names
}
