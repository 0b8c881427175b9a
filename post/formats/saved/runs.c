/* The records of a run and its threads. */
#include "post/formats/saved/records.h"

static void save_path(struct saving *saving, enum saved_record type, const uint32_t *frames, uint32_t depth)
{
    if (depth == 0)
        return;
    pack_number(&saving->body, depth);
    for (uint32_t i = 0; i < depth; i++)
        pack_number(&saving->body, saving->frame_numbers[frames[i]]);
    end_record(saving, type);
}

static void save_part(struct saving *saving, const struct thread *part)
{
    for (size_t i = 0; part->labels && i < part->labels->count; i++)
        save_fields(saving, SAVED_LABEL, &label_layout, &part->labels->items[i]);
    save_fields(saving, SAVED_THREAD, &thread_layout, part);
    save_path(saving, SAVED_STACK, part->stack, part->stack_depth);
    save_path(saving, SAVED_CREATOR, part->creator, part->creator_depth);
    if (part->tree.count > 1)
        save_tree(saving, &part->tree, SAVED_TREE, part->run->history.grain_ns > 0);
    if (part->site_tree.count > 1)
        save_tree(saving, &part->site_tree, SAVED_SITE_TREE, false);
    save_lock_uses(saving, part);
}

void save_run(struct saving *saving, const struct run *run)
{
    struct run facts = *run;
    if (facts.ending == RUN_STILL_RUNNING)
        facts.ending = RUN_SNAPSHOT;
    facts.saved.origin = run_origin(run);
    const struct saved_command command = command_to_save(&saving->stand_ins, run);
    pack_fields(&saving->body, &command_layout, &command);
    save_fields(saving, SAVED_RUN, &run_layout, &facts);
    for (size_t i = 0; i < run->tag_count; i++)
        save_fields(saving, SAVED_TAG, &label_layout, &run->tags[i]);
    for (size_t i = 0; i < run->module_count; i++)
        save_fields(saving, SAVED_MODULE, &module_layout, &run->modules[i]);
    for (size_t i = 0; i < run->build_note_count; i++)
        save_text(saving, SAVED_BUILD_NOTE, run->build_notes[i]);
    for (const struct heap *heap = run->heaps; heap; heap = heap->next)
        save_heap(saving, heap);
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        if (thread->labels)
            continue;
        for (const struct thread *part = thread; part; part = thread_next_part(part))
            save_part(saving, part);
        if (thread->timeline)
            save_timeline(saving, thread);
    }
}

/* A run ends with the file, or where the next begins. */
void load_saved_end(struct loading *loading, struct unpacker *body)
{
    (void)body;
    if (loading->run)
        load_command(loading->arena, loading->run, &loading->command);
    loading->command = (struct saved_command){0};
}

void load_saved_run(struct loading *loading, struct unpacker *body)
{
    load_saved_end(loading, body);
    struct unpacker again = *body;
    unpack_fields(&again, &command_layout, &loading->command, loading->arena);
    unpack_require(body, !again.failed);
    struct run *run = loading->run = profile_add_run(loading->profile, loading->path);
    loading->first_run = loading->first_run ? loading->first_run : run;
    loading->thread = loading->part = NULL;
    loading->heap = NULL;
    unpack_fields(body, &run_layout, run, loading->arena);
    run->has_line_frames &= read_splits_callers_by_line(loading->options);
    if (!loading->options->history && !run->history.is_range)
        run->history.grain_ns = 0; /* or it could be saved again as if it had its spells */
    uint32_t columns = run->default_metrics;
    run->default_metrics = 0;
    for (uint32_t i = 0; i < loading->column_count && columns; i++, columns /= 2)
        if (columns % 2 && loading->columns[i] < METRIC_COUNT)
            run->default_metrics |= 1U << loading->columns[i];
}

static void append_label(struct loading *loading, struct unpacker *body, const struct label **labels,
                         size_t *count)
{
    struct label label = {0};
    unpack_fields(body, &label_layout, &label, loading->arena);
    if (!unpack_require(body, label.key && label.value &&
                                  (*count == 0 || strcmp((*labels)[*count - 1].key, label.key) < 0)))
        return;
    struct label *longer = arena_make_room(loading->arena, *labels, *count, sizeof(label));
    longer[(*count)++] = label;
    *labels = longer;
}

void load_saved_tag(struct loading *loading, struct unpacker *body)
{
    append_label(loading, body, &loading->run->tags, &loading->run->tag_count);
}

void load_saved_module(struct loading *loading, struct unpacker *body)
{
    struct run *run = loading->run;
    struct run_module module = {0};
    unpack_fields(body, &module_layout, &module, loading->arena);
    unpack_require(body, module.path != NULL);
    run->modules = arena_make_room(loading->arena, run->modules, run->module_count, sizeof(module));
    run->modules[run->module_count++] = module;
}

void load_saved_build_note(struct loading *loading, struct unpacker *body)
{
    struct run *run = loading->run;
    run->build_notes =
        arena_make_room(loading->arena, run->build_notes, run->build_note_count, sizeof(const char *));
    run->build_notes[run->build_note_count++] = arena_copy(loading->arena, unpack_text(body));
}

void load_saved_label(struct loading *loading, struct unpacker *body)
{
    append_label(loading, body, &loading->labels.items, &loading->labels.count);
}

void load_saved_thread(struct loading *loading, struct unpacker *body)
{
    struct thread *part = loading->part = profile_add_thread(loading->profile, loading->run, NULL, 0);
    part->thread_count = 0;
    unpack_fields(body, &thread_layout, part, loading->arena);
    if (loading->labels.count == 0) {
        loading->thread = part;
    } else if (unpack_require(body, loading->thread != NULL)) {
        part->labels = arena_duplicate(loading->arena, &loading->labels, sizeof(loading->labels));
    }
    loading->labels.count = 0;
}

static const uint32_t *load_path(struct loading *loading, struct unpacker *body, uint32_t *depth)
{
    *depth = unpack_count(body, 1);
    uint32_t *frames = arena_allocate(loading->arena, *depth, sizeof(*frames));
    for (uint32_t i = 0; i < *depth; i++)
        frames[i] = unpack_called_frame(loading, body);
    return frames;
}

void load_saved_stack(struct loading *loading, struct unpacker *body)
{
    loading->part->stack = load_path(loading, body, &loading->part->stack_depth);
}

void load_saved_creator(struct loading *loading, struct unpacker *body)
{
    loading->part->creator = load_path(loading, body, &loading->part->creator_depth);
}
