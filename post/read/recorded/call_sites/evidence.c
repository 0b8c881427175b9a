/* Finds the cell of each sample, wait and timed call. Three things tell which origins it was under: the chain
 * that the runtime noted, the innermost call that was being made, and the lines of its address. */
#include "post/read/recorded/call_sites/division.h"
#include "post/read/recorded/naming/frames.h"

#include <math.h>
#include <stdlib.h>

/* What lies deeper is left vague, since each level costs time for each sample. */
enum { DEEPEST_PATH = 2048 };

struct level {
    uint32_t unit;
    uint32_t origin; /* its frame, or ROOT_FRAME */
};

struct search {
    struct division *division;
    const struct trace_file *trace;
    struct map links; /* indexes in the thread's `chain_sites`, by the chain that each ends */
    struct level levels[DEEPEST_PATH + 1];
    uint32_t depth;
    uint32_t calls[DEEPEST_PATH]; /* of the chain, from the innermost */
};

struct clues {
    uint32_t unit;
    uint32_t path; /* of the thread's */
    uint32_t top;  /* the depth of the call that the runtime had found */
    uint64_t chain;
    uint32_t call;                  /* or MAP_ABSENT */
    const struct code_place *place; /* or NULL */
};

uint32_t cell_below(struct division *division, uint32_t parent, uint32_t index, uint32_t frame)
{
    struct unit_of_tree *unit = &division->units[index];
    if (unit->vague_cell && division->cells[unit->vague_cell].parent == parent &&
        (!frame || unit->origin_count < 2))
        return unit->vague_cell;
    bool is_vague = unit->origin_count > 1 && !frame;
    if (unit->origin_count < 2)
        frame = unit->origin_count ? division->origins[unit->first_origin].frame : unit->frame;
    else if (is_vague && unit->vague_cell)
        frame = division->cells[unit->vague_cell].frame;
    else if (is_vague)
        frame = frames_intern_site(division->frames, unit->frame,
                                   division->units[host_unit(division, unit->parent)].frame, NULL, 0);
    uint32_t next = (uint32_t)division->cell_count;
    uint32_t cell =
        unit->vague_cell ? map_intern(&division->cells_by_frame, pair_key(parent, frame), next) : next;
    if (cell == next) {
        const struct cell added = {parent, index, frame, unit->first_cell,
                                   .vagueness = division->cells[parent].vagueness + is_vague};
        APPEND_TO(division->cells, division->cell_count, division->cell_capacity, added);
        unit->first_cell = cell;
    }
    return cell;
}

static bool choose(struct search *search, uint32_t depth, uint32_t call)
{
    uint32_t origin =
        depth <= search->depth && call != MAP_ABSENT
            ? map_find(&search->division->origins_by_call, pair_key(search->levels[depth].unit, call))
            : MAP_ABSENT;
    if (origin != MAP_ABSENT)
        search->levels[depth].origin = origin;
    return origin != MAP_ABSENT;
}

static uint32_t host_depth(const struct search *search, uint32_t depth)
{
    return search->division->units[host_unit(search->division, search->levels[depth].unit)].depth;
}

/* `call` is made at this depth, and so tells by which calls that level and its hosts were entered. */
static void choose_around(struct search *search, uint32_t depth, uint32_t call)
{
    for (; depth > 0 && depth <= search->depth; depth--) {
        const struct call_entry *entry = &search->trace->calls[call];
        if (entry->record.within == TRACE_NO_FRAME)
            return;
        call = entry->layout->first_call + entry->record.within;
        depth = host_depth(search, depth);
        if (!choose(search, depth, call))
            return;
    }
}

/* Each of the search's calls is for the first level, after that of the call before it, which it has led to.
 */
static void follow_calls(struct search *search, uint32_t count)
{
    for (uint32_t first = 1; count-- > 0;) {
        uint32_t depth = first;
        while (depth <= search->depth && !choose(search, depth, search->calls[count]))
            depth++;
        if (depth > search->depth)
            continue;
        choose_around(search, depth - 1, search->calls[count]);
        first = depth + 1;
    }
}

static void follow_chain(struct search *search, uint64_t chain)
{
    const struct site_entry *sites = search->division->thread->entry->chain_sites;
    uint32_t count = 0;
    for (uint32_t link; count < search->depth && (link = map_find(&search->links, chain)) != MAP_ABSENT;) {
        search->calls[count++] = find_call(search->trace, sites[link].record.call);
        chain = sites[link].record.address;
    }
    follow_calls(search, count);
}

/* The calls that led to the nearest construct on a path may have been another thread's. */
static void follow_origin(struct search *search, uint32_t path)
{
    const struct thread_import *thread = search->division->thread;
    for (uint32_t steps = 0; path && !has_origin(&thread->paths[path]) && steps < DEEPEST_PATH; steps++)
        path = thread->times[path].parent;
    uint32_t count = 0;
    for (const struct construct_entry *at = thread->paths[path].construct;
         at && at->record.kind != TRACE_CONSTRUCT_THREAD; at = at->parent ? at->parent->construct : NULL)
        for (uint32_t i = at->record.step_count; i-- > 0 && count < search->depth;)
            if (at->step_records[i].call)
                search->calls[count++] = find_call(search->trace, at->step_records[i].call);
    follow_calls(search, count);
}

static void follow_call(struct search *search, uint32_t top, uint32_t call)
{
    if (call == MAP_ABSENT || top > search->depth)
        return;
    bool is_inlined = search->trace->calls[call].record.inlined != TRACE_NO_FRAME;
    uint32_t callee = is_inlined ? host_depth(search, top) : top + 1;
    if (choose(search, callee, call) || !is_inlined)
        choose_around(search, callee - 1, call);
}

/* Functions that are not counted may lie between two levels of the place that are next to each other here. */
static void follow_lines(struct search *search, const struct code_place *place)
{
    const struct division *division = search->division;
    const struct unit_of_tree *units = division->units;
    uint32_t depth = search->depth;
    depth = host_depth(search, depth - units[search->levels[depth].unit].is_line);
    uint32_t at = place->levels ? place->depth : 0;
    while (at > 0 && place->levels[at - 1].frame != units[search->levels[depth].unit].frame)
        at--;
    for (; at > 1 && depth > 1; at--) {
        uint32_t caller = host_depth(search, depth - 1);
        if (place->levels[at - 2].frame != units[search->levels[caller].unit].frame)
            continue;
        uint32_t origin = map_find(&division->origins_by_line,
                                   pair_key(search->levels[depth].unit, place->levels[at - 2].line));
        if (origin != MAP_ABSENT)
            search->levels[depth].origin = origin;
        depth = caller;
    }
}

static struct cell *find_cell(struct search *search, const struct clues *clues)
{
    struct division *division = search->division;
    const struct unit_of_tree *unit = &division->units[clues->unit];
    if (division->cells[unit->vague_cell].vagueness == 0 || unit->depth > DEEPEST_PATH)
        return &division->cells[unit->vague_cell];
    search->depth = unit->depth;
    for (uint32_t depth = unit->depth + 1, at = clues->unit; depth-- > 0; at = division->units[at].parent)
        search->levels[depth] = (struct level){at, ROOT_FRAME};
    follow_call(search, clues->top, clues->call);
    if (clues->place)
        follow_lines(search, clues->place);
    follow_chain(search, clues->chain);
    follow_origin(search, clues->path);
    uint32_t cell = division->units[search->levels[0].unit].vague_cell;
    for (const struct level *level = search->levels + 1; level <= search->levels + search->depth; level++)
        cell = cell_below(division, cell, level->unit, level->origin);
    return &division->cells[cell];
}

static void add_timed_calls(struct search *search, const struct trace_site *site)
{
    struct division *division = search->division;
    uint32_t node = find_node(division->thread->entry, site->parent), unit = unit_of_node(division, node);
    if (unit == NO_ITEM || site->count == 0)
        return;
    struct cell *cell = find_cell(search, &(struct clues){unit, division->thread->node_paths[node],
                                                          division->units[unit].depth, site->address,
                                                          find_call(search->trace, site->call), NULL});
    const struct trace_import *import = division->thread->import;
    double cost = import->reader->options.raw_times ? 0 : import->costs.inline_timed_inner;
    cell->timed_ns += fmax((double)site->ns * ns_per_tick(search->trace) - (double)site->count * cost, 1);
    saturating_add_to(&cell->timed_calls, site->count);
    saturating_add_to(&division->units[unit].timed_calls, site->count);
}

/* `part` is NULL for what has no chain. */
static void add_part(struct search *search, struct thread **parts, const struct placed_site *placed,
                     const struct trace_site *part, double ns)
{
    struct division *division = search->division;
    const struct path *path = &division->thread->paths[placed->path];
    if (ns <= 0 || !parts[path->root])
        return;
    uint32_t line =
        placed->line ? tree_find_child(&parts[path->root]->tree, path->tree_node, placed->line) : 0;
    struct clues clues = {.unit = division->first_units[path->root] + (line ? line : path->tree_node),
                          .path = placed->path,
                          .top = division->units[unit_of_path(division, placed->top)].depth,
                          .chain = part ? part->address : 0,
                          .call = placed->call,
                          .place = placed->place};
    if (part && part->call)
        clues.call = find_call(search->trace, part->call);
    find_cell(search, &clues)->ns[placed->kind] += ns;
}

static void add_samples_and_waits(struct search *search, struct thread **parts)
{
    const struct thread_import *thread = search->division->thread;
    SCOPED(map_deinit) struct map by_ref = {0};
    SCOPED_FREE double *chained = allocate(thread->placed_count, sizeof(*chained));
    for (uint32_t i = 0; i < thread->placed_count; i++)
        if (thread->placed[i].entry && thread->placed[i].entry->record.ns)
            map_intern(&by_ref, thread->placed[i].entry->ref, i);
    for (size_t i = 0; i < thread->entry->chain_site_count; i++) {
        const struct trace_site *part = &thread->entry->chain_sites[i].record;
        uint32_t index = part->kind == TRACE_SITE_CHAINED_PART ? map_find(&by_ref, part->parent) : MAP_ABSENT;
        if (index == MAP_ABSENT)
            continue;
        const struct placed_site *placed = &thread->placed[index];
        double share = (double)part->ns / (double)placed->entry->record.ns;
        chained[index] += share;
        add_part(search, parts, placed, part, placed->ns * share);
    }
    for (size_t i = 0; i < thread->placed_count; i++)
        add_part(search, parts, &thread->placed[i], NULL, floor(thread->placed[i].ns * (1 - chained[i])));
}

void gather_evidence(struct division *division, struct thread **parts)
{
    const struct thread_entry *entry = division->thread->entry;
    for (uint32_t i = 1; i < division->unit_count; i++) {
        struct unit_of_tree *unit = &division->units[i];
        unit->vague_cell = cell_below(division, division->units[unit->parent].vague_cell, i, ROOT_FRAME);
    }
    SCOPED_FREE struct search *search = allocate(1, sizeof(*search));
    search->division = division;
    search->trace = &division->thread->import->trace;
    for (uint32_t i = 0; i < entry->chain_site_count; i++) {
        const struct trace_site *site = &entry->chain_sites[i].record;
        if (site->kind == TRACE_SITE_LINK)
            map_intern(&search->links, trace_chain(site->address, site->call), i);
    }
    for (size_t i = 0; i < entry->chain_site_count; i++)
        if (entry->chain_sites[i].record.kind == TRACE_SITE_CHAINED_CALLS)
            add_timed_calls(search, &entry->chain_sites[i].record);
    add_samples_and_waits(search, parts);
    map_deinit(&search->links);
}
