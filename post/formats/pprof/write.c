/* pprof's format: a sample for each path that has a value, with a sample type for each metric. */
#include "post/formats/pprof/pprof.h"

#include "post/formats/pprof/vocabulary.h"
#include "post/formats/pprof/write_stream.h"
#include "post/support/hash.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/write/export/metrics.h"

#include <string.h>

/* The format spells out every stack, and pprof needs some 20 bytes of memory for each frame of each. */
enum { STACK_FRAMES_MAX = 200 * 1000 * 1000 };

/* Mappings, locations and functions each get the ids 1, 2, 3 in the file's order, or Parca refuses it. */
struct pprof {
    const struct view *view;
    bool by_process;
    const char *unknown_times; /* a comment, or NULL */
    struct pprof_stream stream;
    struct arena arena;
    struct columns columns;
    struct map mappings;    /* ids, by the hash of a module's name */
    struct map locations;   /* ids, by frame and line */
    struct map functions;   /* ids, by frame */
    uint32_t *location_ids; /* for each node */
    uint32_t *site_ids;     /* for each node that has a site, the location of its call; else 0 */

    /* Room for one sample. */
    uint64_t *stack;
    Pprof__Label *labels;
    Pprof__Label **label_list;
};

#define ADD_ONE(file, field, message)                                                                        \
    do {                                                                                                     \
        Pprof__Profile piece = PPROF__PROFILE__INIT;                                                         \
        __typeof__(message) *list = &(message);                                                              \
        piece.n_##field = 1;                                                                                 \
        piece.field = &list;                                                                                 \
        pprof_stream_add(&(file)->stream, &piece);                                                           \
    } while (0)

static int64_t string(struct pprof *file, const char *text)
{
    return pprof_stream_string(&file->stream, text);
}

static int64_t to_signed(uint64_t value)
{
    return (int64_t)least_number(value, INT64_MAX);
}

static const struct run_module *find_module(const struct profile *profile, const char *name)
{
    for (const struct run *run = profile->runs; run; run = run->next)
        for (size_t i = 0; i < run->module_count; i++)
            if (run->modules[i].path && strcmp(base_name(run->modules[i].path), name) == 0)
                return &run->modules[i];
    return NULL;
}

static uint32_t add_mapping(struct pprof *file, const char *name)
{
    if (!name)
        return 0;
    uint32_t next = (uint32_t)file->mappings.count + 1;
    uint32_t id = map_intern(&file->mappings, hash_text(name, 0), next);
    if (id != next)
        return id;

    const struct run_module *module = find_module(file->view->profile, name);
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = id;
    mapping.path_at = string(file, module ? module->path : name);
    mapping.build_id_at = string(file, module ? module->build_id : NULL);
    /* There are no addresses, so pprof must not look for more in the binary. */
    mapping.has_functions = mapping.has_files = mapping.has_lines = mapping.has_inlined_calls = true;
    ADD_ONE(file, mappings, mapping);
    return id;
}

static uint32_t add_function(struct pprof *file, uint32_t index)
{
    uint32_t next = (uint32_t)file->functions.count + 1;
    uint32_t id = map_intern(&file->functions, index, next);
    if (id != next)
        return id;

    const struct frame *frame = &file->view->profile->frames.items[index];
    const char *name = file->view->names[index];
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.id = id;
    function.name_at = string(file, name);
    /* pprof takes a name that equals the system's for raw, and cuts what is in brackets out of it. */
    const char *system_name = strcmp(name, frame->full_name) == 0 ? NULL : frame->full_name;
    function.system_name_at = string(file, frame->kind == FRAME_ZONE ? PPROF_ZONE_SYSTEM_NAME : system_name);
    function.file_at = string(file, frame->file);
    function.first_line = frame->line;
    ADD_ONE(file, functions, function);
    return id;
}

static uint32_t add_location(struct pprof *file, uint32_t frame, uint32_t line_number)
{
    frame = frames_without_site(&file->view->profile->frames, frame);
    uint32_t next = (uint32_t)file->locations.count + 1;
    uint32_t id = map_intern(&file->locations, pair_key(frame, line_number), next);
    if (id != next)
        return id;

    Pprof__Line line = PPROF__LINE__INIT;
    line.function_id = add_function(file, frame);
    line.number = line_number;
    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = id;
    location.mapping_id = add_mapping(file, file->view->profile->frames.items[frame].module);
    location.n_lines = 1;
    location.lines = &(Pprof__Line *){&line};
    ADD_ONE(file, locations, location);
    return id;
}

/* A call site is not a function of its own here, but a line of its caller. */
static uint32_t add_site_location(struct pprof *file, uint32_t node)
{
    const struct view *view = file->view;
    const struct frames *frames = &view->profile->frames;
    const struct frame_site *site = view_frame(view, node)->site;
    uint32_t parent = frames_without_site(frames, view->nodes[view->nodes[node].parent].frame);
    const struct frame *caller = &frames->items[parent];
    bool is_in_parent = site && site->line && site->caller_id == caller->id &&
                        strcmp(or_empty(site->file), or_empty(caller->file)) == 0;
    return is_in_parent ? add_location(file, parent, site->line) : 0;
}

static void add_locations(struct pprof *file)
{
    const struct view *view = file->view;
    /* pprof takes the first mapping for the program. */
    if (view->profile->runs)
        add_mapping(file, run_executable(view->profile->runs));
    for (uint32_t i = 1; i < view->node_count; i++) {
        const struct node *node = &view->nodes[i];
        if (view_is_line_of_parent(view, i))
            file->location_ids[i] =
                add_location(file, view->nodes[node->parent].frame, view_line_in_parent(view, i));
        else if (!view_is_above_calls(view, i))
            file->location_ids[i] = add_location(file, node->frame, view_frame(view, i)->line);
        file->site_ids[i] = add_site_location(file, i);
    }
}

/* Returns false for the heading of paths that lack a label. */
static bool make_label(struct pprof *file, uint32_t node, Pprof__Label *label)
{
    const struct frame *heading = view_frame(file->view, node);
    bool is_process = file->by_process && file->view->nodes[node].parent == ROOT_NODE;
    pprof__label__init(label);
    if (heading->kind != FRAME_LABEL) {
        label->key_at = string(file, is_process ? "process" : PPROF_THREAD_KEY);
        label->text_at = string(file, heading->name);
        return true;
    }
    const char *equals = strchr(heading->name, '=');
    if (!equals)
        return false;
    SCOPED_FREE char *key = allocate_text("%.*s", (int)(equals - heading->name), heading->name);
    label->key_at = string(file, key);
    label->text_at = string(file, equals + 1);
    return true;
}

static bool has_values(const struct pprof *file, uint32_t node)
{
    for (size_t i = 0; i < file->columns.count; i++)
        if (file->view->nodes[node].measures.values[file->columns.items[i].metric])
            return true;
    return false;
}

static void add_sample(struct pprof *file, uint32_t node)
{
    const struct view *view = file->view;
    int64_t values[METRIC_NAME_COUNT];
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.values = values;
    sample.location_ids = file->stack;
    sample.labels = file->label_list;
    for (size_t i = 0; i < file->columns.count; i++)
        values[sample.n_values++] =
            to_signed(view->nodes[node].measures.values[file->columns.items[i].metric]);

    for (uint32_t site = 0; node != ROOT_NODE; site = file->site_ids[node], node = view->nodes[node].parent) {
        Pprof__Label *label = &file->labels[sample.n_labels];
        if (file->location_ids[node])
            sample.location_ids[sample.n_location_ids++] = site ? site : file->location_ids[node];
        else if (make_label(file, node, label))
            sample.labels[sample.n_labels++] = label;
        if (view_is_line_of_parent(view, node))
            node = view->nodes[node].parent;
    }
    ADD_ONE(file, samples, sample);
}

static Pprof__SampleType sample_type(struct pprof *file, const struct metric_column *column)
{
    Pprof__SampleType type = PPROF__SAMPLE_TYPE__INIT;
    type.name_at = string(file, column->name);
    type.unit_at = string(file, column_whole_unit(&file->arena, column));
    return type;
}

static void add_sample_types(struct pprof *file)
{
    for (size_t i = 0; i < file->columns.count; i++) {
        Pprof__SampleType type = sample_type(file, &file->columns.items[i]);
        ADD_ONE(file, sample_types, type);
    }
}

/* Pyroscope and Parca put the period's type in the name of each kind of profile, so it does not depend on the
 * weight. Parca takes the samples times the period for the processor time. */
static void add_period(struct pprof *file)
{
    const struct metric_column *column = &file->columns.items[0];
    for (size_t i = 0; i < file->columns.count; i++)
        if (file->columns.items[i].metric == METRIC_CPU_NS)
            column = &file->columns.items[i];
    uint64_t samples = view_sum(file->view, METRIC_SAMPLES);
    Pprof__SampleType type = sample_type(file, column);
    Pprof__Profile piece = PPROF__PROFILE__INIT;
    piece.period_type = &type;
    piece.period = column->metric == METRIC_CPU_NS && samples
                       ? to_signed(view_sum(file->view, METRIC_CPU_NS) / samples)
                       : 1;
    pprof_stream_add(&file->stream, &piece);
}

static void add_facts(struct pprof *file)
{
    const struct view *view = file->view;
    int64_t comments[6];
    Pprof__Profile facts = PPROF__PROFILE__INIT;
    facts.comments_at = comments;
    comments[facts.n_comments_at++] = string(file, PPROF_WRITER_COMMENT IFLAME_VERSION);
    if (has_estimated_times(view))
        comments[facts.n_comments_at++] = string(file, ESTIMATED_TIMES_COMMENT);
    if (file->unknown_times) {
        comments[facts.n_comments_at++] = string(file, UNKNOWN_TIMES_COMMENT);
        comments[facts.n_comments_at++] = string(file, file->unknown_times);
    }
    if (view->settings.selection)
        comments[facts.n_comments_at++] =
            string(file, arena_print(&file->arena, "Selection: %s", view->settings.selection));
    if (view->profile->runs && view->profile->runs->shown_arguments)
        comments[facts.n_comments_at++] =
            string(file, arena_print(&file->arena, "Command: %s", profile_title(view->profile)));
    facts.start_unix_ns = view->profile->runs ? to_signed(view->profile->runs->start_unix_ns) : 0;
    facts.duration_ns = to_signed(view->summary.duration_ns);
    facts.default_type_at = string(file, file->columns.items[file->columns.weight].name);
    pprof_stream_add(&file->stream, &facts);
}

static bool check_size(const struct pprof *file, struct error *error)
{
    const struct view *view = file->view;
    uint64_t frames = 0;
    for (uint32_t i = 0; i < view->node_count; i++)
        frames += has_values(file, i) ? view->places[i].depth : 0;
    return frames <= STACK_FRAMES_MAX ||
           fail(error,
                "Add --collapse-recursion, --max-depth 200 or --focus, or use --speedscope or --callgrind, "
                "which write each path once.",
                "%s: --pprof spells out every stack, and these have %s frames in all; the limit is %s",
                view->profile->runs ? view->profile->runs->input : "the profile", format_count(frames).text,
                format_count(STACK_FRAMES_MAX).text);
}

static void write_profile(struct pprof *file, FILE *out)
{
    const struct view *view = file->view;
    size_t depth = (size_t)view->max_depth + 1;
    file->location_ids = arena_allocate(&file->arena, view->node_count, sizeof(*file->location_ids));
    file->site_ids = arena_allocate(&file->arena, view->node_count, sizeof(*file->site_ids));
    file->stack = arena_allocate(&file->arena, depth, sizeof(*file->stack));
    file->labels = arena_allocate(&file->arena, depth, sizeof(*file->labels));
    file->label_list = arena_allocate(&file->arena, depth, sizeof(Pprof__Label *));

    pprof_stream_open(&file->stream, out);
    add_sample_types(file);
    add_period(file);
    add_facts(file);
    add_locations(file);
    for (uint32_t i = 0; i < view->node_count && !ferror(out); i++)
        if (has_values(file, i))
            add_sample(file, i);
    pprof_stream_close(&file->stream);
    map_deinit(&file->mappings);
    map_deinit(&file->locations);
    map_deinit(&file->functions);
}

bool write_pprof(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    struct pprof file = {.view = view, .by_process = options->by_process};
    file.columns = list_columns(&file.arena, view);
    file.unknown_times = note_unknown_times(&file.arena, view, options, "--pprof");
    bool fits = check_size(&file, error);
    if (fits)
        write_profile(&file, out);
    arena_deinit(&file.arena);
    return fits;
}
