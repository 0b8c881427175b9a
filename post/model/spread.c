#include "post/model/spread.h"

#include "post/model/paths/openmp.h"
#include "post/model/weight.h"
#include "post/support/numbers.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { NS_PER_US = 1000 };

enum wait { NO_WAIT, IN_MPI, IN_OPENMP };

struct cell {
    uint64_t current; /* in the process that is being added */
    uint64_t least, greatest;
    double sum;
    uint32_t least_at, greatest_at;
    bool is_known;
};

/* Has a cell for each frame. One that is added late stands for the zeros of the earlier processes. */
struct column {
    struct cell *cells;
    size_t count;
};

struct spread {
    struct column columns[METRIC_COUNT][SPREAD_PART_COUNT];
    char **names; /* of the processes */
    uint32_t count;
    size_t capacity;
    const struct run *current; /* the first run of the process that is being added, or NULL */
    bool has_others_than_ranks;
    uint8_t *waits; /* an enum wait for each frame */
    uint32_t frame_count;
};

struct spread *spread_create(void)
{
    return allocate(1, sizeof(struct spread));
}

void spread_destroy(struct spread *spread)
{
    if (!spread)
        return;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        for (int part = 0; part < SPREAD_PART_COUNT; part++)
            free(spread->columns[metric][part].cells);
    for (uint32_t i = 0; i < spread->count; i++)
        free(spread->names[i]);
    free(spread->names);
    free(spread->waits);
    free(spread);
}

static bool is_of_mpi(const struct frame *frame)
{
    static const char libraries[] = "@(libmpi|libopen-pal|libpmix|libfabric|libuc[pst].so|mca_)*";
    return (frame->module && fnmatch(libraries, frame->module, FNM_EXTMATCH) == 0) ||
           fnmatch("?(P)MPI?([DR]|DI)_*", frame->name, FNM_EXTMATCH) == 0;
}

static void meet_frames(struct spread *spread, const struct frames *frames)
{
    spread->waits = reallocate(spread->waits, frames->count, sizeof(*spread->waits));
    for (; spread->frame_count < frames->count; spread->frame_count++) {
        const struct frame *frame = &frames->items[spread->frame_count];
        spread->waits[spread->frame_count] = is_of_mpi(frame)              ? IN_MPI
                                             : frame_is_openmp_wait(frame) ? IN_OPENMP
                                                                           : NO_WAIT;
    }
}

static struct cell *cells_of(struct spread *spread, enum metric metric, enum spread_scope part)
{
    struct column *column = &spread->columns[metric][part];
    if (column->count < spread->frame_count) {
        column->cells = reallocate(column->cells, spread->frame_count, sizeof(struct cell));
        memset(column->cells + column->count, 0, (spread->frame_count - column->count) * sizeof(struct cell));
        column->count = spread->frame_count;
    }
    return column->cells;
}

static void add_to_cell(struct cell *cell, uint64_t value)
{
    saturating_add_to(&cell->current, value);
    cell->is_known = true;
}

static void close_cell(struct cell *cell, uint32_t process)
{
    if (process == 0 || cell->current < cell->least) {
        cell->least = cell->current;
        cell->least_at = process;
    }
    if (cell->current > cell->greatest) {
        cell->greatest = cell->current;
        cell->greatest_at = process;
    }
    cell->sum += (double)cell->current;
    cell->current = 0;
}

void spread_scale(struct spread *spread, enum metric metric, uint64_t factor)
{
    for (int part = 0; part < SPREAD_PART_COUNT; part++) {
        for (size_t i = 0; i < spread->columns[metric][part].count; i++) {
            struct cell *cell = &spread->columns[metric][part].cells[i];
            cell->current = saturating_multiply(cell->current, factor);
            cell->least = saturating_multiply(cell->least, factor);
            cell->greatest = saturating_multiply(cell->greatest, factor);
            cell->sum *= (double)factor;
        }
    }
}

void spread_finish(struct spread *spread)
{
    if (!spread->current)
        return;
    spread->current = NULL;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        for (int part = 0; part < SPREAD_PART_COUNT; part++)
            for (size_t i = 0; i < spread->columns[metric][part].count; i++)
                close_cell(&spread->columns[metric][part].cells[i], spread->count - 1);
}

static void begin_process(struct spread *spread, const struct run *run)
{
    const struct run *current = spread->current;
    if (current && current->has_rank && run->has_rank && current->rank == run->rank)
        return;
    spread_finish(spread);
    APPEND_TO(spread->names, spread->count, spread->capacity, process_label(run));
    spread->current = run;
    spread->has_others_than_ranks |= !run->has_rank;
}

static void add_metric(struct spread *spread, const struct tree *tree, const bool *outermost,
                       enum metric metric)
{
    struct cell *selves = cells_of(spread, metric, SPREAD_SELF);
    struct cell *totals = cells_of(spread, metric, SPREAD_TOTAL);
    SCOPED_FREE uint64_t *sums = tree_totals(tree, metric);
    for (uint32_t i = tree->count - 1; i > 0; i--) {
        const struct node *node = &tree->nodes[i];
        if (measures_know(&node->measures, metric))
            add_to_cell(&selves[node->frame], node->measures.values[metric]);
        if (outermost[i] && (sums[i] || measures_know(&node->measures, metric)))
            add_to_cell(&totals[node->frame], sums[i]);
    }
}

/* Ranks that finish early wait in MPI, so that all take equally long. Only samples show those calls, and the
 * time that they spend in the kernel or preempted stays with their caller, so a caller's work is what its own
 * samples stand for. */
static void add_work(struct spread *spread, const struct tree *tree)
{
    enum { OUTSIDE, CALLS_MPI, INSIDE };
    SCOPED_FREE uint8_t *relations = allocate(tree->count, sizeof(*relations));
    SCOPED_FREE uint64_t *totals = tree_totals(tree, METRIC_SELF_NS);
    SCOPED_FREE uint32_t *workers =
        allocate(tree->count, sizeof(*workers)); /* the frame that each works for */
    for (uint32_t i = 1; i < tree->count; i++)
        if (spread->waits[tree->nodes[i].frame] == IN_MPI && totals[i])
            relations[tree->nodes[i].parent] = CALLS_MPI;
    struct cell *cells = cells_of(spread, METRIC_SELF_NS, SPREAD_WORK);
    for (uint32_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        if (spread->waits[node->frame] != NO_WAIT || relations[node->parent] == INSIDE) {
            relations[i] = INSIDE;
            continue;
        }
        uint64_t ns = node->measures.values[METRIC_SELF_NS];
        if (relations[i] == CALLS_MPI)
            ns = least_number(ns, saturating_multiply(node->measures.values[METRIC_SAMPLE_US], NS_PER_US));
        bool serves_caller = measures_uninstrumented(&node->measures) && workers[node->parent] != ROOT_FRAME;
        if (serves_caller || measures_know(&node->measures, METRIC_CALLS))
            workers[i] = serves_caller ? workers[node->parent] : node->frame;
        add_to_cell(&cells[serves_caller ? workers[i] : node->frame], ns);
        add_to_cell(&cells[ROOT_FRAME], ns);
    }
}

void spread_add(struct spread *spread, const struct frames *frames, const struct run *run,
                const struct tree *tree)
{
    begin_process(spread, run);
    meet_frames(spread, frames);
    struct measures all = {0};
    for (uint32_t i = 1; i < tree->count; i++)
        all.known |= tree->nodes[i].measures.known;

    SCOPED_FREE bool *outermost = tree_find_outermost(tree, frames->count);
    for (size_t i = 0; i < WEIGHT_COUNT; i++)
        if (measures_know(&all, weights[i].metric))
            add_metric(spread, tree, outermost, weights[i].metric);
    if (measures_know(&all, METRIC_LIBRARY_CALLS))
        add_metric(spread, tree, outermost, METRIC_LIBRARY_CALLS);
    if (measures_know(&all, METRIC_SELF_NS))
        add_work(spread, tree);
}

uint32_t spread_process_count(const struct spread *spread)
{
    return spread->count;
}

bool spread_is_of_ranks(const struct spread *spread)
{
    return !spread->has_others_than_ranks;
}

bool spread_range(const struct spread *spread, uint32_t frame, enum metric metric, enum spread_scope part,
                  struct value_range *range)
{
    const struct column *column = &spread->columns[metric][part];
    if (frame >= column->count || !column->cells[frame].is_known)
        return false;
    const struct cell *cell = &column->cells[frame];
    *range = (struct value_range){cell->least, cell->greatest, cell->sum / spread->count,
                                  spread->names[cell->least_at], spread->names[cell->greatest_at]};
    return true;
}
