/* The text of Java's HPROF agent: numbered traces, and tables that give them samples or times. */
#include "post/read/import/text.h"
#include "post/support/numbers.h"
#include "post/support/text.h"

#include <stdlib.h>

#define FIRST_LINE "JAVA PROFILE 1.0"

enum { NS_PER_MS = 1000 * 1000, PERCENT_PLACES = 2, WHOLE_SHARE = 100 * 100 };

enum section { IN_LEGEND, BETWEEN_RECORDS, IN_TRACE, IN_TABLE, IN_OTHER_RECORD };
enum table { NO_TABLE, SAMPLES_TABLE, TIMES_TABLE };

static const char *const event_names[] = {[SAMPLES_TABLE] = "samples", [TIMES_TABLE] = "time"};

struct java_trace {
    uint64_t thread; /* or 0 */
    size_t start;    /* in the frames, leaf first */
    uint32_t depth;
    uint32_t line; /* the leaf's */
};

struct hprof {
    struct importer *importer;
    enum section section;
    struct java_trace *traces;
    size_t trace_count, trace_capacity;
    struct map traces_by_id;
    uint32_t *frames;
    size_t frame_count, frame_capacity;
    struct pointer_map thread_names; /* by their ids */

    enum table table;
    uint64_t total;      /* of the open table: samples, or nanoseconds */
    uint64_t listed;     /* the part of that which its rows had so far */
    uint64_t last_share; /* their last running sum, in parts of WHOLE_SHARE */
    uint64_t all, unlisted;
    const char *other_record; /* the name of the first */
};

/* The legend at the top is many lines of prose, so this one line decides. */
bool is_hprof_text(const struct preview *preview)
{
    for (size_t i = 0; i < preview->count; i++)
        if (starts_with(skip_blanks(preview->lines[i].text), FIRST_LINE))
            return true;
    return false;
}

/* THREAD START (obj=50000198, id = 200001, name="main", group="main") */
static void name_thread(struct hprof *hprof, char *text)
{
    char *at = strstr(text, "id = ");
    uint64_t id;
    if (!at || !skip_word(&at, "id = ") || !take_number(&at, &id) || !skip_word(&at, ", name=\""))
        return;
    char *end = strstr(at, "\", group=");
    if (end && !pointer_map_find(&hprof->thread_names, id))
        *pointer_map_slot(&hprof->thread_names, id) =
            (void *)arena_print(&hprof->importer->profile->arena, "%.*s", (int)(end - at), at);
}

/* TRACE 300160: (thread=200004) */
static bool begin_trace(struct hprof *hprof, char *text)
{
    uint64_t id;
    struct java_trace trace = {.start = hprof->frame_count};
    if (!skip_word(&text, "TRACE ") || !take_number(&text, &id) || !skip_word(&text, ":"))
        return false;
    text = skip_blanks(text);
    if (skip_word(&text, "(thread="))
        take_number(&text, &trace.thread);
    map_intern(&hprof->traces_by_id, id, (uint32_t)hprof->trace_count);
    APPEND_TO(hprof->traces, hprof->trace_count, hprof->trace_capacity, trace);
    return true;
}

/* java.net.ServerSocket.accept(ServerSocket.java:513) */
static bool add_frame(struct hprof *hprof, char *name)
{
    char *file = strchr(name, '(');
    char *end = name + strlen(name) - 1;
    if (!file || file == name || *end != ')')
        return strcmp(name, "<empty>") == 0;
    *file++ = *end = '\0';
    uint64_t line = 0;
    char *colon = strrchr(file, ':');
    if (colon) {
        *colon++ = '\0';
        line = take_number(&colon, &line) && line <= UINT32_MAX ? line : 0;
    }
    struct java_trace *trace = &hprof->traces[hprof->trace_count - 1];
    if (trace->depth++ == 0)
        trace->line = (uint32_t)line;
    struct frame function = {.name = name, .file = colon && *file != '<' ? file : NULL};
    APPEND_TO(
        hprof->frames, hprof->frame_count, hprof->frame_capacity,
        importer_function_at(hprof->importer, importer_function(hprof->importer, &function), (uint32_t)line));
    return true;
}

static void add_cost(const struct hprof *hprof, struct measures *measures, uint64_t cost)
{
    if (hprof->table == TIMES_TABLE)
        measures_record(measures, METRIC_SELF_NS, cost);
    else
        record_samples(measures, cost);
}

/* The agent leaves out the traces below its cutoff. Their cost keeps the shares of the others true. */
static void end_table(struct hprof *hprof)
{
    bool is_whole = hprof->table == TIMES_TABLE && hprof->last_share >= WHOLE_SHARE;
    hprof->section = BETWEEN_RECORDS;
    saturating_add_to(&hprof->all, hprof->total);
    if (is_whole || hprof->listed >= hprof->total)
        return;
    struct tree *tree = &importer_unknown_thread(hprof->importer)->tree;
    uint32_t node = tree_child(tree, ROOT_NODE, importer_unplaced(hprof->importer, "[not listed]"));
    add_cost(hprof, &tree->nodes[node].measures, hprof->total - hprof->listed);
    saturating_add_to(&hprof->unlisted, hprof->total - hprof->listed);
}

/* CPU SAMPLES BEGIN (total = 266) Mon Mar 27 23:52:28 2017
 * The agent starts afresh after each table that it writes, so they add up. */
static bool begin_table(struct hprof *hprof, char *text)
{
    enum table table = skip_word(&text, "CPU SAMPLES ")     ? SAMPLES_TABLE
                       : skip_word(&text, "CPU TIME (ms) ") ? TIMES_TABLE
                                                            : NO_TABLE;
    uint64_t total;
    if (!table || (hprof->table && hprof->table != table) || !skip_word(&text, "BEGIN (total = ") ||
        !take_number(&text, &total))
        return false;
    if (hprof->section == IN_TABLE)
        end_table(hprof);
    hprof->table = table;
    hprof->total = saturating_multiply(total, table == TIMES_TABLE ? NS_PER_MS : 1);
    hprof->listed = hprof->last_share = 0;
    return true;
}

static bool take_column(char **text, uint64_t *number)
{
    *text = skip_blanks(*text);
    return take_number(text, number);
}

/* The decimal mark is that of the program's locale. */
static bool take_share(char **text, uint64_t *share)
{
    uint64_t whole, hundredths;
    if (!take_column(text, &whole) || whole > WHOLE_SHARE || !(skip_word(text, ".") || skip_word(text, ",")))
        return false;
    const char *start = *text;
    if (!take_number(text, &hundredths) || *text - start != PERCENT_PLACES)
        return false;
    *share = whole * power_of_ten(PERCENT_PLACES) + hundredths;
    return skip_word(text, "%");
}

struct row {
    uint64_t share, running_share, count;
    const struct java_trace *trace;
};

/* rank   self  accum   count trace method */
static bool parse_row(const struct hprof *hprof, char *text, struct row *row)
{
    uint64_t rank, id;
    if (!take_column(&text, &rank) || !take_share(&text, &row->share) ||
        !take_share(&text, &row->running_share) || !take_column(&text, &row->count) ||
        !take_column(&text, &id))
        return false;
    uint32_t index = map_find(&hprof->traces_by_id, id);
    row->trace = index == MAP_ABSENT ? NULL : &hprof->traces[index];
    return row->trace;
}

static struct thread *find_thread(struct hprof *hprof, uint64_t id)
{
    if (!id)
        return importer_unknown_thread(hprof->importer);
    struct thread *thread = importer_thread(hprof->importer, id, id);
    thread->name = pointer_map_find(&hprof->thread_names, id);
    return thread;
}

static bool add_row(struct hprof *hprof, const struct row *row, struct error *error)
{
    const struct java_trace *trace = row->trace;
    struct tree *tree = &find_thread(hprof, trace->thread)->tree;
    uint32_t node = ROOT_NODE;
    const uint32_t *frames = trace->depth ? &hprof->frames[trace->start] : NULL;
    if (!importer_add_stack(hprof->importer, tree, &node, frames, trace->depth, error))
        return false;

    uint64_t cost = row->count;
    if (hprof->table == TIMES_TABLE) {
        measures_record(&tree->nodes[node].measures, METRIC_CALLS, row->count);
        /* Thousands of rows can say 0.00%, and only the running sum shows what they take together. */
        uint64_t share = row->share ? row->share : row->running_share > hprof->last_share;
        cost = saturating_multiply(hprof->total / WHOLE_SHARE, share);
    }
    node = importer_line_node(hprof->importer, tree, node, trace->line);
    add_cost(hprof, &tree->nodes[node].measures, cost);
    saturating_add_to(&hprof->listed, cost);
    hprof->last_share = row->running_share;
    return true;
}

/* "SITES BEGIN (ordered by live bytes)", or the like for a dump of the heap or of monitors. */
static bool begin_other_record(struct hprof *hprof, const char *text)
{
    const char *begin = strstr(text, " BEGIN");
    if (!begin || starts_with(text, "CPU ") || text + strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ ") < begin)
        return false;
    if (!hprof->other_record)
        hprof->other_record =
            arena_print(&hprof->importer->profile->arena, "%.*s", (int)(begin - text), text);
    return true;
}

/* Files that were joined number their traces alike. */
static void begin_file(struct hprof *hprof)
{
    if (hprof->section == IN_TABLE)
        end_table(hprof);
    map_deinit(&hprof->traces_by_id);
    hprof->section = IN_LEGEND;
}

static bool is_end_of_record(struct span line)
{
    return take_ending(&line, " END") && line.length;
}

/* Returns false for a bad line. */
static bool read_outside_table(struct hprof *hprof, struct span line)
{
    char *text = skip_blanks(line.text);
    if (begin_trace(hprof, text)) {
        hprof->section = IN_TRACE;
    } else if (hprof->section == IN_OTHER_RECORD) {
        hprof->section = is_end_of_record(line) ? BETWEEN_RECORDS : IN_OTHER_RECORD;
    } else if (starts_with(text, "THREAD START (") || starts_with(text, "THREAD END (")) {
        hprof->section = BETWEEN_RECORDS;
        name_thread(hprof, text);
    } else if (hprof->section == IN_LEGEND) {
        return true;
    } else if (begin_other_record(hprof, text)) {
        hprof->section = IN_OTHER_RECORD;
    } else if (hprof->section != IN_TRACE || starts_with(text, "TRACE") || starts_with(text, "CPU ")) {
        /* The lines after a bad heading must not lengthen the trace before it. */
        hprof->section = BETWEEN_RECORDS;
        return false;
    } else {
        return add_frame(hprof, text);
    }
    return true;
}

static bool read_line(struct hprof *hprof, struct lines *lines, struct span line, struct error *error)
{
    char *text = skip_blanks(line.text);
    struct row row;
    if (comment_of(line))
        return true;
    if (starts_with(text, FIRST_LINE)) {
        begin_file(hprof);
    } else if (begin_table(hprof, text)) {
        hprof->section = IN_TABLE;
    } else if (hprof->section != IN_TABLE) {
        if (!read_outside_table(hprof, line))
            lines_reject(lines, line);
    } else if (parse_row(hprof, text, &row)) {
        return add_row(hprof, &row, error);
    } else if (starts_with(text, "CPU ") && is_end_of_record(line)) {
        end_table(hprof);
    } else if (!starts_with(text, "rank")) {
        lines_reject(lines, line);
    }
    return true;
}

static bool finish(struct hprof *hprof, struct error *error)
{
    struct importer *importer = hprof->importer;
    const char *path = importer->run->input, *event = importer->options->event;
    if (!hprof->table)
        return fail(error, "Run Java with -agentlib:hprof=cpu=samples or cpu=times, and let it exit.",
                    "%s: this HPROF file has no table of CPU samples or times", path);
    if (event && strcmp(event, event_names[hprof->table]) != 0)
        return importer_refuse_event(importer, event_names[hprof->table], error);
    if (hprof->section == IN_TABLE) {
        profile_notice(importer->profile, NOTICE_WARNING, "%s: the file ends within a table", path);
        end_table(hprof);
    }
    if (hprof->other_record)
        profile_notice(importer->profile, NOTICE_HINT,
                       "%s: only its CPU tables are read, and not records such as %s", path,
                       hprof->other_record);
    if (hprof->unlisted)
        profile_notice(importer->profile, NOTICE_WARNING,
                       "%s: %s of the %s is on traces that it does not list%s. Record with cutoff=0 for all.",
                       path, format_share(hprof->unlisted, hprof->all).text, event_names[hprof->table],
                       hprof->table == TIMES_TABLE ? ", and their calls are missing from the counts" : "");
    if (hprof->table == TIMES_TABLE) {
        importer_complete(importer, 1U << METRIC_SELF_NS, MARK_SELF_ESTIMATED | MARK_TOTAL_ESTIMATED);
    } else {
        importer->run->unit.name = "samples";
        importer_complete(importer, 1U << METRIC_AMOUNT | 1U << METRIC_SAMPLES, 0);
    }
    return true;
}

static bool read_hprof(struct importer *importer, struct lines *lines, struct error *error)
{
    struct hprof hprof = {.importer = importer};
    bool succeeded = true;
    for (struct span line; succeeded && lines_take(lines, &line);)
        succeeded = read_line(&hprof, lines, line, error);
    succeeded = succeeded && finish(&hprof, error);
    free(hprof.traces);
    free(hprof.frames);
    map_deinit(&hprof.traces_by_id);
    pointer_map_deinit(&hprof.thread_names);
    return succeeded;
}

const struct text_format hprof_format = {
    .name = "Java HPROF text",
    .expected = "a record's heading, a frame, or the row of a known trace",
    .read = read_hprof,
};
