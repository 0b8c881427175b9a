/* Reads pprof's format, as Go, gperftools' converters, continuous profilers and iflame write it. */
#include "post/formats/pprof/pprof.h"

#include "post/formats/pprof/reading.h"
#include "post/support/numbers.h"

#include <stdlib.h>

/* A byte of a stack can stand for many inlined frames. The man page states these. */
enum { STACK_FRAMES_MAX = 200 * 1000 * 1000, PATHS_MAX = 8 * 1000 * 1000 };

/* Returns whether any value is above 0. */
static bool measure(struct pprof_reading *reading, const Pprof__Sample *sample, struct measures *measures)
{
    bool is_negative = false;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct pprof_source *source = &reading->sources[metric];
        int64_t value = source->factor ? sample->values[source->type] : 0;
        is_negative |= value < 0;
        if (value > 0)
            measures_record(measures, metric, saturating_multiply((uint64_t)value, source->factor));
    }
    reading->negative_count += is_negative;
    return measures->known;
}

static bool follow_stack(struct pprof_reading *reading, const Pprof__Sample *sample, struct tree *tree,
                         uint32_t *node, struct error *error)
{
    size_t depth = 0;
    uint32_t line = 0;
    for (size_t i = sample->n_location_ids; i-- > 0;) {
        const struct location_frames *location = pprof_find_frames(reading, sample->location_ids[i]);
        if (!location)
            return pprof_refuse_damage(reading->file, "it refers to a location or function that it lacks",
                                       error);
        depth += location->count;
        if (depth > IMPORT_DEPTH_MAX)
            return importer_refuse_depth(reading->importer, error);
        for (size_t j = 0; j < location->count; j++)
            *node = importer_child(reading->importer, tree, *node, location->frames[j]);
        line = location->line;
    }
    if (!depth)
        *node = importer_child(reading->importer, tree, ROOT_NODE,
                               importer_unplaced(reading->importer, "[unknown]"));
    *node = importer_line_node(reading->importer, tree, *node, line);
    reading->frame_count += depth;
    return true;
}

static bool add_sample(void *context, const Pprof__Sample *sample, struct error *error)
{
    struct pprof_reading *reading = context;
    struct measures measures = {0};
    if (!measure(reading, sample, &measures))
        return true;
    struct tree *tree = &pprof_find_thread(reading, sample)->tree;
    uint32_t node = ROOT_NODE;
    if (!follow_stack(reading, sample, tree, &node, error))
        return false;
    measures_add_sums(&tree->nodes[node].measures, &measures);

    if (reading->importer->path_count > PATHS_MAX)
        return pprof_refuse_size(reading->file, PATHS_MAX, "call paths", error);
    if (reading->frame_count > STACK_FRAMES_MAX)
        return pprof_refuse_size(reading->file, STACK_FRAMES_MAX, "frames in all its stacks", error);
    return pprof_check_strings(reading->file, error);
}

/* The format has only 0 for what is unknown. A count of 0 is taken for none, and so is the time of 0 of a
 * counted path, if the file says that some are unknown. Any other 0 stands for itself. */
static void complete_thread(const struct pprof_reading *reading, struct thread *thread)
{
    const struct frame *frames = reading->importer->profile->frames.items;
    const struct pprof_source *sources = reading->sources;
    struct measures zeros = {.marks = reading->marks};
    for (enum metric metric = FIRST_TIME_METRIC; metric < METRIC_COUNT; metric++)
        if (sources[metric].factor)
            measures_record(&zeros, metric, 0);
    for (uint32_t i = 1; i < thread->tree.count; i++) {
        struct node *node = &thread->tree.nodes[i];
        if (reading->has_unknown_times && measures_know(&node->measures, METRIC_CALLS) &&
            !measures_know(&node->measures, METRIC_SELF_NS) &&
            !measures_know(&node->measures, METRIC_SAMPLES))
            measures_add_heap(&node->measures, &zeros);
        else if (frames[thread->tree.nodes[node->parent].frame].kind != FRAME_TRUNCATED)
            measures_add_sums(&node->measures, &zeros);
        if (sources[METRIC_CALLS].factor && frame_is_function(&frames[node->frame]) &&
            !measures_know(&node->measures, METRIC_CALLS))
            node->measures.marks |= MARK_UNINSTRUMENTED;
    }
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

static void note_lacks(const struct pprof_reading *reading)
{
    struct profile *profile = reading->importer->profile;
    if (reading->negative_count)
        profile_notice(
            profile, NOTICE_WARNING,
            "%s: left out the negative values of %s sample%s, so this shows only what grew. To compare "
            "two profiles, give both to 'iflame-report diff'.",
            reading->file->path, format_count(reading->negative_count).text, plural(reading->negative_count));
    if (reading->unnamed_count)
        profile_notice(
            profile, NOTICE_WARNING,
            "%s: no function is named for %s location%s. 'pprof -proto PROGRAM FILE' adds the names.",
            reading->file->path, format_count(reading->unnamed_count).text, plural(reading->unnamed_count));
}

static bool read_samples(struct pprof_reading *reading, struct error *error)
{
    struct pprof_file *file = reading->file;
    describe_run(file, reading->importer);
    reading->locations = allocate(file->locations.count, sizeof(*reading->locations));
    pprof_find_shared_names(reading);
    bool succeeded =
        pprof_visit_samples(file, add_sample, reading, error) && pprof_check_strings(file, error);
    pprof_note_lost_labels(reading);
    if (!succeeded)
        return false;
    for (struct thread *thread = reading->importer->run->threads; thread; thread = thread->next)
        complete_thread(reading, thread);
    importer_complete(reading->importer, 0, 0);
    note_lacks(reading);
    return true;
}

static bool read_profile(struct importer *importer, struct cursor bytes, struct error *error)
{
    SCOPED(pprof_file_deinit) struct pprof_file file;
    struct pprof_reading reading = {.file = &file, .importer = importer};
    bool succeeded = pprof_file_init(&file, importer->run->input, bytes, error) &&
                     pprof_choose_types(&reading, error) && read_samples(&reading, error);
    pointer_map_deinit(&reading.parts_by_labels);
    pointer_map_deinit(&reading.parts_by_content);
    pointer_map_deinit(&reading.last_parts);
    map_deinit(&reading.shared_names);
    free(reading.locations);
    return succeeded;
}

static bool read_pprof(struct reader *reader, struct input *input, struct profile *profile,
                       struct error *error)
{
    return import_whole(reader, input, profile, "pprof", read_profile, error);
}

const struct format pprof_format = {.recognizes = pprof_recognizes, .read = read_pprof};
