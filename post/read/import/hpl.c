/* Reads the log of Honest Profiler, a sampler for Java. It is a series of binary records: for each sample a
 * "trace" followed by its frames, and in between the names of methods and threads. */
#include "post/read/format.h"

#include "post/read/import/importer.h"
#include "post/support/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

enum record_kind { END_RECORD, TRACE_RECORD, FRAME_RECORD, METHOD_RECORD, THREAD_RECORD };

/* Java's own limit on a name. */
enum { TEXT_LENGTH_MAX = 65535 };

/* Numbers are big-endian. A letter stands for each field: 'n' a 32-bit number, 'i' an id, the texts 'f' file,
 * 'c' class and 'm' name, and what is passed over: '4' or '8' bytes, or a text '_'. */
static const struct layout {
    uint8_t type;
    enum record_kind kind;
    const char *fields;
} layouts[] = {
    {0, END_RECORD, ""},      {1, TRACE_RECORD, "ni"},        {11, TRACE_RECORD, "ni88"},
    {2, FRAME_RECORD, "4i"},  {21, FRAME_RECORD, "4ni"},      {3, METHOD_RECORD, "ifcm"},
    {4, THREAD_RECORD, "im"}, {31, METHOD_RECORD, "ifc_m__"},
};

/* What a trace has instead of frames, by the negative of its number, as the profiler's tools spell it. */
static const char *const agent_errors[] = {
    "No Java Frames",        "No class load", "GC Active",         "Unknown not Java",
    "Not walkable not Java", "Unknown Java",  "Not walkable Java", "Unknown state",
    "Thread exit",           "Deopt",         "Safepoint",
};

struct record {
    enum record_kind kind;
    int32_t number; /* a trace's frame count, or a frame's line */
    uint64_t id;    /* of a thread or a method */
    struct cursor file, class, name;
};

enum outcome { WHOLE, CUT_SHORT, DAMAGED };

struct hpl {
    struct importer *importer;
    uint32_t *stack;
    size_t stack_capacity;
    uint64_t unknown_count; /* of methods */
};

static bool take_integer(struct cursor *cursor, size_t size, uint64_t *value)
{
    struct cursor bytes;
    *value = 0;
    if (!cursor_take(cursor, size, &bytes))
        return false;
    for (size_t i = 0; i < size; i++)
        *value = *value << 8 | bytes.at[i];
    return true;
}

static enum outcome take_field(struct cursor *cursor, char field, struct record *record)
{
    uint64_t value;
    if (!take_integer(cursor, field == 'i' || field == '8' ? sizeof(uint64_t) : sizeof(uint32_t), &value))
        return CUT_SHORT;
    if (field == 'n')
        record->number = (int32_t)(uint32_t)value;
    if (field == 'i')
        record->id = value;
    if (strchr("ni48", field))
        return WHOLE;
    struct cursor ignored;
    struct cursor *text = field == 'f'   ? &record->file
                          : field == 'c' ? &record->class
                          : field == 'm' ? &record->name
                                         : &ignored;
    return value > TEXT_LENGTH_MAX ? DAMAGED : cursor_take(cursor, value, text) ? WHOLE : CUT_SHORT;
}

/* Moves on only past a whole record. */
static enum outcome take_record(struct cursor *cursor, struct record *record)
{
    struct cursor rest = *cursor;
    uint64_t type;
    if (!take_integer(&rest, 1, &type))
        return CUT_SHORT;
    const struct layout *layout = layouts;
    while (layout->type != type)
        if (++layout == layouts + COUNT_OF(layouts))
            return DAMAGED;
    *record = (struct record){.kind = layout->kind};
    for (const char *field = layout->fields; *field; field++) {
        enum outcome outcome = take_field(&rest, *field, record);
        if (outcome != WHOLE)
            return outcome;
    }
    *cursor = rest;
    return WHOLE;
}

/* The format has no signature, so its first records have to make sense. */
static bool recognize_hpl(struct cursor start)
{
    enum { RECORDS_ENOUGH = 4, ERROR_CODE_MIN = -100 };
    struct record record;
    size_t count = 0;
    bool has_trace = false;
    enum outcome outcome = WHOLE;
    while (count < RECORDS_ENOUGH && (outcome = take_record(&start, &record)) == WHOLE) {
        if (record.kind == END_RECORD)
            return count > 0 && start.left == 0;
        has_trace |= record.kind == TRACE_RECORD;
        if (record.kind == TRACE_RECORD && (record.number < ERROR_CODE_MIN || record.number > 1 << 24))
            return false;
        if (record.kind == FRAME_RECORD && !has_trace)
            return false;
        count++;
    }
    return count > 0 && outcome != DAMAGED;
}

static const char *text_of(struct arena *arena, struct cursor text)
{
    return arena_print(arena, "%.*s", (int)text.left, (const char *)text.at);
}

/* "Ljava/lang/String;" and "length" give "java.lang.String.length". */
static void add_method(struct importer *importer, const struct record *record)
{
    struct arena *arena = &importer->scratch;
    struct cursor class = record->class;
    if (class.left > 2 && class.at[0] == 'L' && class.at[class.left - 1] == ';')
        class = (struct cursor){class.at + 1, class.left - 2};
    SCOPED_FREE char *name = allocate_text("%s.%s", text_of(arena, class), text_of(arena, record->name));
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    struct frame function = {.name = name, .file = record->file.left ? text_of(arena, record->file) : NULL};
    map_intern(&importer->known_frames, record->id, importer_function(importer, &function));
}

/* A frame may come before its method's record. Returns the part of the log that is sound. */
static struct cursor read_methods(struct importer *importer, struct cursor log)
{
    struct cursor rest = log, sound = {log.at, 0};
    struct record record;
    enum outcome outcome = WHOLE;
    while (rest.left && (outcome = take_record(&rest, &record)) == WHOLE && record.kind != END_RECORD) {
        sound.left = log.left - rest.left;
        if (record.kind == METHOD_RECORD)
            add_method(importer, &record);
    }
    if (rest.left)
        profile_notice(importer->profile, NOTICE_WARNING,
                       "%s: the log %s at byte %zu, and the %s after that %s left out", importer->run->input,
                       outcome == CUT_SHORT ? "is cut short in the record"
                       : outcome == DAMAGED ? "is damaged"
                                            : "ends",
                       log.left - rest.left, format_size(rest.left).text, rest.left == 1 ? "is" : "are");
    return sound;
}

static uint32_t find_method(struct hpl *hpl, uint64_t id)
{
    uint32_t frame = map_find(&hpl->importer->known_frames, id);
    if (frame != MAP_ABSENT)
        return frame;
    hpl->unknown_count++;
    const char *name = arena_print(&hpl->importer->scratch, "[unknown method 0x%" PRIx64 "]", id);
    return map_intern(&hpl->importer->known_frames, id,
                      importer_function(hpl->importer, &(struct frame){.name = name}));
}

static uint32_t find_agent_error(struct importer *importer, int32_t code)
{
    bool is_known = code > -(int32_t)COUNT_OF(agent_errors);
    SCOPED_FREE char *name =
        allocate_text("Error.%s[ERR=%" PRId32 "]", is_known ? agent_errors[-code] : "Unknown", code);
    return importer_unplaced(importer, name);
}

/* Collects the frames up to the next trace, leaf first, and returns how many there are. */
static size_t take_frames(struct hpl *hpl, struct cursor *log, uint32_t *leaf_line)
{
    size_t depth = 0;
    struct record record;
    for (struct cursor rest = *log; take_record(&rest, &record) == WHOLE && record.kind != TRACE_RECORD;
         *log = rest) {
        if (record.kind != FRAME_RECORD || depth > IMPORT_DEPTH_MAX)
            continue;
        uint32_t line = record.number > 0 ? (uint32_t)record.number : 0;
        *leaf_line = depth ? *leaf_line : line;
        APPEND_TO(hpl->stack, depth, hpl->stack_capacity,
                  importer_function_at(hpl->importer, find_method(hpl, record.id), line));
    }
    return depth;
}

static bool add_trace(struct hpl *hpl, const struct record *trace, struct cursor *log, struct error *error)
{
    struct importer *importer = hpl->importer;
    uint32_t node = ROOT_NODE, line = 0;
    size_t depth = take_frames(hpl, log, &line);
    struct tree *tree = &importer_thread(importer, trace->id, trace->id)->tree;
    if (trace->number <= 0)
        node = importer_child(importer, tree, node, find_agent_error(importer, trace->number));
    else if (depth < (size_t)trace->number)
        node = importer_child(importer, tree, node, importer_unplaced(importer, "[incomplete stack]"));
    if (!importer_add_stack(importer, tree, &node, hpl->stack, depth, error))
        return false;
    node = importer_line_node(importer, tree, node, line);
    record_samples(&tree->nodes[node].measures, 1);
    return true;
}

static void name_threads(struct importer *importer, struct cursor log)
{
    struct thread *thread;
    for (struct record record; take_record(&log, &record) == WHOLE;)
        if (record.kind == THREAD_RECORD && (thread = pointer_map_find(&importer->threads, record.id)))
            thread->name = text_of(&importer->profile->arena, record.name);
}

static bool read_log(struct importer *importer, struct cursor log, struct error *error)
{
    const char *unit = importer->run->unit.name = "samples";
    if (importer->options->event && strcmp(importer->options->event, unit) != 0)
        return importer_refuse_event(importer, unit, error);
    if (log.left > IMPORT_LOADED_MAX)
        return fail(error, "Record for a shorter time.", "%s: the log is larger than the limit of %s",
                    importer->run->input, format_size(IMPORT_LOADED_MAX).text);
    log = read_methods(importer, log);
    struct hpl hpl = {.importer = importer};
    struct record record;
    bool succeeded = true;
    for (struct cursor rest = log; succeeded && take_record(&rest, &record) == WHOLE;)
        succeeded = record.kind != TRACE_RECORD || add_trace(&hpl, &record, &rest, error);
    free(hpl.stack);
    if (!succeeded)
        return false;
    name_threads(importer, log);
    if (hpl.unknown_count)
        profile_notice(importer->profile, NOTICE_WARNING, "%s: the log has no name for %s method%s",
                       importer->run->input, format_count(hpl.unknown_count).text, plural(hpl.unknown_count));
    importer_complete(importer, 1U << METRIC_AMOUNT | 1U << METRIC_SAMPLES, 0);
    return true;
}

static bool read_hpl(struct reader *reader, struct input *input, struct profile *profile, struct error *error)
{
    return import_whole(reader, input, profile, "Honest Profiler log", read_log, error);
}

const struct format hpl_format = {.recognizes = recognize_hpl, .read = read_hpl};
