/* Lines up the runs of a diff in a table. A *row* is a node of their merged tree, or after those, a function.
 * Each row has two *cells*, for its self value and its total, and a cell is what a statistical
 * test judges. */
#ifndef IFLAME_POST_DIFF_ROWS_H
#define IFLAME_POST_DIFF_ROWS_H

#include "post/diff/diff.h"

#define NO_ROW UINT32_MAX

/* Whether a program that does the same work always gives the same value. */
static inline bool metric_is_exact(enum metric metric)
{
    return metric < FIRST_TIME_METRIC || (metric >= FIRST_HEAP_METRIC && metric != METRIC_CONTENTION_NS);
}

struct row_facts {
    bool present[SIDE_COUNT];
    bool counted[SIDE_COUNT];
    bool open_self[SIDE_COUNT]; /* a lower bound in some run; see MARK_LAST_SEEN */
    bool open_total[SIDE_COUNT];
    bool lacks_time; /* in some run, as a brief function may; it is then in the caller's */
};

struct rows {
    const struct diff *diff;
    const struct view *view;
    size_t run_count;
    size_t count;
    struct functions functions;  /* none if the view is inverted */
    uint32_t *function_rows;     /* for each node, or NO_ROW */
    struct outermost *outermost; /* for each node */
    uint32_t **nodes_of_runs;    /* for each run and node of its tree, the view's node */
    struct row_facts *facts;     /* for each row */
    struct arena arena;
};

/* Initializes `view` too, which must outlive the result. The diff needs only its runs and settings. */
struct rows *rows_create(struct view *view, const struct profile *profile, const struct diff *diff,
                         bool inverted);
void rows_destroy(struct rows *rows);

static inline const struct function *row_function(const struct rows *rows, size_t row)
{
    return &rows->functions.items[row - rows->view->node_count];
}

/* The index of a function's frame. */
static inline size_t row_frame(const struct rows *rows, size_t row)
{
    return function_frame_index(row_function(rows, row));
}

/* Whether the row has a count on each side on which it occurs. */
static inline bool row_is_counted(const struct rows *rows, size_t row)
{
    const struct row_facts *facts = &rows->facts[row];
    return facts->present[BEFORE] == facts->counted[BEFORE] && facts->present[AFTER] == facts->counted[AFTER];
}

static inline size_t self_cell(size_t row)
{
    return 2 * row;
}

static inline size_t total_cell(size_t row)
{
    return 2 * row + 1;
}

static inline size_t cell_row(size_t cell)
{
    return cell / 2;
}

static inline bool cell_is_total(size_t cell)
{
    return cell % 2;
}

/* A *tally* holds one quantity for each cell and run. This one is of `metric` minus `without`, which may be
 * METRIC_COUNT for nothing. The caller frees it. */
double *rows_tally(const struct rows *rows, enum metric metric, enum metric without);

/* The same for gauging the machine's speed: without the own values of the nodes that are `left_out`, and
 * without the time that one run lost in one function. */
double *rows_tally_steady(const struct rows *rows, enum metric metric, const bool *left_out);

/* The cell's value in each run. */
static inline double *tally_values(const struct rows *rows, double *tally, size_t cell)
{
    return tally + cell * rows->run_count;
}

#endif
