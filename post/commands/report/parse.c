#include "post/commands/report/parse.h"

#include "post/commands/report/option_table.h"
#include "post/commands/report/range.h"
#include "post/read/folder.h"
#include "post/read/read.h"
#include "post/support/numbers.h"
#include "post/support/text.h"

#include <errno.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SEE_HELP "Run 'iflame-report --help' for the options."

enum {
    HELP_COLUMN = 26,
    HELP_WIDTH = 80,
    INPUT_CODE = 1,
    FIRST_OPTION_CODE = 1000,
    FIRST_WRITER_CODE = 2000
};

static bool choose_writer(struct options *options, const struct writer *writer, const char *argument,
                          struct error *error)
{
    if (options->writer && (options->writer != writer || writer->argument))
        return fail(error, "Run iflame-report once for each output.", "--%s and --%s cannot be combined",
                    options->writer->name, writer->name);
    options->writer = writer;
    options->write.function = argument;
    return true;
}

static void choose_writer_by_extension(struct options *options)
{
    const char *dot = options->output ? strrchr(base_name(options->output), '.') : NULL;
    for (size_t i = 0; dot && i < writer_count && !options->writer; i++)
        if (writers[i].file_names &&
            fnmatch(writers[i].file_names, base_name(options->output), FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            options->writer = &writers[i];
    for (size_t i = 0; dot && i < writer_count && !options->writer; i++)
        if (writers[i].extension && strcasecmp(writers[i].extension, dot + 1) == 0)
            options->writer = &writers[i];
    if (!options->writer) {
        options->writer = &writers[0];
        options->unknown_extension = dot != NULL;
    }
}

static int argument_kind(const char *argument)
{
    return !argument ? no_argument : *argument == '[' ? optional_argument : required_argument;
}

/* Lists both tables for getopt_long. */
static struct option *list_options(struct arena *arena, const char **letters)
{
    struct option *list = arena_allocate(arena, option_count + writer_count + 1, sizeof(*list));
    struct option *next = list;
    *letters = "-:"; /* inputs come in their order, since a diff's sides go by it */
    for (size_t i = 0; i < option_count; i++) {
        const struct option_row *row = &option_table[i];
        *next++ = (struct option){row->name, argument_kind(row->argument), NULL, FIRST_OPTION_CODE + (int)i};
        if (row->letter)
            *letters = arena_print(arena, "%s%c%s", *letters, row->letter, row->argument ? ":" : "");
    }
    for (size_t i = 0; i < writer_count; i++)
        *next++ = (struct option){writers[i].name, argument_kind(writers[i].argument), NULL,
                                  FIRST_WRITER_CODE + (int)i};
    return list;
}

/* Explains what getopt_long refused, offering the options that start like the word. */
static bool refuse_option(struct options *options, const struct option *list, const char *word,
                          struct error *error)
{
    if (optopt >= FIRST_OPTION_CODE)
        return fail(error, SEE_HELP, "'%s': this option takes no value", word);
    if (optopt)
        return fail(error, SEE_HELP, "unknown option '-%c'", optopt);

    const char *name = word + strspn(word, "-");
    const char *similar = NULL;
    for (size_t length = strcspn(name, "="); length > 1 && !similar; length--)
        for (const struct option *option = list; option->name; option++)
            if (strncmp(option->name, name, length) == 0)
                similar = arena_join(&options->arena, similar, " or --", option->name);
    return fail(error,
                similar ? arena_print(&options->arena, "Did you mean --%s? %s", similar, SEE_HELP) : SEE_HELP,
                "unknown option '%s'", word);
}

static bool looks_like_file(const char *word)
{
    static const char division[] = "?(*::)operator/?(=)?([(<]*)", file[] = "@(*/*|.|..|*.@(bin|iflame)?(.*))";
    return fnmatch(division, word, FNM_EXTMATCH) != 0 && fnmatch(file, word, FNM_EXTMATCH) == 0;
}

static bool holds_traces(const char *path)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    struct sources traces = {0};
    SCOPED(error_deinit) struct error none = {0};
    bool found = is_folder(path) ? sources_add(&traces, &arena, path, &none) : file_is_trace(path);
    free(traces.items);
    return found;
}

/* getopt_long takes an optional argument only after '='. The next word is one as well, unless it is spelled
 * like an option or a file. Which files exist never changes its meaning, but can make it too doubtful. */
static bool take_optional_argument(struct options *options, const struct writer *writer, char **argv,
                                   struct error *error)
{
    const char *word = argv[optind];
    if (!word || *word == '-')
        return choose_writer(options, writer, NULL, error);
    const char *as_function =
        arena_print(&options->arena, "For a function of that name, write --%s=%s.", writer->name, word);
    if (looks_like_file(word))
        return access(word, F_OK) == 0 ? choose_writer(options, writer, NULL, error)
                                       : fail(error, as_function, "%s: %s", word, strerror(errno));
    if (holds_traces(word))
        return fail(error, arena_print(&options->arena, "%s For the input, write ./%s.", as_function, word),
                    "--%s %s: this could be a function or an input", writer->name, word);
    optind++;
    return choose_writer(options, writer, word, error);
}

static bool apply_code(struct parser *parser, int code, char **argv)
{
    for (size_t i = 0; i < option_count; i++)
        if (code == FIRST_OPTION_CODE + (int)i || code == option_table[i].letter)
            return apply_option(parser, &option_table[i], option_table[i].argument ? optarg : NULL);
    const struct writer *writer = &writers[code - FIRST_WRITER_CODE];
    return argument_kind(writer->argument) == optional_argument && !optarg
               ? take_optional_argument(parser->options, writer, argv, parser->error)
               : choose_writer(parser->options, writer, optarg, parser->error);
}

static bool read_words(struct parser *parser, int argc, char **argv)
{
    struct options *options = parser->options;
    const char *letters;
    const struct option *list = list_options(&options->arena, &letters);
    for (int code; (code = getopt_long(argc, argv, letters, list, NULL)) != -1;) {
        if (code == ':')
            return fail(parser->error, SEE_HELP, "%s needs a value", argv[optind - 1]);
        if (code == '?')
            return refuse_option(options, list, argv[optind - 1], parser->error);
        if (code == INPUT_CODE)
            append_input(&options->inputs.paths, optarg);
        else if (!apply_code(parser, code, argv))
            return false;
    }
    while (optind < argc)
        append_input(&options->inputs.paths, argv[optind++]);
    return true;
}

static bool check_side(const struct options *options, enum side side, struct error *error)
{
    const char *name = side == BEFORE ? "BEFORE" : "AFTER";
    size_t count = options->sides[side].paths.count, timed = options->sides[side].times_from.count;
    if (!count)
        return fail(error, DIFF_FORMS, "no input is named for %s", name);
    if (options->inputs.times_from.count && (!timed || (count != 1 && count != timed)))
        return fail(
            error,
            "On each side, write --times-from after the inputs: once for each, or as often as you like "
            "after a single one.",
            "%s has %zu input%s and %zu --times-from", name, count, plural(count), timed);
    if (options->sides[side].since && count + timed > 1)
        return fail(error, "A snapshot is of one process: name only that one's trace on its side.",
                    "--since cannot be combined with %s", timed ? "--times-from" : "several inputs");
    return true;
}

/* `before` has its count already. */
static void split_paths(struct paths all, struct paths *before, struct paths *after)
{
    before->items = all.items;
    *after = (struct paths){all.items + before->count, all.count - before->count};
}

static bool check_diff_writer(struct options *options, struct error *error)
{
    const char *choices = NULL;
    for (size_t i = 0; i < writer_count; i++)
        if (writers[i].write_diff)
            choices = arena_join(&options->arena, choices, ", --", writers[i].name);
    return options->writer->write_diff ||
           fail(error, arena_print(&options->arena, "Choose one of: --%s.", choices),
                "a diff cannot be written as --%s", options->writer->name);
}

static bool settle_diff(struct options *options, bool has_vs, struct error *error)
{
    struct inputs *sides = options->sides;
    if (!has_vs && options->inputs.paths.count != 2)
        return fail(error, DIFF_FORMS, "a diff without --vs takes two inputs, not %zu",
                    options->inputs.paths.count);
    if (options->write.sort && !diff_sorts_by(options->write.sort))
        return fail(error, "Choose one of: " DIFF_SORT_KEYS ".", "a diff cannot be sorted by '%s'",
                    options->write.sort);
    if (!has_vs)
        sides[BEFORE].paths.count = 1;
    split_paths(options->inputs.paths, &sides[BEFORE].paths, &sides[AFTER].paths);
    split_paths(options->inputs.times_from, &sides[BEFORE].times_from, &sides[AFTER].times_from);
    return check_side(options, BEFORE, error) && check_side(options, AFTER, error) &&
           check_diff_writer(options, error);
}

bool parse_command_line(struct options *options, int argc, char **argv, struct error *error)
{
    struct inputs *inputs = &options->inputs;
    size_t room = (size_t)argc + 1;
    inputs->paths.items = arena_allocate(&options->arena, room, sizeof(char *));
    inputs->times_from.items = arena_allocate(&options->arena, room, sizeof(char *));
    options->threads.globs = arena_allocate(&options->arena, room, sizeof(char *));
    options->folders.items = arena_allocate(&options->arena, room, sizeof(char *));
    options->threads.labels = arena_allocate(&options->arena, room, sizeof(struct label));
    options->threads.heading_keys = arena_allocate(&options->arena, room, sizeof(char *));
    options->write.source_places.moves = arena_allocate(&options->arena, room, sizeof(struct source_move));

    struct parser parser = {.options = options, .error = error};
    options->is_diff = argc > 1 && strcmp(argv[1], "diff") == 0;
    if (!read_words(&parser, argc - options->is_diff, argv + options->is_diff))
        return false;
    if (inputs->paths.count == 0 && !options->is_diff)
        append_input(&inputs->paths, "trace.bin");
    if (inputs->since && inputs->paths.count + inputs->times_from.count > 1)
        return fail(error, "A snapshot is of one process: name only that one's trace.",
                    "--since cannot be combined with %s",
                    inputs->paths.count > 1 ? "several inputs" : "--times-from");
    if (options->given & OPTION_BY_PROCESS && inputs->times_from.count)
        return fail(error, "Times from another run cannot be given to single processes. Choose one of them.",
                    "--by-process and --times-from cannot be combined");
    if (options->given & OPTION_CALL_SITES && inputs->times_from.count)
        return fail(error, "Times from another run cannot be given to single call sites. Choose one of them.",
                    "--call-sites and --times-from cannot be combined");
    if (options->given & OPTION_BY_PROCESS && options->per_call && !options->is_diff)
        return fail(error, "For one process, name only its trace.",
                    "--by-process and --per-call cannot be combined");
    if (!options->writer)
        choose_writer_by_extension(options);
    options_finish(options);
    return options->help || options->version ||
           ((!options->is_diff || settle_diff(options, parser.has_vs, error)) &&
            range_settle(options, error));
}

static void print_option(FILE *out, char letter, const char *name, const char *argument, const char *help)
{
    int width = letter ? fprintf(out, "  -%c, ", letter) : fprintf(out, "  ");
    width += fprintf(out, "--%s %s", name, or_empty(argument));
    fprintf(out, "%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", help);
}

void print_help(FILE *out)
{
    fputs("Usage: iflame-report [OPTION...] [INPUT...]\n"
          "  or:  iflame-report diff [OPTION...] BEFORE AFTER\n"
          "  or:  iflame-report diff [OPTION...] BEFORE... --vs AFTER...\n"
          "Reports on traces of programs built with iflame-cc, iflame-c++ or iflame-fortran.\n"
          "The input is trace.bin by default. Several inputs, or a folder of them, are merged.\n"
          "It also reads folded stacks, 'perf script' text, pprof, HPROF text and Honest Profiler logs.\n"
          "\nFormat:\n",
          out);
    for (size_t i = 0; i < writer_count; i++)
        print_option(out, 0, writers[i].name, writers[i].argument, writers[i].help);
    for (const struct option_row *row = option_table; row < option_table + option_count; row++) {
        if (row->heading)
            fprintf(out, "\n%s:\n", row->heading);
        print_option(out, row->letter, row->name, row->argument, row->help);
    }
    SCOPED(arena_deinit) struct arena arena = {0};
    fputc('\n', out);
    print_wrapped(out, HELP_WIDTH, 2, "WEIGHT is one of: %s.", list_weights(&arena));
    print_wrapped(out, HELP_WIDTH, 2, "COLUMN is one of: %s.", list_sort_keys(&arena));
    fputs("HOW is one of: absolute, share.\n", out);
    fputs(
        "\nThe exit status is 0 on success, 1 if a gate fails and 2 after an error.\nSee iflame-report(1).\n",
        out);
}
