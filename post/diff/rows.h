/* Lines up the runs of a comparison. A row is a node of their merged tree, or after those, a function. */
#ifndef IFLAME_POST_DIFF_ROWS_H
#define IFLAME_POST_DIFF_ROWS_H

#include "post/diff/diff.h"

#define NO_ROW UINT32_MAX

/* Whether a program that does the same work always gives the same value. */
static inline bool metric_is_exact(enum metric metric)
{
    return metric < FIRST_TIME_METRIC || metric >= FIRST_HEAP_METRIC;
}

struct row_facts {
    bool present[SIDE_COUNT];
    bool counted[SIDE_COUNT];
    bool open_self[SIDE_COUNT]; /* a lower bound in some run; see MARK_LAST_SEEN */
    bool open_total[SIDE_COUNT];
    bool lacks_time; /* in some run, as a brief function may; it is then in the caller's */
};

struct layout {
    const struct diff *diff;
    const struct view *view;
    size_t run_count;
    size_t row_count;
    struct functions functions; /* none if the view is inverted */
    uint32_t *function_rows;    /* for each node, or NO_ROW */
    struct outermost *outermost;
    uint32_t **nodes_of_runs; /* for each run and node of its tree, the view's node */
    struct row_facts *facts;  /* for each row */
};

/* Initializes `view` too, which must outlive the layout. The diff needs only its runs and settings. */
struct layout *layout_create(struct view *view, const struct profile *profile, const struct diff *diff,
                             bool inverted);
void layout_destroy(struct layout *layout);

static inline const struct function *layout_function(const struct layout *layout, size_t row)
{
    return &layout->functions.items[row - layout->view->node_count];
}

/* The index of a function's frame. */
static inline size_t layout_frame(const struct layout *layout, size_t row)
{
    return (size_t)(layout_function(layout, row)->frame - layout->view->profile->frames.items);
}

/* Whether the row has a count on each side on which it occurs. */
static inline bool layout_is_counted(const struct layout *layout, size_t row)
{
    const struct row_facts *facts = &layout->facts[row];
    return facts->present[BEFORE] == facts->counted[BEFORE] && facts->present[AFTER] == facts->counted[AFTER];
}

/* One quantity, for each row and run. */
struct tally {
    size_t run_count;
    double *self;
    double *total;
};

/* Takes `metric` less `without`, which may be METRIC_COUNT. */
void tally_init(struct tally *tally, const struct layout *layout, enum metric metric, enum metric without);

/* The same for a gauge of the machine: without the own values of the nodes that are `left_out`, and without
 * the time that one run lost in one function. */
void tally_init_steady(struct tally *tally, const struct layout *layout, enum metric metric,
                       const bool *left_out);

void tally_deinit(struct tally *tally);

/* The row's value in each run. */
static inline double *tally_row(const struct tally *tally, size_t row, bool total)
{
    return (total ? tally->total : tally->self) + row * tally->run_count;
}

#endif
