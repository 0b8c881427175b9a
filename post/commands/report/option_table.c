#include "post/commands/report/option_table.h"

#include "post/read/folder.h"
#include "post/support/durations.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/view/fields.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool refuse(struct parser *parser, const char *remedy)
{
    return fail(parser->error, remedy, "--%s cannot be '%s'", parser->name, parser->value);
}

static bool read_number(struct parser *parser, uint32_t least, uint32_t *number)
{
    char *end;
    errno = 0;
    unsigned long long value = strtoull(parser->value, &end, 10);
    if (!isdigit((unsigned char)*parser->value) || *end || value < least)
        return refuse(parser,
                      least ? "Give a whole number, 1 or more." : "Give a whole number, or 0 for no limit.");
    *number = errno || value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
    return true;
}

/* Splits an argument of the form KEY=VALUE. Returns false if it has no key. */
static bool split_pair(struct parser *parser, struct label *pair)
{
    int length = (int)strcspn(parser->value, "=");
    *pair = (struct label){arena_print(&parser->options->arena, "%.*s", length, parser->value),
                           parser->value + length + 1};
    return length > 0 && parser->value[length];
}

static bool read_output(struct parser *parser)
{
    if (parser->options->output)
        return fail(parser->error, "Run iflame-report once for each output.",
                    "two outputs were named: '%s' and '%s'", parser->options->output, parser->value);
    parser->options->output = parser->value;
    return *parser->value ||
           fail(parser->error, "Name a file, or - for standard output.", "the output's name is empty");
}

void append_input(struct paths *paths, const char *word)
{
    paths->items[paths->count++] = strcmp(word, "-") == 0 ? "/dev/stdin" : word;
}

/* The side of a diff that --times-from, --since or a range belongs to, if it comes now. */
static enum side current_side(const struct parser *parser)
{
    return parser->has_vs || parser->options->inputs.paths.count > 1 ? AFTER : BEFORE;
}

static bool read_times_from(struct parser *parser)
{
    append_input(&parser->options->inputs.times_from, parser->value);
    parser->options->sides[BEFORE].times_from.count += current_side(parser) == BEFORE;
    return true;
}

static bool read_since(struct parser *parser)
{
    struct options *options = parser->options;
    struct inputs *inputs = options->is_diff ? &options->sides[current_side(parser)] : &options->inputs;
    if (inputs->since)
        return fail(parser->error, "For the time between two, name the later one as the input.",
                    "--since names two snapshots: '%s' and '%s'", inputs->since, parser->value);
    inputs->since = parser->value;
    return true;
}

static bool read_range_end(struct parser *parser)
{
    struct options *options = parser->options;
    struct range *range =
        &(options->is_diff ? &options->sides[current_side(parser)] : &options->inputs)->range;
    bool is_from = strcmp(parser->name, "from") == 0;
    const char **text = is_from ? &range->from : &range->to;
    if (*text)
        return fail(parser->error, "A report has one range. In a diff, write each side's after its inputs.",
                    "--%s is given twice: '%s' and '%s'", parser->name, *text, parser->value);
    *text = parser->value;
    bool is_plain = !(*text)[strspn(*text, "0123456789.")];
    int64_t ns;
    if (!parse_duration(is_plain ? arena_print(&options->arena, "%ss", *text) : *text, &ns))
        return refuse(parser, "Give a time since the program's start, such as 5, 5.5s, 200ms, 1m30s or 1h.");
    *(is_from ? &range->from_ns : &range->to_ns) = (uint64_t)ns;
    return true;
}

const char *list_weights(struct arena *arena)
{
    const char *choices = NULL;
    for (size_t i = 0; i < WEIGHT_COUNT; i++)
        choices = arena_join(arena, choices, ", ", weights[i].name);
    return choices;
}

const char *list_sort_keys(struct arena *arena)
{
    const char *choices = NULL;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (fields[i].sort_key)
            choices = arena_join(arena, choices, ", ", fields[i].sort_key);
    return choices;
}

static bool read_weight(struct parser *parser)
{
    for (size_t i = 0; i < WEIGHT_COUNT; i++) {
        parser->options->view.weight = &weights[i];
        if (strcmp(weights[i].name, parser->value) == 0)
            return true;
    }
    struct arena *arena = &parser->options->arena;
    return refuse(parser, arena_print(arena, "Choose one of: %s.", list_weights(arena)));
}

static bool read_sort(struct parser *parser)
{
    parser->options->write.sort = parser->value;
    struct arena *arena = &parser->options->arena;
    return field_for_sorting(parser->value, NULL) != FIELD_COUNT ||
           refuse(parser, arena_print(arena, "Choose one of: %s.", list_sort_keys(arena)));
}

static bool read_limit(struct parser *parser)
{
    uint32_t limit = 0;
    bool is_number = read_number(parser, 0, &limit);
    parser->options->write.row_limit = limit;
    return is_number;
}

static bool read_max_depth(struct parser *parser)
{
    return read_number(parser, 1, &parser->options->max_depth);
}

static bool read_max_size(struct parser *parser)
{
    static const char suffixes[] = "KMG";
    char *end;
    uint64_t size = strtoull(parser->value, &end, 10);
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    if (!isdigit((unsigned char)*parser->value) || end[suffix != NULL])
        return refuse(parser, "Give a size such as 500K, 64M or 1G, or 0 for no limit.");
    uint64_t unit = suffix ? UINT64_C(1) << 10 * (suffix - suffixes + 1) : 1;
    parser->options->write.size_limit = size ? saturating_multiply(size, unit) : UINT64_MAX;
    return true;
}

static bool read_max_slowdown(struct parser *parser)
{
    char *end;
    double ratio = parser->options->write.max_slowdown = strtod(parser->value, &end);
    return (isdigit((unsigned char)*parser->value) && !*end && ratio > 1 && isfinite(ratio)) ||
           refuse(parser, "Give a multiple of the plain build's time, above 1: 1.1 allows 10% more.");
}

static bool read_thread(struct parser *parser)
{
    struct thread_choice *threads = &parser->options->threads;
    threads->globs[threads->glob_count++] = parser->value;
    return true;
}

static bool read_label(struct parser *parser)
{
    struct thread_choice *threads = &parser->options->threads;
    return split_pair(parser, &threads->labels[threads->label_count++]) ||
           refuse(parser, "Write KEY=VALUE, or use --by-label KEY to see every value.");
}

static bool read_heading_key(struct parser *parser)
{
    struct thread_choice *threads = &parser->options->threads;
    threads->heading_keys[threads->heading_key_count++] = parser->value;
    return true;
}

static bool read_focus(struct parser *parser)
{
    return patterns_add(&parser->options->focus, parser->value, "--focus", parser->error);
}

static bool read_hide(struct parser *parser)
{
    return patterns_add(&parser->options->hide, parser->value, "--hide", parser->error);
}

static bool read_folder(struct parser *parser)
{
    struct folders *folders = &parser->options->folders;
    folders->items[folders->count++] = parser->value;
    return true;
}

static bool choose_names(struct parser *parser, enum name_style style)
{
    struct view_settings *view = &parser->options->view;
    if (view->name_style != NAMES_PLAIN && view->name_style != style)
        return fail(parser->error, "Choose one of them.",
                    "--full-names and --short-names cannot be combined");
    view->name_style = style;
    return true;
}

static bool read_full_names(struct parser *parser)
{
    return choose_names(parser, NAMES_FULL);
}

static bool read_short_names(struct parser *parser)
{
    return choose_names(parser, NAMES_SHORT);
}

static bool read_no_source(struct parser *parser)
{
    parser->options->given &= ~(unsigned)OPTION_SOURCE;
    return true;
}

static bool read_source_path(struct parser *parser)
{
    struct arena *arena = &parser->options->arena;
    struct source_places *places = &parser->options->write.source_places;
    const char *rest = parser->value;
    for (const char *folder; (folder = next_folder(arena, &rest));)
        if (!is_folder(folder))
            return fail(parser->error, "Name the folders that hold the sources, separated by colons.",
                        "--source-path: '%s' is not a folder", folder);
    places->folders = arena_join(arena, places->folders, ":", parser->value);
    return true;
}

static bool read_source_map(struct parser *parser)
{
    static const char remedy[] = "Write OLD=NEW: the sources' folder in the build, and their folder now.";
    struct label pair;
    if (!split_pair(parser, &pair))
        return refuse(parser, remedy);
    struct source_places *places = &parser->options->write.source_places;
    places->moves[places->move_count++] = (struct source_move){pair.key, pair.value};
    return is_folder(pair.value) ||
           fail(parser->error, remedy, "--source-map: '%s' is not a folder", pair.value);
}

static bool require_diff(struct parser *parser)
{
    return parser->options->is_diff ||
           fail(parser->error, DIFF_FORMS, "--%s is only for a diff", parser->name);
}

static bool read_vs(struct parser *parser)
{
    struct options *options = parser->options;
    if (parser->has_vs)
        return fail(parser->error, DIFF_FORMS, "--vs is given twice");
    parser->has_vs = true;
    options->sides[BEFORE].paths = options->inputs.paths;
    options->sides[BEFORE].times_from = options->inputs.times_from;
    if (options->sides[AFTER].since)
        return fail(parser->error, "A snapshot is of one process: name only that one's trace on its side.",
                    "--since cannot be combined with several inputs");
    return require_diff(parser);
}

static bool read_gate(struct parser *parser)
{
    return require_diff(parser) && gates_add(&parser->options->gates, parser->value, parser->error);
}

static bool normalise(struct parser *parser, enum normalisation normalisation)
{
    if (parser->options->normalisation != NORMALISE_ABSOLUTE)
        return fail(parser->error, "Give one of --normalize and --per-call, once.",
                    "two normalisations were named");
    parser->options->normalisation = normalisation;
    return normalisation == NORMALISE_PER_CALL || require_diff(parser);
}

static bool read_normalisation(struct parser *parser)
{
    bool is_share = strcmp(parser->value, "share") == 0;
    if (!is_share && strcmp(parser->value, "absolute") != 0)
        return refuse(parser, "Choose absolute or share, or use --per-call FUNCTION.");
    return normalise(parser, is_share ? NORMALISE_SHARE : NORMALISE_ABSOLUTE);
}

static bool read_per_call(struct parser *parser)
{
    return normalise(parser, NORMALISE_PER_CALL);
}

#define FLAG(member) .flag_at = offsetof(struct options, member)
#define TEXT(member) .text_at = offsetof(struct options, member)

const struct option_row option_table[] = {
    {"Output", "output", "FILE", "write to FILE, whose extension can choose the format", .read = read_output,
     .letter = 'o'},
    {NULL, "weight", "WEIGHT", "what shares and widths stand for; time by default", .read = read_weight},
    {NULL, "library-calls", NULL, "add library calls to --weight calls, totals and gates",
     .gives = OPTION_LIBRARY_CALLS},
    {NULL, "sort", "COLUMN", "order the functions by this column", .read = read_sort, .gives = OPTION_SORT},
    {NULL, "limit", "N", "show N rows; 0 for all, even those at 0%", .read = read_limit,
     .gives = OPTION_LIMIT, .letter = 'n'},
    {NULL, "per-call", "FUNCTION", "divide the figures by the calls of FUNCTION", .read = read_per_call,
     TEXT(per_call), .gives = OPTION_PER_CALL,
     .if_empty = "Name a function, such as the one that serves a request."},
    {NULL, "full-names", NULL, "show whole names, with parameters", .read = read_full_names},
    {NULL, "short-names", NULL, "abbreviate template arguments and Java packages", .read = read_short_names},
    {NULL, "max-size", "SIZE", "keep --chrome within SIZE (128M); 0 for no limit", .read = read_max_size,
     .gives = OPTION_MAX_SIZE},
    {NULL, "max-slowdown", "RATIO", "aim --suggest-excludes at RATIO times plain (1.1)",
     .read = read_max_slowdown, .gives = OPTION_MAX_SLOWDOWN},
    {NULL, "uncounted-calls", NULL, "give --callgrind the calls that have no count too",
     .gives = OPTION_UNCOUNTED_CALLS},
    {"Arguments and source code", "arguments", NULL, "show the program's arguments, which may hold secrets",
     .gives = OPTION_ARGUMENTS, .if_ignored = ", which has no place for them"},
    {NULL, "source", NULL, "put source code into --html", .gives = OPTION_SOURCE},
    {NULL, "no-source", NULL, "undo an earlier --source", .read = read_no_source},
    {NULL, "source-path", "FOLDERS", "look for the sources in FOLDERS first", .read = read_source_path,
     FLAG(names_sources), .if_empty = "Name the folder that holds the sources."},
    {NULL, "source-map", "OLD=NEW", "the sources that were in OLD are now in NEW", .read = read_source_map,
     FLAG(names_sources)},
    {"Time", "times-from", "INPUT", "take times from another run, such as one without hooks",
     .read = read_times_from, .if_empty = "Name the trace of a build with --iflame-no-hooks."},
    {NULL, "raw-times", NULL, "keep the profiler's own cost in the times", FLAG(view.raw_times)},
    {"Selection", "thread", "GLOB", "only threads with this name or id, or 'main'", .read = read_thread,
     .if_empty = "Give a thread's name, a glob or a thread id.", .changes_paths = true},
    {NULL, "by-thread", NULL, "keep threads apart; compare them in each OpenMP region",
     FLAG(threads.keep_apart)},
    {NULL, "under-creator", NULL, "put each thread below the path that created it",
     FLAG(threads.under_creators)},
    {NULL, "by-process", NULL, "keep processes apart; compare them in the table", .gives = OPTION_BY_PROCESS},
    {NULL, "label", "KEY=VALUE", "only what was done under this label", .read = read_label,
     .changes_paths = true},
    {NULL, "by-label", "KEY", "keep the values of a label apart", .read = read_heading_key,
     .if_empty = "Give a label's key, which --info lists."},
    {NULL, "from", "TIME", "only from this time on, such as 5, 200ms or 1m30s", .read = read_range_end,
     .changes_paths = true},
    {NULL, "to", "TIME", "only up to this time since the start", .read = read_range_end,
     .changes_paths = true},
    {NULL, "since", "SNAPSHOT", "only what came after this snapshot of the run", .read = read_since,
     .if_empty = "Name a snapshot of the same run.", .changes_paths = true},
    {NULL, "event", "NAME", "which event of an imported profile to read", TEXT(event),
     .if_empty = "Name an event of the profile, such as cycles."},
    {NULL, "heap", "NAME", "memory in a heap that the program declared", TEXT(view.heap),
     .if_empty = "--info lists the heaps.", .changes_paths = true},
    {NULL, "focus", "REGEX", "only matching functions and what they call", .read = read_focus,
     .changes_paths = true},
    {NULL, "hide", "REGEX", "charge matching functions' time to their callers", .read = read_hide,
     .changes_paths = true},
    {NULL, "in-folder", "FOLDER", "only functions whose source is in FOLDER", .read = read_folder,
     .if_empty = "Name a folder of the program's sources, such as src/net.", .changes_paths = true},
    {"Shape", "invert", NULL, "start from where time is spent, and go to callers", .gives = OPTION_INVERT,
     .if_ignored = ", which shows no paths"},
    {NULL, "collapse-recursion", NULL, "fold recursive calls onto the outermost one",
     FLAG(collapse_recursion), .changes_paths = true},
    {NULL, "max-depth", "N", "cut paths after N frames", .read = read_max_depth, .changes_paths = true},
    {NULL, "lines", NULL, "split self time by source line", FLAG(lines)},
    {NULL, "call-sites", NULL, "keep calls from different lines apart", .gives = OPTION_CALL_SITES},
    {"Diff", "vs", NULL, "end the runs of BEFORE, and start those of AFTER", .read = read_vs},
    {NULL, "fail-on", "GATE", "exit 1 on a rise: calls=5%, time:FUNCTION=10%,+5ms", .read = read_gate},
    {NULL, "normalize", "HOW", "compare absolute values (the default), or each share",
     .read = read_normalisation},
    {"Other", "help", NULL, "show this help", FLAG(help), .letter = 'h'},
    {NULL, "version", NULL, "show the version", FLAG(version)},
};

const size_t option_count = COUNT_OF(option_table);

bool apply_option(struct parser *parser, const struct option_row *row, const char *value)
{
    struct options *options = parser->options;
    if (row->changes_paths) {
        const char *spelled =
            arena_print(&options->arena, "--%s%s%s", row->name, value ? " " : "", or_empty(value));
        options->view.selection = arena_join(&options->arena, options->view.selection, " ", spelled);
    }
    if (row->flag_at)
        *(bool *)((char *)options + row->flag_at) = true;
    if (row->text_at)
        *(const char **)(void *)((char *)options + row->text_at) = value;
    options->given |= row->gives;
    parser->name = row->name;
    parser->value = value;
    if (row->read && !row->read(parser))
        return false;
    return !row->if_empty || (value && *value) ||
           fail(parser->error, row->if_empty, "--%s cannot be empty", row->name);
}

static void note_ignored(struct profile *profile, const struct options *options, unsigned option)
{
    /* These are the options that some format takes, and its diff does not. */
    bool blames_diff = options->is_diff && option & (OPTION_BY_PROCESS | OPTION_SORT | OPTION_SOURCE);
    for (const struct option_row *row = option_table; row < option_table + option_count; row++)
        if (row->gives == option)
            profile_notice(profile, NOTICE_HINT, "--%s has no effect on %s--%s%s", row->name,
                           blames_diff ? "a diff's " : "", options->writer->name, or_empty(row->if_ignored));
}

void note_ignored_options(struct profile *profile, const struct options *options)
{
    if (options->unknown_extension)
        profile_notice(profile, NOTICE_HINT, "%s: no format goes by this extension, so it gets --%s",
                       options->output, options->writer->name);
    for (unsigned option = 1; option <= LAST_FORMAT_OPTION; option <<= 1) {
        if (option & options->given & ~options->takes)
            note_ignored(profile, options, option);
        if (option == OPTION_SOURCE && options->names_sources && !options->write.with_source)
            profile_notice(profile, NOTICE_HINT,
                           "--source-path and --source-map have no effect without --source");
    }
}
