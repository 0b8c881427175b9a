#include "wrapper/command.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "wrapper/languages.h"
#include "wrapper/support/path.h"
#include "wrapper/support/quoting.h"

/* clang-format off */
static const char *const options_with_value[] = {
    "-A", "-B", "-D", "-F", "-G", "-I", "-L", "-MF", "-MJ", "-MQ", "-MT", "-T", "-Tbss", "-Tdata", "-Ttext", "-U",
    "-Xanalyzer", "-Xassembler", "-Xclang", "-Xlinker", "-Xopenmp-target", "-Xpreprocessor", "-arch",
    "-aux-info", "-cxx-isystem", "-dependency-dot", "-dependency-file", "-dumpbase", "-dumpbase-ext", "-dumpdir",
    "-e", "-fdebug-compilation-dir", "-gcc-toolchain", "-idirafter", "-iframework", "-imacros", "-imultiarch",
    "-imultilib", "-include", "-include-pch", "-iprefix", "-iquote", "-isysroot", "-isystem", "-isystem-after",
    "-ivfsoverlay", "-iwithprefix", "-iwithprefixbefore", "-iwithsysroot", "-l", "-mllvm", "-o", "-resource-dir",
    "-rpath", "-serialize-diagnostics", "-specs", "-target", "-u", "-working-directory", "-wrapper", "-x", "-z",
    "--assert", "--config", "--define-macro", "--dumpbase", "--dumpdir", "--entry", "--for-assembler",
    "--for-linker", "--force-link", "--imacros", "--include", "--include-directory", "--language",
    "--library-directory", "--output", "--param", "--prefix", "--serialize-diagnostics", "--specs", "--std",
    "--sysroot", "--undefine-macro",
    /* Fortran compilers */
    "-J", "-Xflang", "-fintrinsic-modules-path", "-module", "-module-dir", NULL};
/* clang-format on */

bool takes_separate_value(const char *option)
{
    return option[0] == '-' && is_one_of(option, options_with_value);
}

struct parser {
    struct command command;
    const char *language; /* from -x, or null */
    bool has_link_input;
    unsigned static_modes; /* the linker's stack of states, with a bit for each: the lowest is in force */
    struct linker_place place, last_place; /* of the linker word in hand, and of the one before it */
};

static void stop_at(struct parser *parser, enum goal goal)
{
    if (goal < parser->command.goal)
        parser->command.goal = goal;
}

static bool is_libc_file(const char *path)
{
    return equal(base_name(path), "libc.a") || starts_with(base_name(path), "libc.so");
}

/* A file's name that follows an option may be its value, as with --exclude-libs. */
static bool is_libc(const char *word, const char *previous, bool is_input)
{
    if (is_one_of(previous, LIST("-l", "--library")))
        word = format("-l%s", word);
    if (word[0] != '-')
        return (is_input || previous[0] != '-' || starts_with(previous, "-l")) && is_libc_file(word);
    return is_one_of(word, LIST("-lc", "--library=c")) ||
           (starts_with(word, "-l:") && is_libc_file(after(word, "-l:")));
}

/* Follows the options that choose between static and shared libraries, as far as libc. */
static void note_library_mode(struct parser *parser, const char *word)
{
    word += starts_with(word, "--");
    if (is_one_of(word, LIST("-Bstatic", "-static", "-dn", "-non_shared")))
        parser->static_modes |= 1;
    else if (is_one_of(word, LIST("-Bdynamic", "-dy", "-call_shared")))
        parser->static_modes &= ~1U;
    else if (equal(word, "-push-state"))
        parser->static_modes = parser->static_modes << 1 | (parser->static_modes & 1);
    else if (equal(word, "-pop-state"))
        parser->static_modes >>= 1;
    parser->command.gets_static_libc = parser->static_modes & 1;
}

static void add_linker_word(struct parser *parser, const char *word, bool is_input)
{
    struct command *command = &parser->command;
    struct words *words = &command->linker_words;
    const char *previous = words->count ? words->items[words->count - 1] : "";
    if (!command->names_libc) {
        note_library_mode(parser, word);
        command->names_libc = is_libc(word, previous, is_input);
        command->libc_at = is_one_of(previous, LIST("-l", "--library")) ? parser->last_place : parser->place;
    }
    add(words, word);
    parser->last_place = parser->place;
}

static void note_input(struct parser *parser, const char *path)
{
    const char *language = parser->language ? parser->language : language_by_suffix(path);
    struct command *command = &parser->command;
    enum language_kind kind = kind_of_language(language);
    if (kind == LANGUAGE_NONE) {
        add_linker_word(parser, path, true);
    } else if (kind == LANGUAGE_OTHER) {
        add(&command->other_sources, path);
    } else {
        add(&command->sources, path);
        command->has_cxx_source |= kind == LANGUAGE_CXX;
        if (kind == LANGUAGE_FORTRAN)
            add(&command->fortran_sources, path);
        else if (ends_with(language, "cpp-output") || equal(language, "pcm"))
            command->preprocessed_source = path;
        else
            command->needs_preprocessor = true;
    }
    if (path[0] == '@' && !path_exists(path))
        stop_at(parser, GOAL_QUERY); /* a response file that is missing */
    parser->has_link_input |= !ends_with(language, "-header");
}

static void note_linker_word(struct parser *parser, const char *given)
{
    struct words words = expand_response_files(LIST(given));
    FOR_EACH (word, words) {
        add_linker_word(parser, word, false);
        if (is_one_of(word, LIST("--version", "--help")))
            stop_at(parser, GOAL_QUERY);
        parser->has_link_input |= starts_with(word, "-l") || ends_with(word, ".o") || ends_with(word, ".a");
    }
}

static void note_linker_list(struct parser *parser, const char *list)
{
    struct words words = split(list, ",");
    FOR_EACH (word, words) {
        note_linker_word(parser, word);
        parser->place.piece++;
    }
}

static void note_library(struct parser *parser, const char *name)
{
    note_linker_word(parser, format("-l%s", name));
}

static void note_language(struct parser *parser, const char *language)
{
    parser->language = equal(language, "none") ? NULL : language;
}

static void note_user_folder(struct parser *parser, const char *folder)
{
    add(&parser->command.user_folders, folder);
}

static void note_forced_include(struct parser *parser, const char *path)
{
    add(&parser->command.forced_includes, path);
}

static void note_system_folder(struct parser *parser, const char *folder)
{
    add(&parser->command.system_folders, folder);
}

static void note_target(struct parser *parser, const char *target)
{
    parser->command.target = target;
}

/* The value is the rest of the word, or else the next argument. The first row that fits is used. */
static const struct {
    const char *name;
    void (*note)(struct parser *parser, const char *value);
} valued_options[] = {
    {"-Wl,", note_linker_list},
    {"-Xlinker", note_linker_word},
    {"--for-linker", note_linker_word},
    {"-l", note_library},
    {"-x", note_language},
    {"--language", note_language},
    {"-I", note_user_folder},
    {"-iquote", note_user_folder},
    {"-include", note_forced_include},
    {"-isystem", note_system_folder},
    {"-idirafter", note_system_folder},
    {"-target", note_target},
    {"--target", note_target},
};

static enum goal goal_of(const char *option)
{
    if (is_one_of(option,
                  LIST("--version", "-dumpmachine", "-dumpversion", "-dumpfullversion", "-dumpspecs")) ||
        starts_with_any(option, LIST("--help", "--target-help", "-print-", "--print-")))
        return GOAL_QUERY;
    if (is_one_of(option, LIST("-E", "-M", "-MM", "--preprocess", "--dependencies", "--user-dependencies")))
        return GOAL_PREPROCESS;
    if (is_one_of(option, LIST("-c", "-S", "-fsyntax-only", "--compile", "--assemble", "--precompile",
                               "--analyze", "-emit-ast")))
        return GOAL_COMPILE;
    return GOAL_LINK;
}

static bool is_debug_level(const char *option)
{
    const char *rest = after(option, "-g");
    if (!rest)
        return starts_with(option, "--debug");
    return !*rest || isdigit((unsigned char)*rest) || equal(rest, "dwarf") ||
           starts_with_any(rest, LIST("gdb", "dwarf-", "line-", "mlt", "full", "lldb", "sce", "stabs"));
}

static void note_option(struct parser *parser, const char *option, const char *separate_value)
{
    struct command *command = &parser->command;
    stop_at(parser, goal_of(option));
    command->chooses_debug_level |= is_debug_level(option);
    if (is_one_of(option, LIST("-flto", "-fno-lto")) || starts_with(option, "-flto="))
        command->optimizes_at_link = !equal(option, "-fno-lto");
    if (starts_with_any(option,
                        LIST("-m", "-B", "-target", "--target", "--sysroot", "--gcc-", "-fcf-protection")) &&
        !starts_with(option, "-module"))
        add_each(&command->target_options, LIST(option, separate_value));

    for (size_t i = 0; i < LENGTH(valued_options); i++) {
        const char *rest = after(option, valued_options[i].name);
        if (rest) {
            valued_options[i].note(parser, separate_value ? separate_value : rest + (*rest == '='));
            return;
        }
    }
}

/* autoconf copies the archives of a verbose link into FCLIBS, and so into links that need others. */
static bool is_copied_runtime(const char *argument)
{
    return fnmatch("/*/libiflame-@(dynamic|static)*.a", argument, FNM_EXTMATCH) == 0;
}

struct command parse_command(struct words arguments)
{
    struct parser parser = {.command = {.goal = GOAL_LINK}};
    for (size_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.items[i];
        /* After clang's "--" the wrapper's own flags would be taken for files. gcc's -pipe only saves a
         * temporary file, and would keep the assembler from reading the link guard. */
        if (is_one_of(argument, LIST("--", "-pipe")) || is_copied_runtime(argument))
            continue;
        parser.place = (struct linker_place){parser.command.arguments.count, 0};
        add(&parser.command.arguments, argument);
        if (argument[0] != '-' || !argument[1]) {
            note_input(&parser, argument);
        } else if (!takes_separate_value(argument)) {
            note_option(&parser, argument, NULL);
        } else if (++i < arguments.count) {
            add(&parser.command.arguments, arguments.items[i]);
            note_option(&parser, argument, arguments.items[i]);
        } else {
            stop_at(&parser, GOAL_QUERY); /* the compiler must see that the value is missing */
        }
    }
    if (!parser.has_link_input)
        stop_at(&parser, parser.command.sources.count ? GOAL_COMPILE : GOAL_QUERY);
    return parser.command;
}

bool has_option(const struct command *command, const char *const *spellings)
{
    for (size_t i = 0; i < command->arguments.count; i++) {
        if (is_one_of(command->arguments.items[i], spellings))
            return true;
        i += takes_separate_value(command->arguments.items[i]);
    }
    return false;
}
