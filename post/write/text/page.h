/* What the views for reading share: a caption, a grid, and notes that explain the marks used in it. */
#ifndef IFLAME_POST_WRITE_TEXT_PAGE_H
#define IFLAME_POST_WRITE_TEXT_PAGE_H

#include "post/view/fields.h"
#include "post/write/grid.h"
#include "post/write/writer.h"

/* Every view has these further weights as neighbouring columns, and shows those that matter to it. */
enum { PART_COUNT = 8, PAGE_COLUMNS_MAX = 24 };

/* The last four of them, in a table of columns. */
#define HEAP_COLUMNS(first, rank)                                                                            \
    [first] = {"allocated", false, rank}, {"allocations", false, rank}, {"leaked", false, 0},                \
    {                                                                                                        \
        "at peak", false, 0                                                                                  \
    }

struct page {
    FILE *out;
    const struct view *view;
    size_t columns; /* or 0 */
    struct grid grid;
    struct grid_column layout[PAGE_COLUMNS_MAX];
    enum field_index sorted_by; /* gets a column for that reason; or FIELD_COUNT */
    bool has_durations;
    unsigned longer; /* the greatest among the shares shown */
    bool shows_estimate;
    bool shows_recursion;
    bool shows_partly_timed;
    bool shows_untimed;
    bool shows_partly_counted;
    bool shows_uninstrumented;
    bool shows_interval;
    bool shows_uncertain;
    bool shows_lines;
    bool shows_per_call;
    bool shows_outside;
};

/* Prints the caption. */
void page_begin(struct page *page, FILE *out, const struct view *view, const struct write_options *options,
                const struct grid_column *columns, size_t column_count);

/* Each of these fills one cell. An unknown value is "-", or empty if the whole view lacks it. */
void page_add_calls(struct page *page, struct value calls);
void page_add_time(struct page *page, struct value ns);
void page_add_cost(struct page *page, const struct function *function,
                   enum field_index field); /* FIELD_SELF, FIELD_TOTAL or FIELD_MEAN; see field_in_weight */
void page_add_source(struct page *page, const struct frame *frame);
void page_add_notes(struct page *page, const struct function *function);

/* Fills two cells: the share and its interval. */
void page_add_share(struct page *page, struct share share);

/* Fills PART_COUNT cells with self values or totals. Those not worth a column stay empty. */
void page_add_parts(struct page *page, const struct function *function, bool with_callees);

/* Fills three cells: p50, p99 and max. */
void page_add_durations(struct page *page, const struct function *function);

/* Prints the grid, then `remark` unless it is NULL, then the notes. Frees the page. */
void page_end(struct page *page, const char *remark);

/* Prints the innermost calls that a thread was in, on a line that starts with `prefix`. */
void print_stack(FILE *out, size_t columns, const char *prefix, const struct view *view,
                 const struct thread *thread, uint32_t max_frames);

#endif
