/* What the files of this folder share while they divide a thread's paths by call site.
 *
 * A *unit* is a node of a plain tree, and its *origins* are the call sites that its calls came from. A *cell*
 * is a node of a site tree in the making: a unit under one choice of origin for itself and for each unit
 * above it. Where a unit has several origins, the choice may also be "any line", which is called *vague*.
 * Only samples, waits and timed calls make cells, so that no cell stands for a path that did not happen. */
#ifndef IFLAME_POST_READ_RECORDED_CALL_SITES_DIVISION_H
#define IFLAME_POST_READ_RECORDED_CALL_SITES_DIVISION_H

#include "post/read/recorded/paths/paths.h"

/* Ends a list. The first unit, origin and cell are never in one. */
enum { NO_ITEM = 0 };

struct origin {
    uint32_t frame; /* with a site, or the plain function's for calls that have none */
    uint32_t next;
    uint64_t calls; /* that are known to come from it */
};

struct unit_of_tree {
    const struct measures *measures;       /* NULL if it only stands for folded calls */
    const struct packed_slot *slot;        /* or NULL */
    const struct function_entry *function; /* or NULL */
    uint32_t parent, frame, depth;         /* a root has depth 0, and is its own parent */
    uint32_t root;                         /* the path that its part is at */
    uint32_t first_origin, origin_count, first_cell;
    uint32_t vague_cell;  /* the one that is vague wherever there is a choice */
    uint32_t any_line;    /* the frame for its folded calls whose site is unknown, or ROOT_FRAME */
    uint64_t calls;       /* without those that are folded onto it */
    uint64_t folded;      /* of those, the ones that have yet to get a unit */
    uint64_t timed_calls; /* as the cells have them */
    double total_ns, total_running_ns;
    bool is_fully_timed; /* its cells have the count and the time of every call */
    bool is_line, has_sampled_callees;
};

struct cell {
    uint32_t parent, unit, frame, next;
    uint32_t vagueness; /* at how many levels */
    uint32_t node;      /* in the site tree */

    /* The evidence. */
    double
        ns[SPELL_KIND_COUNT]; /* of samples and waits in its own code. Fitting makes them its self times. */
    double timed_ns;          /* running, with its callees */
    uint64_t timed_calls;

    /* From fitting. */
    double sampled_ns;
    double total_ns, running_ns; /* with its callees */
    double target_ns;            /* what timestamps say of the second */
    double free_ns, fixed_ns;    /* the parts of its running total that samples and timestamps decide */
    double factor;

    /* What it is to hold. */
    uint64_t calls;
    bool has_time;
};

struct division {
    const struct thread_import *thread;
    struct frames *frames;
    uint32_t *first_units; /* for each path that is a root, the unit of its part's root */
    struct unit_of_tree *units;
    struct origin *origins;
    struct cell *cells;
    size_t unit_count, unit_capacity, origin_count, origin_capacity, cell_count, cell_capacity;
    struct map origins_by_call, origins_by_line; /* to the frames of origins, by unit and that */
    struct map cells_by_frame;                   /* and by parent */
};

static inline uint32_t unit_of_path(const struct division *division, uint32_t path)
{
    const struct path *at = &division->thread->paths[path];
    return division->first_units[at->root] + at->tree_node;
}

/* NO_ITEM if no tree has that node. */
static inline uint32_t unit_of_node(const struct division *division, uint32_t node)
{
    uint32_t path = node == MAP_ABSENT ? MAP_ABSENT : division->thread->node_paths[node];
    return path == MAP_ABSENT || division->thread->paths[path].unused ? NO_ITEM
                                                                      : unit_of_path(division, path);
}

/* The unit itself, or for a zone the function that it is in. */
static inline uint32_t host_unit(const struct division *division, uint32_t unit)
{
    while (division->frames->items[division->units[unit].frame].kind == FRAME_ZONE)
        unit = division->units[unit].parent;
    return unit;
}

/* origins.c: gives each unit its origins, and adds units for folded calls below their true callers. */
void find_origins(struct division *division);

/* evidence.c: makes the cells, and fills in their evidence. */
void gather_evidence(struct division *division, struct thread **parts);

/* Finds or adds the cell of a unit below `parent`. `frame` is that of an origin, or ROOT_FRAME for any. */
uint32_t cell_below(struct division *division, uint32_t parent, uint32_t index, uint32_t frame);

/* fitting.c: divides each unit's self times among its cells. */
void fit_times(struct division *division);

/* A unit's self time of one kind. */
uint64_t unit_ns(const struct unit_of_tree *unit, enum spell_kind kind);

/* NOLINTBEGIN(bugprone-macro-parentheses): they are names */
#define FOR_EACH_CELL(each, division, unit)                                                                  \
    for (struct cell *each = &(division)->cells[(unit)->first_cell]; each != (division)->cells;              \
         each = &(division)->cells[each->next])
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
