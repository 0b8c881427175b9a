/* Takes a thread through the steps of division.h, and gives each cell its part of its unit's measures. */
#include "post/read/recorded/call_sites/site_trees.h"

#include "post/read/recorded/call_sites/division.h"

#include <math.h>
#include <stdlib.h>

/* A total that is this close to its timestamps is a measured one, and time without a site that is no more
 * than this share does not make the others lower bounds. */
static const double tolerance = 0.02;

enum { CALL_METRICS = 1U << METRIC_CALLS | 1U << METRIC_LIBRARY_CALLS | 1U << METRIC_FOLDED };
enum { ENDING_METRICS = 1U << METRIC_RETURNS | 1U << METRIC_JUMPS | 1U << METRIC_OPEN };

struct output {
    struct division *division;
    struct tree *tree;
    uint32_t *unmade; /* room for the cells of one path */
    size_t capacity;
};

static void add_units(struct division *division, uint32_t root, const struct tree *tree)
{
    uint32_t first = division->first_units[root] = (uint32_t)division->unit_count;
    for (const struct node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        const uint64_t *values = node->measures.values;
        uint64_t calls = values[measures_count_metric(&node->measures)];
        uint64_t folded = least_number(values[METRIC_FOLDED], calls);
        const struct unit_of_tree unit = {
            .measures = &node->measures,
            .parent = first + node->parent,
            .frame = node->frame,
            .depth = node == tree->nodes ? 0 : division->units[first + node->parent].depth + 1,
            .root = root,
            .is_line = division->frames->items[node->frame].kind == FRAME_LINE,
            .calls = calls - folded,
            .folded = folded};
        APPEND_TO(division->units, division->unit_count, division->unit_capacity, unit);
    }
}

static void identify_units(struct division *division)
{
    const struct thread_import *thread = division->thread;
    for (size_t i = 0; i < thread->borrowed_count; i++) {
        const struct borrowed_node *node = &thread->borrowed[i];
        division->units[division->first_units[node->root] + node->tree_node].function = node->function;
    }
    for (uint32_t i = 1; i < thread->count; i++) {
        if (thread->paths[i].unused || !thread->paths[i].slot)
            continue;
        struct unit_of_tree *unit = &division->units[unit_of_path(division, i)];
        unit->slot = thread->paths[i].slot;
        unit->function = trace_file_entry(&thread->import->trace, unpack_slot(unit->slot).node.function,
                                          TRACE_RECORD_FUNCTION);
    }
}

/* A cell gets its node, and those above it, once it has something to hold. The result moves with the tree. */
static struct measures *measures_of(struct output *output, const struct cell *wanted)
{
    struct cell *cells = output->division->cells;
    size_t count = 0;
    for (uint32_t at = (uint32_t)(wanted - cells); cells[at].parent && !cells[at].node; at = cells[at].parent)
        APPEND_TO(output->unmade, count, output->capacity, at);
    while (count > 0) {
        struct cell *cell = &cells[output->unmade[--count]];
        cell->node = tree_child(output->tree, cells[cell->parent].node, cell->frame);
    }
    return &output->tree->nodes[wanted->node].measures;
}

static void forget(struct measures *measures, uint32_t metrics)
{
    for (uint32_t left = metrics; left; left &= left - 1)
        measures->values[__builtin_ctz(left)] = 0;
    measures->known &= ~metrics;
}

/* Rounds so that the parts add up to the whole. `left` is the sum of this weight and the later ones. */
static uint64_t take_part(uint64_t *whole, double weight, double left)
{
    uint64_t part = weight <= 0                    ? 0
                    : weight >= left * (1 - 1e-12) ? *whole
                                                   : scale_number(*whole, weight / left);
    *whole = saturating_subtract(*whole, part);
    return part;
}

static double weight_for(const struct cell *cell, enum metric metric)
{
    if (metric == METRIC_BLOCKED_NS || metric == METRIC_PREEMPTED_NS)
        return cell->ns[metric == METRIC_BLOCKED_NS ? SPELL_BLOCKED : SPELL_PREEMPTED];
    return metric >= METRIC_SAMPLES ? cell->sampled_ns : cell->ns[SPELL_RUNNING];
}

/* Moves a metric from `rest` to the cells that have time. */
static void divide_metric(struct output *output, const struct unit_of_tree *unit, struct measures *rest,
                          enum metric metric)
{
    if (!measures_know(rest, metric))
        return;
    double left = 0;
    FOR_EACH_CELL (cell, output->division, unit)
        left += cell->has_time ? weight_for(cell, metric) : 0;
    FOR_EACH_CELL (cell, output->division, unit) {
        if (!cell->has_time)
            continue;
        uint64_t part = take_part(&rest->values[metric], weight_for(cell, metric), left);
        left -= weight_for(cell, metric);
        measures_record(measures_of(output, cell), metric, part);
        if (metric > METRIC_SELF_NS && metric < METRIC_SAMPLES)
            measures_record(measures_of(output, cell), METRIC_SELF_NS, part);
    }
    if (!rest->values[metric])
        forget(rest, 1U << metric);
}

static uint16_t marks_of_division(const struct unit_of_tree *unit, const struct cell *cell)
{
    bool is_measured = unit->is_fully_timed && cell->timed_calls &&
                       fabs(cell->running_ns - cell->target_ns) <= tolerance * cell->target_ns;
    if (is_measured)
        return unit->has_sampled_callees ? MARK_SELF_ESTIMATED : 0;
    bool is_sampled = !unit->is_fully_timed && cell->sampled_ns > 0;
    return MARK_SELF_ESTIMATED | MARK_TOTAL_ESTIMATED |
           (is_sampled ? MARK_SELF_SAMPLED | MARK_TOTAL_SAMPLED : 0);
}

/* Gives the cells their `calls`. Those that timestamps have not counted are by their own origin only. */
static void place_calls(struct division *division, uint32_t index)
{
    const struct unit_of_tree *unit = &division->units[index];
    bool are_all_placed = unit->is_fully_timed;
    FOR_EACH_CELL (cell, division, unit)
        are_all_placed &= !(cell->timed_calls && cell->vagueness);
    uint64_t left = are_all_placed ? 0 : unit->calls;
    FOR_EACH_CELL (cell, division, unit)
        cell->calls = are_all_placed ? cell->timed_calls : 0;
    for (uint32_t at = unit->first_origin; at && left; at = division->origins[at].next) {
        const struct origin *origin = &division->origins[at];
        uint32_t cell = cell_below(division, division->units[unit->parent].vague_cell, index, origin->frame);
        division->cells[cell].calls += origin->calls;
        left = saturating_subtract(left, origin->calls);
    }
    division->cells[unit->vague_cell].calls += left;
}

/* Returns the unit's marks for all its cells. */
static uint16_t choose_timed_cells(const struct division *division, const struct unit_of_tree *unit,
                                   bool *is_divided)
{
    uint32_t any_line = unit->origin_count > 1 ? division->cells[unit->vague_cell].frame : ROOT_FRAME;
    double vague_ns = 0;
    uint32_t with_time = 0;
    bool is_apart = false;
    FOR_EACH_CELL (cell, division, unit) {
        vague_ns += cell->frame == any_line ? cell->total_ns : 0;
        with_time += cell->total_ns >= 1;
        is_apart |= unit->calls && cell->total_ns >= 1 && !cell->calls && cell->frame != any_line;
    }
    bool are_lower_bounds = vague_ns > tolerance * unit->total_ns;
    FOR_EACH_CELL (cell, division, unit)
        cell->has_time = cell->total_ns >= 1 || (cell->calls && !is_apart && !are_lower_bounds);
    *is_divided = with_time > 1 || unit->origin_count > 1;
    bool lacks_counts = unit->origin_count > 1 && division->cells[unit->vague_cell].calls;
    return (is_apart ? MARK_COUNTED_APART : 0) | (are_lower_bounds || lacks_counts ? MARK_PARTLY_TIMED : 0);
}

static void record_calls(struct measures *measures, const struct measures *whole, uint64_t calls,
                         bool have_returned)
{
    measures_record(measures, measures_count_metric(whole), calls);
    if (measures_know(whole, METRIC_FOLDED))
        measures_record(measures, METRIC_FOLDED, 0);
    for (enum metric metric = METRIC_RETURNS; have_returned && metric <= METRIC_OPEN; metric++)
        measures_record(measures, metric, metric == METRIC_RETURNS ? calls : 0);
}

static void write_folded_calls(struct output *output, const struct unit_of_tree *unit)
{
    FOR_EACH_CELL (cell, output->division, unit) {
        if (!cell->calls)
            continue;
        struct measures *measures = measures_of(output, cell);
        measures_record(measures, METRIC_CALLS, cell->calls);
        measures_record(measures, METRIC_FOLDED, cell->calls);
        measures->marks |= MARK_COUNTED_APART;
    }
}

static bool holds_anything(const struct measures *measures)
{
    for (uint32_t left = measures->known; left; left &= left - 1)
        if (measures->values[__builtin_ctz(left)])
            return true;
    return false;
}

/* What no evidence divides, such as allocations, goes to the cell that has all the calls, or else to the
 * vague one. */
static void write_unit(struct output *output, const struct unit_of_tree *unit)
{
    const struct division *division = output->division;
    const struct measures *whole = unit->measures;
    struct measures rest = {0};
    measures_add_sums(&rest, whole);
    bool have_returned =
        measures_know(whole, METRIC_RETURNS) && !whole->values[METRIC_FOLDED] &&
        whole->values[METRIC_RETURNS] == unit->calls &&
        !(whole->values[METRIC_JUMPS] | whole->values[METRIC_OPEN] | whole->values[METRIC_UNDECIDED]);
    forget(&rest, (unit->calls ? CALL_METRICS : 0) | (unit->calls && have_returned ? ENDING_METRICS : 0));
    rest.values[METRIC_CALLS] = rest.values[METRIC_FOLDED] = 0; /* folded calls have units of their own */
    bool is_divided;
    uint16_t marks = choose_timed_cells(division, unit, &is_divided);
    bool has_parts = measures_know(whole, METRIC_CPU_NS);
    for (enum metric metric = METRIC_SELF_NS + has_parts; metric <= METRIC_SAMPLE_US_SQUARED; metric++)
        divide_metric(output, unit, &rest, metric);
    if (has_parts)
        rest.values[METRIC_SELF_NS] =
            rest.values[METRIC_CPU_NS] + rest.values[METRIC_BLOCKED_NS] + rest.values[METRIC_PREEMPTED_NS];

    const struct cell *home = &division->cells[unit->vague_cell];
    bool has_cell = false;
    FOR_EACH_CELL (cell, division, unit) {
        if (!cell->calls && !cell->has_time)
            continue;
        struct measures *measures = measures_of(output, cell);
        has_cell = true;
        measures->marks |= marks | (cell->has_time ? whole->marks : whole->marks & MARK_UNINSTRUMENTED);
        measures->marks |= cell->has_time && is_divided ? marks_of_division(unit, cell) : 0;
        if (cell->calls)
            record_calls(measures, whole, cell->calls, have_returned);
        if (cell->calls && cell->calls == unit->calls &&
            !frame_is_of_any_line(&division->frames->items[cell->frame])) {
            distribution_merge(&measures->durations, whole->durations);
            home = cell;
        }
    }
    if (!rest.values[METRIC_SELF_NS] && has_cell)
        forget(&rest, 1U << METRIC_SELF_NS);
    rest.marks = has_cell ? 0 : rest.marks;
    bool is_borrowed = unit->function && !unit->slot;
    if (holds_anything(&rest) || (!has_cell && !is_borrowed) || home->node)
        measures_add_sums(measures_of(output, home), &rest);
}

static void write_trees(struct division *division, struct thread **parts)
{
    struct output output = {.division = division};
    for (uint32_t i = 1; i < division->unit_count; i++) {
        const struct unit_of_tree *unit = &division->units[i];
        output.tree = &parts[unit->root]->site_tree;
        if (unit->depth == 0) {
            tree_init(output.tree);
            continue;
        }
        place_calls(division, i);
        (unit->measures ? write_unit : write_folded_calls)(&output, unit);
    }
    free(output.unmade);
}

void build_site_trees(const struct thread_import *thread, struct thread **parts)
{
    struct division division = {thread, &thread->import->profile->frames,
                                .first_units = allocate(thread->count, sizeof(*division.first_units))};
    APPEND_TO(division.units, division.unit_count, division.unit_capacity, (struct unit_of_tree){0});
    APPEND_TO(division.origins, division.origin_count, division.origin_capacity, (struct origin){0});
    APPEND_TO(division.cells, division.cell_count, division.cell_capacity, (struct cell){0});
    for (uint32_t i = 0; i < thread->count; i++)
        if (parts[i])
            add_units(&division, i, &parts[i]->tree);
    identify_units(&division);
    find_origins(&division);
    gather_evidence(&division, parts);
    reader_unlock(thread->import->reader);
    fit_times(&division);
    reader_lock(thread->import->reader);
    write_trees(&division, parts);
    for (uint32_t i = 0;
         thread->import->reader->options.site_trees == SITE_TREES_INSTEAD && i < thread->count; i++) {
        if (!parts[i])
            continue;
        tree_deinit(&parts[i]->tree);
        parts[i]->tree = parts[i]->site_tree;
        parts[i]->site_tree = (struct tree){0};
    }
    free(division.first_units);
    free(division.units);
    free(division.origins);
    free(division.cells);
    map_deinit(&division.origins_by_call);
    map_deinit(&division.origins_by_line);
    map_deinit(&division.cells_by_frame);
}
