#include "post/read/import/importer.h"

#include "post/read/import/symbol_names.h"
#include "post/support/hash.h"
#include "post/support/numbers.h"
#include "post/support/text.h"

#include <inttypes.h>

/* Users keep ids. Change this with any change to what goes into one. */
enum { IDENTITY_SEED = 0x1001 };

void importer_init(struct importer *importer, const struct read_options *options, struct profile *profile,
                   const char *path, const char *format)
{
    *importer =
        (struct importer){.options = options, .profile = profile, .run = profile_add_run(profile, path)};
    importer->run->format = format;
    importer->run->is_imported = true;
}

void importer_deinit(struct importer *importer)
{
    pointer_map_deinit(&importer->threads);
    arena_deinit(&importer->scratch);
    map_deinit(&importer->known_frames);
}

bool import_whole(const struct reader *reader, struct input *input, struct profile *profile,
                  const char *format,
                  bool (*read)(struct importer *importer, struct cursor bytes, struct error *error),
                  struct error *error)
{
    struct cursor bytes = input_load(input, (uint64_t)IMPORT_LOADED_MAX + 1);
    SCOPED(importer_deinit) struct importer importer;
    importer_init(&importer, &reader->options, profile, input->path, format);
    importer.run->input_size = input->file_bytes_read;
    return input_check(input, error) && read(&importer, bytes, error);
}

struct thread *importer_thread(struct importer *importer, uint64_t key, uint64_t id)
{
    void **slot = pointer_map_slot(&importer->threads, key);
    if (*slot)
        return *slot;

    /* An id that is an address does not fit, and only its heading has it. */
    uint32_t tid = (uint32_t)(id <= UINT32_MAX ? id : importer->threads.count);
    struct thread *thread = profile_add_thread(importer->profile, importer->run, NULL, tid);
    thread->heading = arena_print(&importer->profile->arena, "Thread %" PRIu64, id);
    return *slot = thread;
}

struct thread *importer_unknown_thread(struct importer *importer)
{
    struct thread *thread = importer_thread(importer, UINT64_MAX, 0);
    thread->heading = "all threads";
    thread->is_unknown = true;
    return thread;
}

uint32_t importer_function(struct importer *importer, const struct frame *function)
{
    struct frame frame = *function;
    frame.kind = FRAME_FUNCTION;
    frame.module = frame.module && *frame.module ? base_name(frame.module) : NULL;
    uint64_t seed = IDENTITY_SEED;
    if (frame.module)
        seed = hash_bytes(frame.module, unversioned_length(frame.module), seed);
    frame.id = hash_text(frame.full_name ? frame.full_name : frame.name, seed);
    return frames_intern(&importer->profile->frames, &frame);
}

uint32_t importer_symbol(struct importer *importer, const char *symbol, const char *module, const char *file)
{
    SCOPED(symbol_names_deinit) struct symbol_names names = symbol_names_of(symbol);
    return importer_function(
        importer,
        &(struct frame){.name = names.name, .full_name = names.full_name, .module = module, .file = file});
}

static uint32_t intern_line(struct frames *frames, uint32_t function, uint32_t line, enum frame_kind kind)
{
    struct frame frame = frames->items[function];
    frame.function_id = kind == FRAME_FUNCTION ? frame.id : 0;
    frame.id = hash_bytes(&kind, sizeof(kind), frame.id + line);
    uint32_t index = map_find(&frames->by_id, frame.id);
    if (index != MAP_ABSENT)
        return index;

    SCOPED_FREE char *name = allocate_text("%s:%" PRIu32, frame.name, line);
    SCOPED_FREE char *full_name = allocate_text("%s:%" PRIu32, frame.full_name, line);
    frame.name = name;
    frame.full_name = full_name;
    frame.line = line;
    frame.kind = kind;
    index = frames_intern(frames, &frame);
    return index;
}

uint32_t importer_function_at(struct importer *importer, uint32_t function, uint32_t line)
{
    if (!line || !read_splits_callers_by_line(importer->options))
        return function;
    importer->run->has_line_frames = true;
    return intern_line(&importer->profile->frames, function, line, FRAME_FUNCTION);
}

uint32_t importer_line_node(struct importer *importer, struct tree *tree, uint32_t node, uint32_t line)
{
    if (!line || !importer->options->lines || importer->run->has_line_frames)
        return node;
    uint32_t frame = intern_line(&importer->profile->frames, tree->nodes[node].frame, line, FRAME_LINE);
    return importer_child(importer, tree, node, frame);
}

uint32_t importer_unplaced(struct importer *importer, const char *name)
{
    return frames_intern_marker(&importer->profile->frames, FRAME_UNPLACED, name);
}

uint32_t importer_child(struct importer *importer, struct tree *tree, uint32_t parent, uint32_t frame)
{
    uint32_t old_count = tree->count, child = tree_child(tree, parent, frame);
    importer->path_count += tree->count - old_count;
    return child;
}

bool importer_end_stack(struct importer *importer, struct tree *tree, uint32_t *node, struct error *error)
{
    if (*node == ROOT_NODE || frame_is_command(&importer->profile->frames.items[tree->nodes[*node].frame]))
        *node = importer_child(importer, tree, *node, importer_unplaced(importer, "[unknown]"));
    return importer->path_count <= IMPORT_PATHS_MAX ||
           fail(error, "Record for a shorter time, or with shallower stacks.",
                "%s: it has more than the limit of %s call paths", importer->run->input,
                format_count(IMPORT_PATHS_MAX).text);
}

bool importer_add_stack(struct importer *importer, struct tree *tree, uint32_t *node, const uint32_t *frames,
                        size_t depth, struct error *error)
{
    if (depth > IMPORT_DEPTH_MAX)
        return importer_refuse_depth(importer, error);
    while (depth)
        *node = importer_child(importer, tree, *node, frames[--depth]);
    return importer_end_stack(importer, tree, node, error);
}

void record_samples(struct measures *measures, uint64_t count)
{
    measures_record(measures, METRIC_AMOUNT, count);
    measures_record(measures, METRIC_SAMPLES, count);
}

void importer_complete(struct importer *importer, uint32_t metrics, uint16_t marks)
{
    for (struct thread *thread = importer->run->threads; thread; thread = thread->next) {
        uint64_t samples = 0, ns = 0;
        for (uint32_t i = 1; i < thread->tree.count; i++) {
            struct measures *measures = &thread->tree.nodes[i].measures;
            measures->known |= metrics;
            measures->marks |= marks;
            saturating_add_to(&samples, measures->values[METRIC_SAMPLES]);
            saturating_add_to(&ns, measures->values[METRIC_CPU_NS]);
        }
        thread->sample_ns = samples ? ns / samples : 0;
    }
}

bool importer_refuse_depth(const struct importer *importer, struct error *error)
{
    return fail(error, "Record it again with a limit on the depth of stacks.",
                "%s: a stack is deeper than the limit of %s frames", importer->run->input,
                format_count(IMPORT_DEPTH_MAX).text);
}

bool importer_refuse_event(const struct importer *importer, const char *events, struct error *error)
{
    const char *remedy = events ? arena_print(&importer->profile->arena, "Its events are: %s.", events)
                                : "It names no events. Leave out --event.";
    return fail(error, remedy, "%s: there is no event '%s'", importer->run->input, importer->options->event);
}
