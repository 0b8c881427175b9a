#include "post/diff/translation.h"

#include "post/identity/likeness.h"
#include "post/support/hash.h"

#include <stdlib.h>
#include <string.h>

/* The kernel cuts a thread's name to this many bytes. */
enum { THREAD_NAME_MAX = 15 };

struct translation {
    struct matcher *matcher;
    const struct frames *source;
    const struct run *run;
    struct trait *traits; /* for each frame of the source */
    uint32_t *targets;    /* likewise; ROOT_FRAME until it is known */
    bool *used;
};

static uint64_t hash_build(const struct run *run)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < run->module_count; i++)
        if (run->modules[i].build_id && run->modules[i].path)
            hash += hash_text(run->modules[i].path, hash_text(run->modules[i].build_id, 0));
    return hash;
}

static void find_traits(struct translation *translation, const struct tree *tree)
{
    const char *executable = run_executable(translation->run);
    uint64_t build = hash_build(translation->run);
    uint64_t *names = allocate(translation->source->count, sizeof(*names));
    struct map edges = {0};
    for (uint32_t i = 1; i < tree->count; i++) {
        uint32_t index = tree->nodes[i].frame;
        const struct frame *frame = &translation->source->items[index];
        struct trait *trait = &translation->traits[index];
        if (!translation->used[index] && frame_is_function(frame)) {
            bool is_main = executable && frame->module && strcmp(executable, frame->module) == 0;
            *trait = (struct trait){.id = frame->id, .build = build, .is_main = is_main};
            names[index] = hash_loose_name(frame);
        }
        translation->used[index] = true;
        uint64_t caller = names[tree->nodes[tree->nodes[i].parent].frame];
        if (map_intern(&edges, hash_number(index, caller), i) == i)
            trait->callers += caller;
    }
    map_deinit(&edges);
    free(names);
}

static uint64_t fingerprint(const struct frame *frame)
{
    return hash_number(frame->line, hash_text(frame->file, frame->id));
}

static void cover_frames(struct matcher *matcher)
{
    matcher->traits =
        grow(matcher->traits, &matcher->trait_capacity, matcher->frames->count, sizeof(*matcher->traits));
    while (matcher->trait_count < matcher->frames->count)
        matcher->traits[matcher->trait_count++] = (struct trait){0};
}

/* Its id may be that of a namesake in the other build. */
static uint32_t add_function(struct matcher *matcher, struct frame frame, const struct trait *trait)
{
    while (map_find(&matcher->frames->by_id, frame.id) != MAP_ABSENT)
        frame.id = hash_number(0, frame.id);
    uint32_t index = frames_intern(matcher->frames, &frame);
    cover_frames(matcher);
    matcher->traits[index] = *trait;
    return index;
}

/* Lists the input's functions that no earlier input had just so, and the shared ones that are still free. */
static void list_candidates(struct translation *translation, struct candidates *known, struct candidates *new)
{
    struct matcher *matcher = translation->matcher;
    cover_frames(matcher);
    bool *taken = allocate(matcher->frames->count, sizeof(*taken));
    *new = (struct candidates){.items = allocate(translation->source->count, sizeof(*new->items))};
    for (uint32_t i = 0; i < translation->source->count; i++) {
        const struct frame *frame = &translation->source->items[i];
        if (!translation->used[i] || !frame_is_function(frame))
            continue;
        uint32_t target = map_find(&matcher->seen, fingerprint(frame));
        if (target == MAP_ABSENT) {
            new->items[new->count++] = (struct candidate){frame, &translation->traits[i], i, NULL};
        } else {
            translation->targets[i] = target;
            taken[target] = true;
        }
    }
    *known = (struct candidates){.items = allocate(matcher->frames->count, sizeof(*known->items))};
    for (uint32_t i = 0; i < matcher->frames->count; i++)
        if (!taken[i] && frame_is_function(&matcher->frames->items[i]))
            known->items[known->count++] =
                (struct candidate){&matcher->frames->items[i], &matcher->traits[i], i, NULL};
    free(taken);
}

static void match_functions(struct translation *translation)
{
    struct matcher *matcher = translation->matcher;
    struct candidates known, new;
    list_candidates(translation, &known, &new);
    if (new.count && known.count)
        pair_candidates(&known, &new);
    for (const struct candidate *item = new.items; item < new.items + new.count; item++) {
        uint32_t target =
            item->partner ? item->partner->index : add_function(matcher, *item->frame, item->trait);
        matcher->traits[target].build = item->trait->build;
        translation->targets[item->index] = target;
        map_intern(&matcher->seen, fingerprint(item->frame), target);
    }
    free(known.items);
    free(new.items);
}

/* Thread ids differ from run to run, and a thread that has no name of its own has the executable's. */
static const char *lasting_name(const struct run *run, const struct thread *thread)
{
    const char *executable = run_executable(run);
    if (run->pid && thread->tid == run->pid)
        return "main thread";
    if (!thread->name || !*thread->name ||
        (executable && strncmp(thread->name, executable, THREAD_NAME_MAX) == 0))
        return "other threads";
    return thread->name;
}

static uint32_t match_process(struct matcher *matcher, const struct run *run)
{
    char *name = run->has_rank ? allocate_text("rank %u", run->rank)
                               : allocate_text("%s", run->forked ? "forked processes" : "process");
    uint32_t index = frames_intern_marker(matcher->frames, FRAME_THREAD, name);
    free(name);
    return index;
}

static void match_threads(struct translation *translation)
{
    struct map by_label = {0};
    for (uint32_t i = 0; i < translation->source->count; i++)
        if (translation->source->items[i].kind == FRAME_THREAD)
            map_intern(&by_label, hash_text(translation->source->items[i].name, 0), i);
    for (const struct thread *thread = translation->run->threads; by_label.count && thread;
         thread = thread->next) {
        char *label = thread_label(thread);
        uint32_t index = map_find(&by_label, hash_text(label, 0));
        if (index != MAP_ABSENT)
            translation->targets[index] = frames_intern_marker(translation->matcher->frames, FRAME_THREAD,
                                                               lasting_name(translation->run, thread));
        free(label);
    }
    char *label = process_label(translation->run);
    uint32_t index = map_find(&by_label, hash_text(label, 0));
    if (index != MAP_ABSENT)
        translation->targets[index] = match_process(translation->matcher, translation->run);
    free(label);
    map_deinit(&by_label);
}

/* A line is known by its distance from the start of its function, which survives edits above that. */
static uint32_t match_line(const struct translation *translation, struct frame line, uint32_t function)
{
    const struct frame *own = &translation->source->items[function];
    const struct frame *shared = &translation->matcher->frames->items[translation->targets[function]];
    bool is_inside = own->line && shared->line && own->file && line.file && strcmp(own->file, line.file) == 0;
    line.id = hash_number(is_inside ? line.line - own->line : line.line, shared->id + is_inside);
    return frames_intern(translation->matcher->frames, &line);
}

static uint32_t target_of(struct translation *translation, const struct tree *tree, uint32_t node)
{
    uint32_t index = tree->nodes[node].frame;
    const struct frame *frame = &translation->source->items[index];
    if (frame->kind == FRAME_LINE)
        return match_line(translation, *frame, tree->nodes[tree->nodes[node].parent].frame);
    if (translation->targets[index] == ROOT_FRAME)
        translation->targets[index] = frames_intern(translation->matcher->frames, frame);
    return translation->targets[index];
}

void matcher_translate(struct matcher *matcher, struct tree *tree, const struct profile *source,
                       const struct run *run)
{
    struct translation translation = {
        .matcher = matcher,
        .source = &source->frames,
        .run = run,
        .traits = allocate(source->frames.count, sizeof(struct trait)),
        .targets = allocate(source->frames.count, sizeof(uint32_t)),
        .used = allocate(source->frames.count, sizeof(bool)),
    };
    find_traits(&translation, tree);
    match_functions(&translation);
    match_threads(&translation);

    struct tree shared;
    tree_init(&shared);
    uint32_t *nodes = allocate(tree->count, sizeof(*nodes));
    for (uint32_t i = 1; i < tree->count; i++) {
        nodes[i] = tree_child(&shared, nodes[tree->nodes[i].parent], target_of(&translation, tree, i));
        measures_add_sums(&shared.nodes[nodes[i]].measures, &tree->nodes[i].measures);
    }
    tree_deinit(tree);
    *tree = shared;
    free(nodes);
    free(translation.traits);
    free(translation.targets);
    free(translation.used);
}

void matcher_deinit(struct matcher *matcher)
{
    free(matcher->traits);
    map_deinit(&matcher->seen);
}
