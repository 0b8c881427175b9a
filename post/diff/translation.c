#include "post/diff/translation.h"

#include "post/support/hash.h"
#include "post/support/numbers.h"

#include <stdlib.h>

struct translation {
    const struct frames *source;
    struct frames *shared;
    uint32_t *targets;   /* for each frame of the source, the shared one; ROOT_FRAME until it is known */
    struct map headings; /* the source's frames of threads and processes, by a hash of their names */
};

static const char *lasting_name(const struct thread *thread)
{
    if (thread->run->pid && thread->tid == thread->run->pid)
        return "main thread";
    return thread_has_default_name(thread) ? "other threads" : thread->name;
}

/* Frees `label`. */
static void rename_heading(struct translation *translation, char *label, const char *name)
{
    uint32_t frame = map_find(&translation->headings, hash_text(label, 0));
    if (frame != MAP_ABSENT)
        translation->targets[frame] = frames_intern_marker(translation->shared, FRAME_THREAD, name);
    free(label);
}

static void translate_headings(struct translation *translation, const struct run *run)
{
    for (uint32_t i = 0; i < translation->source->count; i++)
        if (translation->source->items[i].kind == FRAME_THREAD)
            map_intern(&translation->headings, hash_text(translation->source->items[i].name, 0), i);
    for (const struct thread *thread = run->threads; translation->headings.count && thread;
         thread = thread->next)
        rename_heading(translation, thread_label(thread), lasting_name(thread));
    const char *process = run->forked ? "forked processes" : "process";
    rename_heading(translation, process_label(run),
                   run->has_rank ? print_number("rank %u", run->rank).text : process);
}

/* A line is known by its distance from the start of its function, which survives edits above that. */
static uint32_t translate_line(const struct translation *translation, struct frame line, uint32_t function)
{
    const struct frame *own = &translation->source->items[function];
    const struct frame *shared = &translation->shared->items[translation->targets[function]];
    bool is_inside = own->line && shared->line && own->file && line.file && strcmp(own->file, line.file) == 0;
    line.id = hash_number(is_inside ? line.line - own->line : line.line, shared->id + is_inside);
    return frames_intern(translation->shared, &line);
}

/* So is a call site. Its name has the line of the input that was read first. */
static uint32_t translate_site(const struct translation *translation, uint32_t index)
{
    const struct frames *source = translation->source;
    const struct frame_site *site = source->items[index].site;
    uint32_t caller = frames_site_caller(source, &source->items[index]);
    const struct frame *own = &source->items[caller];
    const struct frame *shared = &translation->shared->items[translation->targets[caller]];
    bool is_inside = site->line && own->line && site->line >= own->line && shared->line && own->file &&
                     site->file && strcmp(own->file, site->file) == 0;
    return frames_intern_site(translation->shared, translation->targets[frames_without_site(source, index)],
                              translation->targets[caller], is_inside ? NULL : site->file,
                              is_inside ? site->line - own->line + shared->line : site->line);
}

static uint32_t target_of(struct translation *translation, const struct tree *tree, uint32_t node)
{
    uint32_t index = tree->nodes[node].frame;
    const struct frame *frame = &translation->source->items[index];
    if (frame->kind == FRAME_LINE)
        return translate_line(
            translation, *frame,
            frames_without_site(translation->source, tree->nodes[tree->nodes[node].parent].frame));
    if (translation->targets[index] == ROOT_FRAME)
        translation->targets[index] =
            frame->site ? translate_site(translation, index) : frames_intern(translation->shared, frame);
    return translation->targets[index];
}

void translate_tree(struct shared_functions *functions, struct frames *frames, struct tree *tree,
                    const struct profile *source, const struct run *run)
{
    struct translation translation = {
        .source = &source->frames,
        .shared = frames,
        .targets = shared_functions_add(functions, frames, &source->frames, tree, run),
    };
    translate_headings(&translation, run);

    struct tree shared;
    tree_init(&shared);
    SCOPED_FREE uint32_t *nodes = allocate(tree->count, sizeof(*nodes));
    for (uint32_t i = 1; i < tree->count; i++) {
        nodes[i] = tree_child(&shared, nodes[tree->nodes[i].parent], target_of(&translation, tree, i));
        measures_add_sums(&shared.nodes[nodes[i]].measures, &tree->nodes[i].measures);
    }
    tree_deinit(tree);
    *tree = shared;
    free(translation.targets);
    map_deinit(&translation.headings);
}
