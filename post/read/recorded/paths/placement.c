#include "post/read/recorded/paths/placement.h"

#include "post/model/paths/openmp.h"

#include <stdlib.h>

/* How far above the top to look for a function: past any inlining, and as far as most folds lead. */
enum { FARTHEST_ANCESTOR = 256 };

#define NO_PATH MAP_ABSENT

void placer_init(struct placer *placer, struct thread_import *thread, bool whole_chains)
{
    *placer = (struct placer){.thread = thread,
                              .first_waiting = allocate(thread->count, sizeof(uint32_t)),
                              .next_waiting = allocate(thread->count, sizeof(uint32_t)),
                              .node_count = thread->count,
                              .whole_chains = whole_chains};
    for (uint32_t i = thread->count - 1; i > 0; i--) {
        if (is_root(thread, i))
            continue;
        uint32_t parent = thread->times[i].parent ? thread->times[i].parent : thread->paths[i].root;
        placer->next_waiting[i] = placer->first_waiting[parent];
        placer->first_waiting[parent] = i;
        map_add(&placer->counted, thread->paths[i].frame);
    }
    const struct trace_import *import = thread->import;
    FOR_EACH_ENTRY (function_entry, function, import->trace.functions)
        if (function->record.truncated_entries)
            map_add(&placer->counted, import->frames[function->entry.index]);
}

void placer_deinit(struct placer *placer)
{
    free(placer->first_waiting);
    free(placer->next_waiting);
    map_deinit(&placer->children);
    map_deinit(&placer->counted);
}

static struct map *children_of(struct placer *placer, uint32_t parent)
{
    if (parent < placer->node_count) {
        for (uint32_t i = placer->first_waiting[parent]; i; i = placer->next_waiting[i])
            map_intern(&placer->children, pair_key(parent, placer->thread->paths[i].frame), i);
        placer->first_waiting[parent] = 0;
    }
    return &placer->children;
}

static uint32_t uncounted_child(struct placer *placer, uint32_t parent, uint32_t frame)
{
    struct thread_import *thread = placer->thread;
    uint32_t child = map_intern(children_of(placer, parent), pair_key(parent, frame), thread->count);
    if (child < thread->count)
        return child;
    const struct frame *named = &thread->import->profile->frames.items[frame];
    if (named->kind == FRAME_TRUNCATED ||
        (thread->paths[parent].is_truncated && map_has(&placer->counted, frame)))
        return add_path(thread, (struct path){.frame = frame, .is_truncated = true, .unused = true},
                        (struct path_time){.parent = parent,
                                           .counting = thread->times[parent].counting,
                                           .incomplete = true});
    add_path(thread,
             (struct path){.frame = frame, .is_uninstrumented = frame_is_function(named), .unused = true},
             (struct path_time){.parent = parent});
    thread->shares[child].counted_path = thread->shares[parent].counted_path;
    return child;
}

uint32_t place_truncated(struct placer *placer, uint32_t parent, const struct function_entry *function)
{
    const struct trace_import *import = placer->thread->import;
    uint32_t marker = uncounted_child(placer, parent, frames_intern_truncated(&import->profile->frames));
    return function ? uncounted_child(placer, marker, import->frames[function->entry.index]) : marker;
}

uint32_t place_marker(struct placer *placer, uint32_t parent, const char *name)
{
    struct frames *frames = &placer->thread->import->profile->frames;
    return uncounted_child(placer, parent, frames_intern_marker(frames, FRAME_UNPLACED, name));
}

uint32_t place_callee(struct placer *placer, uint32_t parent, uint32_t callee)
{
    return callee == ROOT_FRAME ? parent : uncounted_child(placer, parent, callee);
}

static bool is_counted(const struct placer *placer, const struct place_level *level)
{
    return map_has(&placer->counted, level->frame);
}

/* Follows levels `first` to `end` through existing nodes. Those with no node are passed over, as the
 * hooks passed over them, but the last must have one. */
static uint32_t descend(struct placer *placer, uint32_t path, const struct place_level *first,
                        const struct place_level *end)
{
    for (const struct place_level *level = first; level < end; level++) {
        uint32_t child = map_find(children_of(placer, path), pair_key(path, level->frame));
        if (child != MAP_ABSENT && placer->thread->paths[child].slot)
            path = child;
        else if (level + 1 == end)
            return NO_PATH;
    }
    return path;
}

/* The frame of the function whose code runs on a path: a zone has none of its own. */
static uint32_t host_frame(const struct thread_import *thread, uint32_t path)
{
    for (int steps = 0; thread->paths[path].is_zone && steps < FARTHEST_ANCESTOR; steps++)
        path = thread->times[path].parent;
    return thread->paths[path].frame;
}

/* Returns what follows the innermost level that is this path's function, or NULL. */
static const struct place_level *after_level_of(const struct placer *placer, uint32_t path,
                                                const struct place_level *first,
                                                const struct place_level *end)
{
    for (uint32_t frame = host_frame(placer->thread, path); end > first; end--)
        if (end[-1].frame == frame)
            return end;
    return NULL;
}

/* Finds the path of the level before `end`. Chains are matched from their inner end, which withstands
 * inlined recursion and levels that DWARF omits. */
static uint32_t find_counted_path(struct placer *placer, uint32_t top, const struct code_place *place,
                                  const struct place_level *end)
{
    const struct place_level *first = place->levels;
    const struct place_level *rest = after_level_of(placer, top, first, end);
    if (rest)
        return descend(placer, top, rest, end);

    /* A callee, before its entry hook or after its exit hook. */
    const struct place_level *outermost = first;
    while (!is_counted(placer, outermost))
        outermost++;
    uint32_t callee = descend(placer, top, outermost, outermost + 1);
    uint32_t found = callee == NO_PATH ? NO_PATH : descend(placer, callee, outermost + 1, end);
    /* With no debug information, the code of a call that was inlined looks like its host's. */
    if (found != NO_PATH || !place->knows_inlining)
        return found;

    /* Code that was moved in among an inlined neighbour's, or a callee that is about to be folded. */
    const struct path_time *times = placer->thread->times;
    for (uint32_t at = times[top].parent, steps = 0; at && steps < FARTHEST_ANCESTOR; steps++) {
        if ((rest = after_level_of(placer, at, first, end)))
            return descend(placer, at, rest, end);
        at = times[at].parent;
    }
    return NO_PATH;
}

static struct placement extend(struct placer *placer, struct placement placement,
                               const struct place_level *first, const struct place_level *end)
{
    for (const struct place_level *level = first; level < end; level++)
        placement = (struct placement){uncounted_child(placer, placement.path, level->frame), level};
    return placement;
}

static struct placement place_without_hooks(struct placer *placer, uint32_t from, uint32_t callee,
                                            const struct code_place *place)
{
    const struct frame *frames = placer->thread->import->profile->frames.items;
    if (callee != ROOT_FRAME && (place->is_stub || is_openmp_entry(frames[callee].name)))
        return (struct placement){.path = place_callee(placer, from, callee)};
    if (place->levels->frame != callee)
        from = place_callee(placer, from, callee);
    const struct place_level *first = place->levels;
    const struct place_level *end = first + (placer->whole_chains || place->is_in_program ? place->depth : 1);
    if (place->is_split_part && from && placer->thread->paths[from].frame == first->frame)
        return extend(placer, (struct placement){from, first}, first + 1, end);
    return extend(placer, (struct placement){.path = from}, first, end);
}

/* Code of counted functions that have no node below `top`. */
static struct placement place_without_path(struct placer *placer, uint32_t top,
                                           const struct code_place *place)
{
    const struct place_level *first = place->levels;
    const struct place_level *end = first + place->depth;
    const struct place_level *rest = after_level_of(placer, top, first, end);
    while (!rest && !is_counted(placer, first))
        first++;
    struct placement from = {top, rest ? rest - 1 : NULL};
    if (!placer->thread->paths[top].is_truncated)
        from.path = place_truncated(placer, top, NULL);
    return extend(placer, from, rest ? rest : first, end);
}

static bool has_inner_level(const struct code_place *place, uint32_t frame)
{
    for (uint32_t i = 1; i < place->depth; i++)
        if (place->levels[i].frame == frame)
            return true;
    return false;
}

/* Makes a copy of the place whose first level is the path that runs the body: mostly a construct's. */
static const struct code_place *adopt_outlined_code(struct placer *placer, uint32_t top,
                                                    const struct code_place *place, struct code_place *copy)
{
    const struct thread_import *thread = placer->thread;
    while (thread->times[top].parent &&
           (thread->paths[top].is_zone || has_inner_level(place, thread->paths[top].frame)))
        top = thread->times[top].parent;
    *copy = *place;
    copy->levels =
        arena_duplicate(&thread->import->trace.arena, place->levels, place->depth * sizeof(*place->levels));
    copy->levels->frame = thread->paths[top].frame;
    return copy;
}

struct placement place_code(struct placer *placer, uint32_t from, uint32_t callee,
                            const struct code_place *place)
{
    const struct thread_import *thread = placer->thread;
    struct placement stay = {.path = from};
    uint32_t top = thread->shares[from].counted_path;
    if (place->depth == 0 || !place->levels || is_barrier(&thread->paths[top]))
        return stay;
    struct code_place adopted;
    if (place->is_outlined && top != 0)
        place = adopt_outlined_code(placer, top, place, &adopted);
    const struct place_level *first = place->levels;
    const struct place_level *end = first + place->depth;
    if (top == 0)
        return place_without_hooks(placer, from, ROOT_FRAME, place);

    const struct place_level *counted_end = end;
    while (counted_end > first && !is_counted(placer, counted_end - 1))
        counted_end--;
    if (counted_end > first && thread->paths[top].is_truncated)
        return place_without_path(placer, top, place);
    uint32_t node = counted_end > first ? find_counted_path(placer, top, place, counted_end) : NO_PATH;
    if (node != NO_PATH)
        return extend(placer, (struct placement){node, counted_end - 1}, counted_end, end);
    /* The hooks say that this function was not called here: the optimizer has shared its code, or the call
     * has no path. */
    if (counted_end > first)
        return thread->times[top].has_truncated_callees ? place_without_path(placer, top, place) : stay;
    return place_without_hooks(placer, from, place->is_counting ? ROOT_FRAME : callee, place);
}
