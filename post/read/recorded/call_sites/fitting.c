/* Divides each unit's self time among its cells. Waits were measured one by one. Running time starts out as
 * the samples divide it, and is then scaled, by turns, to the timestamps of the cells whose calls were all
 * timed and to the units' self times. The second comes last, so a site tree adds up to its plain tree. */
#include "post/read/recorded/call_sites/division.h"

#include <math.h>

enum { ROUNDS = 24 };

/* Timed calls are worth about one sample, so they decide only where there are few. */
static const double timed_calls_worth_ns = 1e6;

/* A sample as a call begins or ends cannot tell its site. Up to this share of such evidence is left out. Less
 * is, if it may be so for lack of room, and then holds whole chains. */
static const double stray_share = 1.0 / 3, stray_share_without_room = 0.05;

static const double least_factor = 1e-3;

uint64_t unit_ns(const struct unit_of_tree *unit, enum spell_kind kind)
{
    if (!unit->measures)
        return 0;
    bool is_whole = kind == SPELL_RUNNING && !measures_know(unit->measures, METRIC_CPU_NS);
    return unit->measures->values[is_whole ? METRIC_SELF_NS : metric_of_spell(kind)];
}

static double sum_of(const struct division *division, const struct unit_of_tree *unit, enum spell_kind kind)
{
    double sum = 0;
    FOR_EACH_CELL (cell, division, unit)
        sum += cell->ns[kind];
    return sum;
}

/* Takes out what is vaguer than the unit's best evidence, if it is no more than `share`, and returns it. */
static double drop_strays(const struct division *division, const struct unit_of_tree *unit,
                          enum spell_kind kind, double share)
{
    uint32_t least = UINT32_MAX;
    FOR_EACH_CELL (cell, division, unit)
        if (cell->total_ns > 0 && cell->vagueness < least)
            least = cell->vagueness;
    double strays = 0;
    FOR_EACH_CELL (cell, division, unit)
        strays += cell->vagueness > least ? cell->ns[kind] : 0;
    if (strays > share * sum_of(division, unit, kind))
        return 0;
    FOR_EACH_CELL (cell, division, unit)
        cell->ns[kind] = cell->vagueness > least ? 0 : cell->ns[kind];
    return strays;
}

static void scale_to_unit(const struct division *division, const struct unit_of_tree *unit,
                          enum spell_kind kind)
{
    double sum = sum_of(division, unit, kind);
    FOR_EACH_CELL (cell, division, unit)
        cell->ns[kind] = sum > 0 ? cell->ns[kind] / sum * (double)unit_ns(unit, kind) : 0;
}

/* Fills in each cell's totals. */
static void add_up_cells(const struct division *division, bool with_timed_calls)
{
    for (struct cell *cell = division->cells; cell < division->cells + division->cell_count; cell++) {
        cell->running_ns = cell->ns[SPELL_RUNNING] + (with_timed_calls ? cell->timed_ns : 0);
        cell->total_ns = cell->running_ns + cell->ns[SPELL_BLOCKED] + cell->ns[SPELL_PREEMPTED];
    }
    for (struct cell *cell = division->cells + division->cell_count - 1; cell > division->cells; cell--) {
        division->cells[cell->parent].running_ns += cell->running_ns;
        division->cells[cell->parent].total_ns += cell->total_ns;
    }
}

static void set_targets(const struct division *division, struct unit_of_tree *unit, double timed_ns)
{
    const struct slot slot = unit->slot ? unpack_slot(unit->slot) : (struct slot){0};
    unit->is_fully_timed = unit->timed_calls && unit->timed_calls == slot.node.entries &&
                           unit->timed_calls == unit->calls && !slot.details.adopted;
    /* Timed calls that are in no cell may have been under any sites. */
    double placed = fmin((double)unit->timed_calls / fmax((double)slot.details.timed_calls, 1), 1);
    FOR_EACH_CELL (cell, division, unit) {
        cell->target_ns = unit->total_running_ns * cell->timed_ns / timed_ns;
        cell->ns[SPELL_RUNNING] += timed_calls_worth_ns * placed * cell->timed_ns / timed_ns;
    }
    division->cells[unit->vague_cell].ns[SPELL_RUNNING] += timed_calls_worth_ns * (1 - placed);
}

static void weigh_running(const struct division *division, struct unit_of_tree *unit, double strays)
{
    double timed_ns = 0, evidence_ns = 0;
    FOR_EACH_CELL (cell, division, unit) {
        cell->sampled_ns = cell->ns[SPELL_RUNNING];
        timed_ns += cell->timed_ns;
        evidence_ns += cell->total_ns;
    }
    if (timed_ns > 0) {
        set_targets(division, unit, timed_ns);
    } else if (sum_of(division, unit, SPELL_RUNNING) == 0) {
        FOR_EACH_CELL (cell, division, unit)
            cell->ns[SPELL_RUNNING] = cell->total_ns;
        division->cells[unit->vague_cell].ns[SPELL_RUNNING] += evidence_ns == 0;
    }
    drop_strays(division, unit, SPELL_RUNNING, strays);
    FOR_EACH_CELL (cell, division, unit)
        cell->sampled_ns = cell->ns[SPELL_RUNNING] > 0 ? cell->sampled_ns : 0;
}

static void scale_to_timestamps(const struct division *division)
{
    struct cell *cells = division->cells, *end = cells + division->cell_count;
    for (struct cell *cell = cells; cell < end; cell++) {
        cell->free_ns = cell->ns[SPELL_RUNNING];
        cell->fixed_ns = 0;
        cell->factor = 1;
    }
    for (struct cell *cell = end - 1; cell > cells; cell--) {
        bool is_timed = division->units[cell->unit].is_fully_timed;
        cells[cell->parent].free_ns += is_timed ? 0 : cell->free_ns;
        cells[cell->parent].fixed_ns += is_timed ? cell->target_ns : cell->fixed_ns;
    }
    for (struct cell *cell = cells + 1; cell < end; cell++) {
        if (!division->units[cell->unit].is_fully_timed)
            cell->factor = cells[cell->parent].factor;
        else if (cell->free_ns > 0)
            cell->factor = fmin(fmax((cell->target_ns - cell->fixed_ns) / cell->free_ns, least_factor),
                                1 / least_factor);
        cell->ns[SPELL_RUNNING] *= cell->factor;
    }
}

/* A thread is preempted wherever it runs, so running time stands in where that wait has no site. */
static void divide_waits(const struct division *division, const struct unit_of_tree *unit, double strays)
{
    drop_strays(division, unit, SPELL_BLOCKED, fmin(strays, stray_share_without_room));
    double running = sum_of(division, unit, SPELL_RUNNING);
    double unplaced = running > 0 ? drop_strays(division, unit, SPELL_PREEMPTED, 1) : 0;
    for (enum spell_kind kind = SPELL_BLOCKED; kind <= SPELL_PREEMPTED; kind++) {
        double spread = sum_of(division, unit, kind) == 0 ? 1 : 0;
        spread += kind == SPELL_PREEMPTED ? unplaced : 0;
        FOR_EACH_CELL (cell, division, unit)
            cell->ns[kind] += running > 0 ? spread * cell->ns[SPELL_RUNNING] / running : 0;
        division->cells[unit->vague_cell].ns[kind] += running > 0 ? 0 : spread;
        scale_to_unit(division, unit, kind);
    }
}

void fit_times(struct division *division)
{
    struct unit_of_tree *units = division->units, *end = units + division->unit_count;
    for (struct unit_of_tree *unit = end - 1; unit > units; unit--) {
        unit->total_running_ns += (double)unit_ns(unit, SPELL_RUNNING);
        for (enum spell_kind kind = 0; kind < SPELL_KIND_COUNT; kind++)
            unit->total_ns += (double)unit_ns(unit, kind);
        units[unit->parent].total_running_ns += unit->depth ? unit->total_running_ns : 0;
        units[unit->parent].total_ns += unit->depth ? unit->total_ns : 0;
    }
    bool lacks_room = division->thread->import->trace.header.flags & TRACE_FLAG_CHAINS_MISSING;
    double strays = lacks_room ? stray_share_without_room : stray_share;
    add_up_cells(division, true);
    bool has_targets = false;
    for (struct unit_of_tree *unit = units + 1; unit < end; unit++) {
        weigh_running(division, unit, strays);
        scale_to_unit(division, unit, SPELL_RUNNING);
        has_targets |= unit->is_fully_timed;
        units[unit->parent].has_sampled_callees |=
            !unit->is_fully_timed && unit->total_running_ns > 0 && !unit->is_line;
    }
    for (int round = 0; has_targets && round < ROUNDS; round++) {
        scale_to_timestamps(division);
        for (struct unit_of_tree *unit = units + 1; unit < end; unit++)
            scale_to_unit(division, unit, SPELL_RUNNING);
    }
    for (struct unit_of_tree *unit = units + 1; unit < end; unit++)
        divide_waits(division, unit, strays);
    add_up_cells(division, false);
}
