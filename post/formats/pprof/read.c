#include "post/formats/pprof/read.h"

#include "post/formats/pprof/read_frames.h"
#include "post/formats/pprof/read_parts.h"
#include "post/formats/pprof/read_types.h"
#include "post/support/numbers.h"

/* A byte of a stack can stand for many inlined frames. docs/exporting.md states these. */
enum { STACK_FRAMES_MAX = 200 * 1000 * 1000, PATHS_MAX = 8 * 1000 * 1000 };

struct reading {
    struct pprof_file *file;
    struct importer *importer;
    struct pprof_plan plan;
    struct pprof_frames frames;
    struct pprof_parts parts;
    uint64_t frame_count, path_count;
    uint64_t negative_count;
};

/* Returns whether any value is above 0. */
static bool measure(struct reading *reading, const Pprof__Sample *sample, struct measures *measures)
{
    bool is_negative = false;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct pprof_source *source = &reading->plan.sources[metric];
        int64_t value = source->factor ? sample->values[source->type] : 0;
        is_negative |= value < 0;
        if (value > 0)
            measures_record(measures, metric, saturating_multiply((uint64_t)value, source->factor));
    }
    reading->negative_count += is_negative;
    return measures->known;
}

static bool follow_stack(struct reading *reading, const Pprof__Sample *sample, struct tree *tree,
                         uint32_t *node, struct error *error)
{
    size_t depth = 0;
    uint32_t line = 0;
    for (size_t i = sample->n_location_ids; i-- > 0;) {
        const struct pprof_place *place = pprof_place(&reading->frames, sample->location_ids[i]);
        if (!place)
            return pprof_refuse_damage(reading->file, "it refers to a location or function that it lacks",
                                       error);
        depth += place->count;
        if (depth > IMPORT_DEPTH_MAX)
            return importer_refuse_depth(reading->importer, error);
        for (size_t j = 0; j < place->count; j++)
            *node = tree_child(tree, *node, place->frames[j]);
        line = place->line;
    }
    if (!depth)
        *node = tree_child(
            tree, ROOT_NODE,
            frames_intern_marker(&reading->importer->profile->frames, FRAME_UNPLACED, "[unknown]"));
    *node = importer_line_node(reading->importer, tree, *node, line);
    reading->frame_count += depth;
    return true;
}

static bool add_sample(void *context, const Pprof__Sample *sample, struct error *error)
{
    struct reading *reading = context;
    struct measures measures = {0};
    if (!measure(reading, sample, &measures))
        return true;
    struct tree *tree = pprof_parts_tree(&reading->parts, sample);
    uint32_t old_count = tree->count, node = ROOT_NODE;
    if (!follow_stack(reading, sample, tree, &node, error))
        return false;
    measures_add_sums(&tree->nodes[node].measures, &measures);

    reading->path_count += tree->count - old_count;
    if (reading->path_count > PATHS_MAX)
        return pprof_refuse_size(reading->file, PATHS_MAX, "call paths", error);
    if (reading->frame_count > STACK_FRAMES_MAX)
        return pprof_refuse_size(reading->file, STACK_FRAMES_MAX, "frames in all its stacks", error);
    return pprof_check_strings(reading->file, error);
}

/* The format has only 0 for what is unknown. A count of 0 is taken for none, and so is the time of 0 of a
 * counted path, if the file says that some are unknown. Any other 0 stands for itself. */
static void complete_thread(const struct reading *reading, struct thread *thread)
{
    const struct frame *frames = reading->importer->profile->frames.items;
    const struct pprof_source *sources = reading->plan.sources;
    struct measures zeros = {.marks = reading->plan.marks}, sums = {0};
    for (enum metric metric = FIRST_TIME_METRIC; metric < METRIC_COUNT; metric++)
        if (sources[metric].factor)
            measures_record(&zeros, metric, 0);
    for (uint32_t i = 1; i < thread->tree.count; i++) {
        struct node *node = &thread->tree.nodes[i];
        if (reading->plan.has_unknown_times && measures_know(&node->measures, METRIC_CALLS) &&
            !measures_know(&node->measures, METRIC_SELF_NS) &&
            !measures_know(&node->measures, METRIC_SAMPLES))
            measures_add_heap(&node->measures, &zeros);
        else if (frames[thread->tree.nodes[node->parent].frame].kind != FRAME_TRUNCATED)
            measures_add_sums(&node->measures, &zeros);
        if (sources[METRIC_CALLS].factor && frame_is_function(&frames[node->frame]) &&
            !measures_know(&node->measures, METRIC_CALLS))
            node->measures.marks |= MARK_UNINSTRUMENTED;
        measures_add_sums(&sums, &node->measures);
    }
    if (sums.values[METRIC_SAMPLES])
        thread->sample_ns = sums.values[METRIC_CPU_NS] / sums.values[METRIC_SAMPLES];
}

/* The first mapping is the program's. */
static void describe_run(struct pprof_file *file, struct importer *importer)
{
    struct run *run = importer->run;
    struct arena *arena = &importer->profile->arena;
    run->start_unix_ns = file->facts->start_unix_ns > 0 ? (uint64_t)file->facts->start_unix_ns : 0;
    run->duration_ns = file->facts->duration_ns > 0 ? (uint64_t)file->facts->duration_ns : 0;
    run->modules = arena_allocate(arena, file->mappings.count + 1, sizeof(*run->modules));
    for (size_t i = 0; i < file->mappings.count; i++) {
        const Pprof__Mapping *mapping = file->mappings.items[i];
        const char *path = pprof_string(file, mapping->path_at);
        const char *build_id = pprof_string(file, mapping->build_id_at);
        if (*path)
            run->modules[run->module_count++] =
                (struct run_module){.path = arena_copy(arena, path),
                                    .build_id = *build_id ? arena_copy(arena, build_id) : NULL,
                                    .is_main = i == 0};
    }
}

static void note_lacks(const struct reading *reading)
{
    struct profile *profile = reading->importer->profile;
    if (reading->negative_count)
        profile_notice(
            profile, NOTICE_WARNING,
            "%s: left out the negative values of %s sample%s, so this shows only what grew. To compare "
            "two profiles, give both to 'iflame-report diff'.",
            reading->file->path, format_count(reading->negative_count).text, plural(reading->negative_count));
    if (reading->frames.unnamed_count)
        profile_notice(
            profile, NOTICE_WARNING,
            "%s: no function is named for %s location%s. 'pprof -proto PROGRAM FILE' adds the names.",
            reading->file->path, format_count(reading->frames.unnamed_count).text,
            plural(reading->frames.unnamed_count));
}

static bool read_samples(struct pprof_file *file, struct importer *importer, struct error *error)
{
    struct reading reading = {
        .file = file, .importer = importer, .parts = {.file = file, .importer = importer}};
    if (!pprof_plan_init(&reading.plan, file, importer, error))
        return false;
    describe_run(file, importer);
    pprof_frames_init(&reading.frames, file, importer, reading.plan.is_own);
    bool succeeded =
        pprof_visit_samples(file, add_sample, &reading, error) && pprof_check_strings(file, error);
    pprof_parts_finish(&reading.parts);
    for (struct thread *thread = importer->run->threads; succeeded && thread; thread = thread->next)
        complete_thread(&reading, thread);
    if (succeeded)
        note_lacks(&reading);
    pprof_frames_deinit(&reading.frames);
    return succeeded;
}

static bool read_pprof(struct reader *reader, struct input *input, struct profile *profile,
                       struct error *error)
{
    struct cursor bytes = input_load(input, (uint64_t)IMPORT_LOADED_MAX + 1);
    if (!input_check(input, error))
        return false;
    struct importer importer;
    importer_init(&importer, reader, input, profile, "pprof");
    struct pprof_file file = {.path = input->path};
    bool succeeded =
        bytes.left > IMPORT_LOADED_MAX
            ? pprof_refuse_size(&file, IMPORT_LOADED_MAX, "bytes", error)
            : pprof_file_init(&file, input->path, bytes, error) && read_samples(&file, &importer, error);
    pprof_file_deinit(&file);
    importer_deinit(&importer);
    return succeeded;
}

const struct format pprof_format = {.recognizes = pprof_recognizes, .read = read_pprof};
