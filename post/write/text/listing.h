/* A listing is what --table, --tree, --callers and the like print: a caption, rows in aligned columns, and a
 * legend. The listing notes which signs and words its cells use, so that the legend explains just those.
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
    COLUMN_TOTAL_CALLS, /* with those of its callees, which is what a share of the calls is in a tree */
    COLUMN_CALLS_EACH,  /* this and the next are for --per-call */
    COLUMN_INSIDE_EACH,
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

enum { LISTING_COLUMNS_MAX = 32 };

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
        bool estimate, lower_bound, unknown, uncertain;
        bool untimed, uninstrumented, partly_counted, recursion, outside, any_line, open, folded;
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

/* Whether a row with these measures would read 0%, and is to be left out. A brief function takes no time that
 * can be measured, but its count is exact. So `keeps_counts` keeps such rows in a listing of wall time. */
bool is_weightless(const struct view *view, const struct write_options *options, const struct measures *part,
                   bool keeps_counts);

/* Says what is left out, given how many rows the limit cut and how many weigh nothing. NULL if nothing is. */
const char *describe_left_out(struct arena *arena, const char *noun, size_t cut, size_t weightless);

void listing_begin(struct listing *listing, const struct column *columns, size_t column_count);
void listing_add_row(struct listing *listing, const struct row *row);

/* These fill one cell. An unknown count is "-", or empty if the whole view lacks counts. */
void listing_add_calls(struct listing *listing, struct value calls);
void listing_add_source(struct listing *listing, const struct frame *frame);

/* Prints a paragraph above or below the rows. */
PRINTF_FORMAT(2, 3) void listing_print(struct listing *listing, const char *format, ...);

/* Prints the rows, and then `remark` unless it is NULL. */
void listing_print_rows(struct listing *listing, const char *remark);

/* Whether the rows that were printed have a column with this content. */
bool listing_has_column(const struct listing *listing, int content);

struct legend_item {
    bool applies;
    const char *text;
};

/* Prints the items that apply, as far as two lines hold them, so the most important must come first. The
 * manual explains them all. In footnotes.c. */
void listing_print_legend(struct listing *listing, const struct legend_item *items, size_t count);

/* Says what was profiled, and what 100% is. In caption.c. */
void listing_print_caption(struct listing *listing);

/* Prints the rows, `remark` and the footnotes, and frees the grid. In footnotes.c. */
void listing_end(struct listing *listing, const char *remark);

/* Where threads mostly waited, says so, and lists the functions that used the CPU. In idle.c. */
void print_idleness(struct listing *listing, const struct write_options *options);

/* Says which of several processes worked the longest, and in what. Prints nothing without a spread. */
void print_imbalance(struct listing *listing);

/* The same for the threads of OpenMP regions, with a table for --by-thread. In teams.c. */
void print_teams(struct listing *listing, const struct write_options *options);

/* The table of --by-process. */
void write_imbalance_table(FILE *out, const struct view *view, const struct write_options *options);

#endif
