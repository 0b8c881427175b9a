#include "post/commands/report/options.h"

#include "post/read/folder.h"
#include "post/read/read.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/view/fields.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SEE_HELP "Run 'iflame-report --help' for the options."

enum { HELP_COLUMN = 26, INPUT_CODE = 1, FIRST_SETTING_CODE = 1000, FIRST_WRITER_CODE = 2000 };

struct setting {
    const char *heading; /* in the help, before this setting */
    const char *name;
    const char *argument; /* NULL if it takes none */
    const char *help;
    /* Reads the argument. A setting that has no such function sets the flag at `flag_at` in the options. */
    bool (*read)(struct options *options, const char *argument, struct error *error);
    size_t flag_at;
    char letter;
    bool changes_paths; /* so reports say that it was used */
};

static bool read_number(const char *option, const char *text, uint32_t least, uint32_t *number,
                        struct error *error)
{
    char *end;
    errno = 0;
    unsigned long long value = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || value < least)
        return fail(error,
                    least ? "Give a whole number, 1 or more." : "Give a whole number, or 0 for no limit.",
                    "%s cannot be '%s'", option, text);
    *number = errno || value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
    return true;
}

static bool read_output(struct options *options, const char *path, struct error *error)
{
    if (options->output)
        return fail(error, "Run iflame-report once for each output.", "two outputs were named: '%s' and '%s'",
                    options->output, path);
    options->output = path;
    return *path || fail(error, "Name a file, or - for standard output.", "the output's name is empty");
}

static void add_input(struct inputs *inputs, const char *argument)
{
    inputs->paths[inputs->count++] = strcmp(argument, "-") == 0 ? "/dev/stdin" : argument;
}

static bool read_times_input(struct options *options, const char *path, struct error *error)
{
    add_input(&options->times_inputs, path);
    options->diff.before_times_count += current_side(options) == BEFORE;
    return *path ||
           fail(error, "Name the trace of a build with --iflame-no-hooks.", "--times-from cannot be empty");
}

static bool read_weight(struct options *options, const char *name, struct error *error)
{
    const char *choices = NULL;
    for (size_t i = 0; i < WEIGHT_COUNT; i++) {
        options->view.weight = &weights[i];
        if (strcmp(weights[i].name, name) == 0)
            return true;
        choices = arena_join(&options->arena, choices, ", ", weights[i].name);
    }
    return fail(error, arena_print(&options->arena, "Choose one of: %s.", choices), "--weight cannot be '%s'",
                name);
}

static bool read_sort(struct options *options, const char *key, struct error *error)
{
    options->write.sort = key;
    if (field_for_sorting(key, NULL) != FIELD_COUNT)
        return true;
    const char *choices = NULL;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (fields[i].sort_key)
            choices = arena_join(&options->arena, choices, ", ", fields[i].sort_key);
    return fail(error, arena_print(&options->arena, "Choose one of: %s.", choices), "--sort cannot be '%s'",
                key);
}

static bool read_limit(struct options *options, const char *text, struct error *error)
{
    uint32_t limit = 0;
    options->has_row_limit = read_number("--limit", text, 0, &limit, error);
    options->write.row_limit = limit;
    return options->has_row_limit;
}

static bool read_max_depth(struct options *options, const char *text, struct error *error)
{
    return read_number("--max-depth", text, 1, &options->max_depth, error);
}

static bool read_max_size(struct options *options, const char *text, struct error *error)
{
    static const char suffixes[] = "KMG";
    char *end;
    uint64_t size = strtoull(text, &end, 10);
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    if (*text < '0' || *text > '9' || end[suffix != NULL])
        return fail(error, "Give a size such as 500K, 64M or 1G, or 0 for no limit.",
                    "--max-size cannot be '%s'", text);
    uint64_t unit = suffix ? UINT64_C(1) << 10 * (suffix - suffixes + 1) : 1;
    options->write.size_limit = size ? saturating_multiply(size, unit) : UINT64_MAX;
    return true;
}

static bool read_max_slowdown(struct options *options, const char *text, struct error *error)
{
    char *end;
    double ratio = options->write.max_slowdown = strtod(text, &end);
    return (isdigit((unsigned char)*text) && !*end && ratio > 1 && isfinite(ratio)) ||
           fail(error, "Give a multiple of the plain build's time, above 1: 1.1 allows 10% more.",
                "--max-slowdown cannot be '%s'", text);
}

static bool read_thread(struct options *options, const char *glob, struct error *error)
{
    options->threads.globs[options->threads.glob_count++] = glob;
    return *glob || fail(error, "Give a thread's name, a glob or a thread id.", "--thread cannot be empty");
}

static bool read_label(struct options *options, const char *text, struct error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return fail(error, "Write KEY=VALUE, or use --by-label KEY to see every value.",
                    "--label cannot be '%s'", text);
    options->threads.labels[options->threads.label_count++] =
        (struct label){arena_print(&options->arena, "%.*s", (int)(equals - text), text), equals + 1};
    return true;
}

static bool read_heading_key(struct options *options, const char *key, struct error *error)
{
    options->threads.heading_keys[options->threads.heading_key_count++] = key;
    return *key || fail(error, "Give a label's key, which --info lists.", "--by-label cannot be empty");
}

static bool read_since(struct options *options, const char *path, struct error *error)
{
    const char **since =
        options->diff.is_wanted ? &options->diff.since[current_side(options)] : &options->since;
    if (*since)
        return fail(error, "For the time between two, name the later one as the input.",
                    "--since names two snapshots: '%s' and '%s'", *since, path);
    *since = path;
    return *path || fail(error, "Name a snapshot of the same run.", "--since cannot be empty");
}

static bool read_event(struct options *options, const char *name, struct error *error)
{
    options->event = name;
    return *name || fail(error, "Name an event of the profile, such as cycles.", "--event cannot be empty");
}

static bool read_heap(struct options *options, const char *name, struct error *error)
{
    options->view.heap = name;
    return *name || fail(error, "--info lists the heaps.", "--heap cannot be empty");
}

static bool read_focus(struct options *options, const char *text, struct error *error)
{
    return patterns_add(&options->focus, text, "--focus", error);
}

static bool read_hide(struct options *options, const char *text, struct error *error)
{
    return patterns_add(&options->hide, text, "--hide", error);
}

static bool choose_names(struct options *options, enum name_style style, struct error *error)
{
    if (options->view.name_style != NAMES_PLAIN && options->view.name_style != style)
        return fail(error, "Choose one of them.", "--full-names and --short-names cannot be combined");
    options->view.name_style = style;
    return true;
}

static bool read_full_names(struct options *options, const char *unused, struct error *error)
{
    (void)unused;
    return choose_names(options, NAMES_FULL, error);
}

static bool read_short_names(struct options *options, const char *unused, struct error *error)
{
    (void)unused;
    return choose_names(options, NAMES_SHORT, error);
}

static bool read_no_source(struct options *options, const char *unused, struct error *error)
{
    (void)unused;
    (void)error;
    options->write.with_source = false;
    return true;
}

static bool read_source_path(struct options *options, const char *list, struct error *error)
{
    struct source_places *places = &options->write.source_places;
    const char *rest = list;
    for (const char *folder; (folder = next_folder(&options->arena, &rest));)
        if (!is_folder(folder))
            return fail(error, "Name the folders that hold the sources, separated by colons.",
                        "--source-path: '%s' is not a folder", folder);
    places->folders = arena_join(&options->arena, places->folders, ":", list);
    options->names_sources = true;
    return *list || fail(error, "Name the folder that holds the sources.", "--source-path cannot be empty");
}

static bool read_source_map(struct options *options, const char *text, struct error *error)
{
    static const char remedy[] = "Write OLD=NEW: the sources' folder in the build, and their folder now.";
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return fail(error, remedy, "--source-map cannot be '%s'", text);
    struct source_places *places = &options->write.source_places;
    places->moves[places->move_count++] =
        (struct source_move){arena_print(&options->arena, "%.*s", (int)(equals - text), text), equals + 1};
    options->names_sources = true;
    return is_folder(equals + 1) || fail(error, remedy, "--source-map: '%s' is not a folder", equals + 1);
}

#define FLAG(member) .flag_at = offsetof(struct options, member)

static const struct setting settings[] = {
    {"Output", "output", "FILE", "write to FILE, whose extension can choose the format", .read = read_output,
     .letter = 'o'},
    {NULL, "weight", "WEIGHT", "time, calls, cpu, blocked, alloc-bytes and more", .read = read_weight},
    {NULL, "sort", "KEY", "self, total, calls, mean, p99, blocked, name and more", .read = read_sort},
    {NULL, "limit", "N", "show N rows; 0 for all (the default off a terminal)", .read = read_limit,
     .letter = 'n'},
    {NULL, "full-names", NULL, "show parameters too", .read = read_full_names},
    {NULL, "short-names", NULL, "abbreviate template arguments and Java packages", .read = read_short_names},
    {NULL, "max-size", "SIZE", "keep --chrome within SIZE (128M); 0 for no limit", .read = read_max_size},
    {NULL, "max-slowdown", "RATIO", "aim --suggest-excludes at RATIO times plain (1.1)",
     .read = read_max_slowdown},
    {NULL, "uncounted-calls", NULL, "give --callgrind the calls that have no count too",
     FLAG(write.uncounted_calls)},
    {"Arguments and source code", "arguments", NULL, "show the program's arguments, which may hold secrets",
     FLAG(shows_arguments)},
    {NULL, "source", NULL, "put source code into --html", FLAG(write.with_source)},
    {NULL, "no-source", NULL, "undo an earlier --source", .read = read_no_source},
    {NULL, "source-path", "FOLDERS", "look for the sources in FOLDERS first", .read = read_source_path},
    {NULL, "source-map", "OLD=NEW", "the sources that were in OLD are now in NEW", .read = read_source_map},
    {"Time", "times-from", "INPUT", "take times from another run, such as one without hooks",
     .read = read_times_input},
    {NULL, "raw-times", NULL, "keep the profiler's own cost in the times", FLAG(view.raw_times)},
    {"Selection", "thread", "GLOB", "only threads with this name or id, or 'main'", .read = read_thread,
     .changes_paths = true},
    {NULL, "by-thread", NULL, "keep threads apart", FLAG(threads.keep_apart)},
    {NULL, "by-process", NULL, "keep processes apart; compare them in the table", FLAG(write.by_process)},
    {NULL, "label", "KEY=VALUE", "only what was done under this label", .read = read_label,
     .changes_paths = true},
    {NULL, "by-label", "KEY", "keep the values of a label apart", .read = read_heading_key},
    {NULL, "since", "SNAPSHOT", "only what came after this snapshot of the run", .read = read_since,
     .changes_paths = true},
    {NULL, "event", "NAME", "which event of an imported profile to read", .read = read_event},
    {NULL, "heap", "NAME", "memory in a heap that the program declared", .read = read_heap,
     .changes_paths = true},
    {NULL, "focus", "REGEX", "only matching functions and what they call", .read = read_focus,
     .changes_paths = true},
    {NULL, "hide", "REGEX", "charge matching functions' time to their callers", .read = read_hide,
     .changes_paths = true},
    {"Shape", "invert", NULL, "start from where time is spent, and go to callers", FLAG(view.inverted)},
    {NULL, "collapse-recursion", NULL, "fold recursive calls onto the outermost one",
     FLAG(collapse_recursion), .changes_paths = true},
    {NULL, "max-depth", "N", "cut paths after N frames", .read = read_max_depth, .changes_paths = true},
    {NULL, "lines", NULL, "split self time by source line", FLAG(lines)},
    {"Diff", "vs", NULL, "end the runs of BEFORE, and start those of AFTER", .read = read_vs},
    {NULL, "fail-on", "GATE", "exit 1 on a rise: calls=5%, time:FUNCTION=10%", .read = read_gate},
    {NULL, "normalize", "HOW", "compare absolute values (the default), or each share",
     .read = read_normalisation},
    {NULL, "per-call", "FUNCTION", "divide each run by its calls of FUNCTION", .read = read_per_call},
    {"Other", "help", NULL, "show this help", FLAG(help), .letter = 'h'},
    {NULL, "version", NULL, "show the version", FLAG(version)},
};

static bool apply_setting(struct options *options, const struct setting *setting, const char *argument,
                          struct error *error)
{
    if (setting->changes_paths) {
        struct arena *arena = &options->arena;
        const char *spelled =
            arena_print(arena, "--%s%s%s", setting->name, argument ? " " : "", argument ? argument : "");
        options->view.selection = arena_join(arena, options->view.selection, " ", spelled);
    }
    if (setting->read)
        return setting->read(options, argument, error);
    *(bool *)((char *)options + setting->flag_at) = true;
    return true;
}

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

/* These options then only choose how the page opens. */
static void leave_shape_to_writer(struct options *options)
{
    options->write.inverted = options->view.inverted;
    options->write.lines = options->lines;
    options->write.group = options->threads.keep_apart ? "thread" : NULL;
    if (options->write.by_process)
        options->write.group = "process";
    if (options->threads.heading_key_count)
        options->write.group = arena_print(&options->arena, "label:%s", options->threads.heading_keys[0]);
    options->view.inverted = false;
    options->threads.keep_each = true;
}

/* Lists the settings and the writers for getopt_long. */
static struct option *list_options(struct arena *arena, const char **letters)
{
    struct option *list = arena_allocate(arena, COUNT_OF(settings) + writer_count + 1, sizeof(*list));
    struct option *next = list;
    *letters = "-:"; /* inputs come in their order, since a diff's sides go by it */
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const struct setting *setting = &settings[i];
        *next++ =
            (struct option){setting->name, setting->argument != NULL, NULL, FIRST_SETTING_CODE + (int)i};
        if (setting->letter)
            *letters = arena_print(arena, "%s%c%s", *letters, setting->letter, setting->argument ? ":" : "");
    }
    for (size_t i = 0; i < writer_count; i++) {
        int argument = writers[i].argument_is_optional ? optional_argument : writers[i].argument != NULL;
        *next++ = (struct option){writers[i].name, argument, NULL, FIRST_WRITER_CODE + (int)i};
    }
    return list;
}

/* Explains what getopt_long refused, offering the options that start like the word. */
static bool refuse_option(struct options *options, const struct option *list, const char *word,
                          struct error *error)
{
    if (optopt >= FIRST_SETTING_CODE)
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
    struct arena arena = {0};
    struct sources traces = {0};
    struct error none = {0};
    bool found = is_folder(path) ? sources_add(&traces, &arena, path, &none) : file_is_trace(path);
    free(traces.items);
    error_deinit(&none);
    arena_deinit(&arena);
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

static bool apply_code(struct options *options, int code, char **argv, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (code == FIRST_SETTING_CODE + (int)i || code == settings[i].letter)
            return apply_setting(options, &settings[i], settings[i].argument ? optarg : NULL, error);
    const struct writer *writer = &writers[code - FIRST_WRITER_CODE];
    return writer->argument_is_optional && !optarg ? take_optional_argument(options, writer, argv, error)
                                                   : choose_writer(options, writer, optarg, error);
}

bool options_parse(struct options *options, int argc, char **argv, struct error *error)
{
    *options = (struct options){.max_depth = UINT32_MAX};
    options->inputs.paths = arena_allocate(&options->arena, (size_t)argc + 1, sizeof(char *));
    options->times_inputs.paths = arena_allocate(&options->arena, (size_t)argc, sizeof(char *));
    options->threads.globs = arena_allocate(&options->arena, (size_t)argc, sizeof(*options->threads.globs));
    options->threads.labels = arena_allocate(&options->arena, (size_t)argc, sizeof(struct label));
    options->threads.heading_keys = arena_allocate(&options->arena, (size_t)argc, sizeof(char *));
    options->write.source_places.moves =
        arena_allocate(&options->arena, (size_t)argc, sizeof(struct source_move));

    options->diff.is_wanted = argc > 1 && strcmp(argv[1], "diff") == 0;
    argc -= options->diff.is_wanted;
    argv += options->diff.is_wanted;

    const char *letters;
    const struct option *list = list_options(&options->arena, &letters);
    for (int code; (code = getopt_long(argc, argv, letters, list, NULL)) != -1;) {
        if (code == ':')
            return fail(error, SEE_HELP, "%s needs a value", argv[optind - 1]);
        if (code == '?')
            return refuse_option(options, list, argv[optind - 1], error);
        if (code == INPUT_CODE)
            add_input(&options->inputs, optarg);
        else if (!apply_code(options, code, argv, error))
            return false;
    }

    while (optind < argc)
        add_input(&options->inputs, argv[optind++]);
    if (options->inputs.count == 0 && !options->diff.is_wanted)
        add_input(&options->inputs, "trace.bin");
    if (options->since && options->inputs.count + options->times_inputs.count > 1)
        return fail(error, "A snapshot is of one process: name only that one's trace.",
                    "--since cannot be combined with %s",
                    options->inputs.count > 1 ? "several inputs" : "--times-from");
    if (options->write.by_process && options->times_inputs.count)
        return fail(error, "Times from another run cannot be given to single processes. Choose one of them.",
                    "--by-process and --times-from cannot be combined");
    if (!options->write.source_places.folders)
        options->write.source_places.folders = getenv("IFLAME_SOURCE_PATH");
    if (!options->writer)
        choose_writer_by_extension(options);
    options->threads.keep_processes_apart =
        options->write.by_process && (options->writer->shows_paths || options->writer->labels_paths);
    if (options->diff.is_wanted)
        return finish_diff_options(options, error);
    if (options->writer->is_interactive)
        leave_shape_to_writer(options);
    return true;
}

void options_deinit(struct options *options)
{
    patterns_deinit(&options->focus);
    patterns_deinit(&options->hide);
    gates_deinit(&options->diff.gates);
    arena_deinit(&options->arena);
}

static void print_option(FILE *out, char letter, const char *name, const char *argument, const char *help)
{
    int width = letter ? fprintf(out, "  -%c, ", letter) : fprintf(out, "  ");
    width += fprintf(out, "--%s %s", name, argument ? argument : "");
    fprintf(out, "%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", help);
}

void options_print_help(FILE *out)
{
    fputs("Usage: iflame-report [OPTION...] [INPUT...]\n"
          "  or:  iflame-report diff [OPTION...] BEFORE AFTER\n"
          "  or:  iflame-report diff [OPTION...] BEFORE... --vs AFTER...\n"
          "Reports on traces of programs built with iflame-cc or iflame-c++.\n"
          "The input is trace.bin by default. Several inputs, or a folder of them, are merged.\n"
          "It also reads folded stacks, 'perf script' text, pprof, HPROF text and Honest Profiler logs.\n"
          "\nFormat:\n",
          out);
    for (size_t i = 0; i < writer_count; i++)
        print_option(out, 0, writers[i].name, writers[i].argument, writers[i].help);
    for (const struct setting *setting = settings; setting < settings + COUNT_OF(settings); setting++) {
        if (setting->heading)
            fprintf(out, "\n%s:\n", setting->heading);
        print_option(out, setting->letter, setting->name, setting->argument, setting->help);
    }
    fputs(
        "\nThe exit status is 0 on success, 1 if a gate fails and 2 after an error.\nSee iflame-report(1).\n",
        out);
}
