/* What the views for reading share: a caption, a grid, and notes that explain the marks used in it. */
#ifndef IFLAME_POST_WRITE_PAGE_H
#define IFLAME_POST_WRITE_PAGE_H

#include "post/write/fields.h"
#include "post/write/grid.h"
#include "post/write/writer.h"

/* The parts of wall time and the samples, which every view has as neighbouring columns. */
enum { PART_COUNT = 4, PAGE_COLUMNS_MAX = 20 };

struct page {
    FILE *out;
    const struct view *view;
    size_t columns; /* or 0 */
    struct grid grid;
    struct grid_column layout[PAGE_COLUMNS_MAX];
    enum metric sorted_by; /* a part that gets a column for that reason, or METRIC_COUNT */
    unsigned longer;       /* the greatest among the shares shown */
    bool shows_estimate;
    bool shows_recursion;
    bool shows_partly_timed;
    bool shows_partly_counted;
    bool shows_uninstrumented;
    bool shows_interval;
    bool shows_uncertain;
    bool shows_lines;
};

/* Prints the caption. */
void page_begin(struct page *page, FILE *out, const struct view *view, const struct write_options *options,
                const struct grid_column *columns, size_t column_count);

/* Each of these fills one cell. An unknown value is "-", or empty if the whole view lacks it. */
void page_add_calls(struct page *page, struct value calls);
void page_add_time(struct page *page, struct value ns);
void page_add_call_time(struct page *page, struct value ns); /* of single calls, which needs counts */
void page_add_source(struct page *page, const struct frame *frame);
void page_add_notes(struct page *page, const struct function *function);

/* Fills two cells: the share and its interval. */
void page_add_share(struct page *page, struct share share);

/* Fills PART_COUNT cells, of which those not worth a column stay empty. `first` is FIELD_SELF_CPU or
 * FIELD_TOTAL_CPU. */
void page_add_parts(struct page *page, const struct function *function, enum field_index first);

/* Prints the grid, then `remark` unless it is NULL, then the notes. Frees the page. */
void page_end(struct page *page, const char *remark);

/* Prints the innermost calls that a thread was in, on a line that starts with `prefix`. */
void print_stack(FILE *out, size_t columns, const char *prefix, const struct view *view,
                 const struct thread *thread, uint32_t max_frames);

#endif
