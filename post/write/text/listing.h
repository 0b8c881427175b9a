/* A listing is what --table, --tree, --callers and --slowest print: a caption, rows in aligned columns, and
 * footnotes. The listing notes which signs and words its cells use, so that the footnotes explain just those.
 *
 * An output declares its columns, and those that say nothing about the view at hand are left out. */
#ifndef IFLAME_POST_WRITE_TEXT_LISTING_H
#define IFLAME_POST_WRITE_TEXT_LISTING_H

#include "post/view/fields.h"
#include "post/write/grid.h"
#include "post/write/writer.h"

/* What a column can hold besides a field. */
enum {
    COLUMN_SHARE = FIELD_COUNT,
    COLUMN_INTERVAL, /* of that share */
    COLUMN_NOTES,
    COLUMN_NUMBER, /* this and the next are for outputs that fill the grid themselves */
    COLUMN_TEXT,
};

struct column {
    const char *heading; /* NULL leaves the column out */
    int content;         /* a field, or one of the above */
    unsigned drop_rank;  /* see `struct grid_column` */
};

/* The columns for weights other than calls and wall time, given their drop ranks. */
/* clang-format off */
#define WEIGHT_COLUMNS(cpu, blocked, preempted, heap)                                 \
    {"cpu", FIELD_CPU, cpu}, {"blocked", FIELD_BLOCKED, blocked},                     \
    {"preempted", FIELD_PREEMPTED, preempted}, {"samples", FIELD_SAMPLES, 0},         \
    {"allocated", FIELD_ALLOC_BYTES, heap}, {"allocations", FIELD_ALLOC_COUNT, heap}, \
    {"leaked", FIELD_LEAKED_BYTES, 0}, {"at peak", FIELD_PEAK_BYTES, 0},             \
    {"contention", FIELD_CONTENTION, 0}
/* clang-format on */

enum { LISTING_COLUMNS_MAX = 24 };

struct listing {
    /* The output sets these, and leaves the rest zeroed for listing_begin. */
    FILE *out;
    const struct view *view;
    size_t width;                  /* of the terminal, or 0 */
    bool with_callees;             /* WEIGHT_COLUMNS hold totals, and not self values */
    const struct field *sorted_by; /* gets a column for that reason; or NULL */

    struct grid grid;
    struct grid_column layout[LISTING_COLUMNS_MAX];
    int contents[LISTING_COLUMNS_MAX];
    bool owes_blank_line;
    struct {
        bool estimate, partly_timed, interval, uncertain, per_call;
        bool untimed, library, uninstrumented, partly_counted, recursion, lines, outside, any_line;
        unsigned longer; /* the greatest among the shares */
    } shows;
};

/* The pointers are needed only while the row is added. */
struct row {
    const struct function *function; /* gives the notes, and all figures but the next two */
    struct value calls;
    struct share share;
    int indent;
    const char *name;
    const struct frame *source;
    bool is_remainder; /* it sums up several functions, and so has only the figures that add up */
};

void listing_begin(struct listing *listing, const struct column *columns, size_t column_count);
void listing_add_row(struct listing *listing, const struct row *row);

/* These fill one cell. An unknown count is "-", or empty if the whole view lacks counts. */
void listing_add_calls(struct listing *listing, struct value calls);
void listing_add_source(struct listing *listing, const struct frame *frame);

/* Prints a paragraph above or below the rows. */
PRINTF_FORMAT(2, 3) void listing_print(struct listing *listing, const char *format, ...);

/* Prints the rows, and then `remark` unless it is NULL. */
void listing_print_rows(struct listing *listing, const char *remark);

/* Says what was profiled, and what 100% is. In caption.c. */
void listing_print_caption(struct listing *listing);

/* Prints the rows, `remark` and the footnotes, and frees the grid. In footnotes.c. */
void listing_end(struct listing *listing, const char *remark);

/* Says which of several processes worked the longest, and in what. Prints nothing without a spread. */
void print_imbalance(struct listing *listing);

/* The same for the threads of OpenMP regions, with a table for --by-thread. In teams.c. */
void print_teams(struct listing *listing, const struct write_options *options);

/* The table of --by-process. */
void write_imbalance_table(FILE *out, const struct view *view, const struct write_options *options);

#endif
