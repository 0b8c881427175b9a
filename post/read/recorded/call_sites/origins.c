/* Matches the calls that blocks have counted with the units that they led to. A call that names its callee is
 * matched by that name. For any other, the runtime has noted the functions that it reached, and the counts
 * are deduced from what the named calls leave over. */
#include "post/model/paths/openmp.h"
#include "post/read/recorded/call_sites/division.h"
#include "post/read/recorded/naming/frames.h"
#include "post/support/hash.h"

#include <stdlib.h>

/* How far above a call to look for the node that it was folded onto. */
enum { FARTHEST_FOLD = 4096 };

/* Stands for the frame of outlined code, which depends on the path. */
#define ANY_CONSTRUCT MAP_ABSENT

/* The calls from one place on one path that do not name their callee. */
struct open_call {
    uint64_t count; /* 0 for a library that calls back */
    uint32_t target_count;
};

struct target {
    uint32_t caller, callee, call;
};

struct tallies {
    uint64_t unnamed;        /* those of its calls that no origin has yet */
    uint32_t open_targets;   /* how many targets may have a part of those */
    uint64_t pointer_excess; /* the calls that it makes through pointers, minus its callees' unnamed ones */
};

struct matching {
    struct division *division;
    const struct trace_import *import;
    struct map callees;    /* units, by their parent and name, and by their parent and frame */
    struct map names;      /* a set of units and their names */
    struct map open_calls; /* by unit and call */
    struct open_call *open;
    struct target *targets;
    size_t open_count, open_capacity, target_count, target_capacity;
};

static uint64_t name_of(const struct function_entry *function)
{
    return function && function->stored_name ? hash_of_name(function->stored_name) : 0;
}

/* 0 for a call through a pointer. */
static uint64_t callee_name(const struct call_entry *call)
{
    if (call->record.inlined != TRACE_NO_FRAME)
        return name_of(call->layout->frames[call->record.inlined].function);
    return call->callee ? hash_of_name(call->callee->name) : 0;
}

static struct origin *origin_with(struct division *division, uint32_t index, uint32_t frame)
{
    struct unit_of_tree *unit = &division->units[index];
    uint32_t origin = unit->first_origin;
    while (origin && division->origins[origin].frame != frame)
        origin = division->origins[origin].next;
    if (origin)
        return &division->origins[origin];
    APPEND_TO(division->origins, division->origin_count, division->origin_capacity,
              (struct origin){frame, unit->first_origin, 0});
    unit->first_origin = (uint32_t)division->origin_count - 1;
    unit->origin_count++;
    return &division->origins[unit->first_origin];
}

/* A library that calls back has no site for that. */
static struct origin *origin_of(const struct matching *matching, uint32_t unit, uint32_t index)
{
    struct division *division = matching->division;
    const struct call_entry *call = &matching->import->trace.calls[index];
    uint32_t frame = division->units[unit].frame, library = matching->import->library_frames[index];
    uint32_t caller = caller_frame(matching->import, call,
                                   division->units[host_unit(division, division->units[unit].parent)].frame);
    if (call->record.line && caller != ROOT_FRAME && (library == ROOT_FRAME || library == frame)) {
        frame = frames_intern_site(division->frames, frame, caller, call->file, call->record.line);
        map_intern(&division->origins_by_line, pair_key(unit, call->record.line), frame);
    }
    map_intern(&division->origins_by_call, pair_key(unit, index), frame);
    return origin_with(division, unit, frame);
}

static uint32_t add_folded_unit(struct division *division, uint32_t parent, uint32_t frame)
{
    const struct unit_of_tree unit = {.parent = parent,
                                      .frame = frame,
                                      .depth = division->units[parent].depth + 1,
                                      .root = division->units[parent].root};
    APPEND_TO(division->units, division->unit_count, division->unit_capacity, unit);
    return (uint32_t)division->unit_count - 1;
}

/* The unit that calls of this name are folded onto, or NO_ITEM. */
static uint32_t fold_target(const struct matching *matching, uint32_t unit, uint64_t name)
{
    const struct unit_of_tree *units = matching->division->units;
    for (int steps = 0; units[unit].depth && steps < FARTHEST_FOLD; unit = units[unit].parent, steps++)
        if (units[unit].folded && map_has(&matching->names, hash_number(unit, name)))
            return unit;
    return NO_ITEM;
}

static void add_folded_calls(struct matching *matching, uint32_t caller, uint32_t target,
                             const struct call_count *count)
{
    struct division *division = matching->division;
    uint32_t frame = division->units[target].frame;
    uint32_t unit = map_intern(&matching->callees, pair_key(caller, frame), (uint32_t)division->unit_count);
    if (unit == division->unit_count)
        add_folded_unit(division, caller, frame);
    if (division->units[unit].measures)
        return;
    uint64_t calls = least_number(count->count, division->units[target].folded);
    division->units[target].folded -= calls;
    division->units[unit].calls += calls;
    origin_of(matching, unit, count->call)->calls += calls;
}

static struct open_call *open_call(struct matching *matching, uint32_t caller, uint32_t call)
{
    uint32_t index =
        map_intern(&matching->open_calls, pair_key(caller, call), (uint32_t)matching->open_count);
    if (index == matching->open_count)
        APPEND_TO(matching->open, matching->open_count, matching->open_capacity, (struct open_call){0});
    return &matching->open[index];
}

static void add_count(struct matching *matching, const struct call_count *count, bool has_folds)
{
    uint32_t caller = unit_of_node(matching->division, count->node);
    if (caller == NO_ITEM)
        return;
    uint32_t library = matching->import->library_frames[count->call];
    uint64_t name = library ? 0 : callee_name(&matching->import->trace.calls[count->call]);
    uint32_t callee =
        map_find(&matching->callees, library ? pair_key(caller, library) : hash_number(caller, name));
    uint32_t target =
        callee == MAP_ABSENT && name && has_folds ? fold_target(matching, caller, name) : NO_ITEM;
    if (callee != MAP_ABSENT)
        saturating_add_to(&origin_of(matching, callee, count->call)->calls, count->count);
    else if (target)
        add_folded_calls(matching, caller, target, count);
    else if (!library)
        saturating_add_to(&open_call(matching, caller, count->call)->count, count->count);
}

static void add_target(struct matching *matching, const struct trace_site *site)
{
    struct division *division = matching->division;
    const struct trace_file *trace = &matching->import->trace;
    const struct layout_entry *layout = trace_file_entry(trace, site->code, TRACE_RECORD_LAYOUT);
    uint32_t caller = unit_of_node(division, find_node(division->thread->entry, site->parent));
    uint32_t call = find_call(trace, site->call);
    uint64_t name = layout ? name_of(layout->frames[0].function) : 0;
    if (caller == NO_ITEM || call == MAP_ABSENT || !name || name == callee_name(&trace->calls[call]))
        return;
    uint32_t callee = map_find(&matching->callees, hash_number(caller, name));
    uint32_t folded = callee == MAP_ABSENT ? fold_target(matching, caller, name) : NO_ITEM;
    if (folded && !trace->calls[call].callee)
        division->units[folded].any_line =
            frames_intern_site(division->frames, division->units[folded].frame,
                               division->units[host_unit(division, caller)].frame, NULL, 0);
    /* Since a snapshot, the call may not have been made at all. */
    bool is_made = matching->import->library_frames[call] || open_call(matching, caller, call)->count;
    if (callee == MAP_ABSENT || !is_made || map_has(&division->origins_by_call, pair_key(callee, call)))
        return;
    origin_of(matching, callee, call);
    open_call(matching, caller, call)->target_count++;
    APPEND_TO(matching->targets, matching->target_count, matching->target_capacity,
              (struct target){caller, callee, call});
}

static uint64_t calls_of_origins(const struct division *division, const struct unit_of_tree *unit)
{
    uint64_t calls = 0;
    for (uint32_t origin = unit->first_origin; origin; origin = division->origins[origin].next)
        saturating_add_to(&calls, division->origins[origin].calls);
    return calls;
}

/* A call that has one target gives it all its count, if no pointer on that path has led to uncounted code. A
 * callee that is left with one target's worth of unnamed calls has them from there. */
static void deduce_counts(struct matching *matching)
{
    struct division *division = matching->division;
    SCOPED_FREE struct tallies *tallies = allocate(division->unit_count, sizeof(*tallies));
    for (uint32_t i = 1; i < division->unit_count; i++) {
        const struct unit_of_tree *unit = &division->units[i];
        tallies[i].unnamed = saturating_subtract(unit->calls, calls_of_origins(division, unit));
    }
    SCOPED(map_deinit) struct map seen_calls = {0}, seen_callees = {0};
    const struct target *end = matching->targets + matching->target_count;
    for (const struct target *at = matching->targets; at < end; at++) {
        uint64_t count = open_call(matching, at->caller, at->call)->count;
        tallies[at->callee].open_targets++;
        if (map_add(&seen_calls, pair_key(at->caller, at->call)))
            tallies[at->caller].pointer_excess += count;
        if (count && map_add(&seen_callees, at->callee))
            tallies[at->caller].pointer_excess -= tallies[at->callee].unnamed;
    }
    for (int is_last_pass = 0; is_last_pass <= 1; is_last_pass++) {
        for (const struct target *at = matching->targets; at < end; at++) {
            const struct open_call *call = open_call(matching, at->caller, at->call);
            struct tallies *callee = &tallies[at->callee];
            bool is_whole = call->target_count == 1 && call->count && !tallies[at->caller].pointer_excess;
            uint64_t calls = is_whole ? call->count : callee->unnamed;
            if (is_last_pass ? is_whole || callee->open_targets != 1 : !is_whole)
                continue;
            if (calls > callee->unnamed || (call->count && calls > call->count))
                continue;
            origin_of(matching, at->callee, at->call)->calls += calls;
            callee->unnamed -= calls;
            callee->open_targets--;
        }
    }
}

/* Lists the trace's calls by their caller's frame and their callee's name. */
static void index_calls(struct trace_import *import)
{
    import->next_calls = allocate(import->trace.call_count, sizeof(*import->next_calls));
    for (uint32_t i = 0; i < import->trace.call_count; i++) {
        const struct call_entry *call = &import->trace.calls[i];
        uint32_t caller = caller_frame(import, call, ANY_CONSTRUCT);
        uint32_t first = map_intern(&import->calls_by_ends, hash_number(caller, callee_name(call)), i);
        import->next_calls[i] = first == i ? MAP_ABSENT : import->next_calls[first];
        if (first != i)
            import->next_calls[first] = i;
    }
}

/* A call that began before a snapshot or a fork, under other labels or in another thread may be from any line
 * that names it. */
static void add_possible_origins(const struct matching *matching, uint32_t index)
{
    const struct division *division = matching->division;
    struct trace_import *import = division->thread->import;
    if (!import->next_calls)
        index_calls(import);
    const struct unit_of_tree *unit = &division->units[index];
    uint32_t caller = division->units[host_unit(division, unit->parent)].frame;
    uint64_t key = hash_number(frame_is_construct(&division->frames->items[caller]) ? ANY_CONSTRUCT : caller,
                               name_of(unit->function));
    for (uint32_t call = map_find(&import->calls_by_ends, key); call != MAP_ABSENT;
         call = import->next_calls[call])
        origin_of(matching, index, call);
}

/* Callers and callees count at different moments, so a pause, a crash or a running program can leave their
 * counts apart. Only in the last case is each right, for its own moment. */
static void settle_counts(const struct matching *matching, uint32_t index, bool is_reached_by_target)
{
    struct division *division = matching->division;
    struct unit_of_tree *unit = &division->units[index];
    const struct trace_file *trace = &matching->import->trace;
    uint64_t known = calls_of_origins(division, unit);
    if (known == unit->calls || unit->origin_count == 0)
        return;
    bool may_differ = trace->in_flux && !is_reached_by_target;
    if (unit->origin_count == 1 && (known > unit->calls || may_differ)) {
        division->origins[unit->first_origin].calls = unit->calls;
    } else if (may_differ) {
        unit->calls = known;
    } else if (known > unit->calls) {
        for (uint32_t origin = unit->first_origin; origin; origin = division->origins[origin].next)
            division->origins[origin].calls = 0;
    } else if (!is_reached_by_target) {
        bool is_unknown = trace->header.flags & (TRACE_FLAG_TARGETS_MISSING | TRACE_FLAG_CALLS_MISSING);
        origin_with(division, index, unit->frame)->calls += is_unknown ? 0 : unit->calls - known;
    } else if (unit->origin_count == 1) {
        origin_with(division, index, unit->frame);
    }
}

static bool index_units(struct matching *matching)
{
    const struct division *division = matching->division;
    bool has_folds = false;
    for (uint32_t i = 1; i < division->unit_count; i++) {
        const struct unit_of_tree *unit = &division->units[i];
        uint64_t name = name_of(unit->function);
        if (name)
            map_intern(&matching->callees, hash_number(unit->parent, name), i);
        else if (unit->depth)
            map_intern(&matching->callees, pair_key(unit->parent, unit->frame), i);
        if (unit->folded)
            map_add(&matching->names, hash_number(i, name));
        has_folds |= unit->folded > 0;
    }
    return has_folds;
}

static void finish_unit(const struct matching *matching, uint32_t index, bool is_reached_by_target)
{
    struct division *division = matching->division;
    const struct unit_of_tree unit = division->units[index];
    settle_counts(matching, index, is_reached_by_target);
    if (name_of(unit.function) &&
        (unit.calls == 0 || (unit.slot && unpack_slot(unit.slot).details.adopted != 0)))
        add_possible_origins(matching, index);
    if (unit.folded) {
        uint32_t rest = add_folded_unit(division, index, unit.frame);
        division->units[rest].calls = unit.folded;
        origin_with(division, rest, unit.any_line ? unit.any_line : unit.frame)->calls = unit.folded;
    }
}

void find_origins(struct division *division)
{
    const struct thread_entry *entry = division->thread->entry;
    struct matching matching = {division, .import = division->thread->import};
    bool has_folds = index_units(&matching);
    for (size_t i = 0; i < entry->call_count_count; i++)
        add_count(&matching, &entry->call_counts[i], has_folds);
    for (size_t i = 0; i < entry->chain_site_count; i++)
        if (entry->chain_sites[i].record.kind == TRACE_SITE_TARGET)
            add_target(&matching, &entry->chain_sites[i].record);
    if (matching.targets && !(matching.import->trace.header.flags & TRACE_FLAG_TARGETS_MISSING))
        deduce_counts(&matching);

    size_t count = division->unit_count;
    SCOPED_FREE bool *is_reached = allocate(count, sizeof(*is_reached));
    for (size_t i = 0; matching.targets && i < matching.target_count; i++)
        is_reached[matching.targets[i].callee] = true;
    for (uint32_t i = 1; i < count; i++)
        finish_unit(&matching, i, is_reached[i]);
    map_deinit(&matching.callees);
    map_deinit(&matching.names);
    map_deinit(&matching.open_calls);
    free(matching.open);
    free(matching.targets);
}
