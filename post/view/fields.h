/* The facts about a function, defined once for the table, JSON, CSV and sorting. */
#ifndef IFLAME_POST_VIEW_FIELDS_H
#define IFLAME_POST_VIEW_FIELDS_H

#include "post/view/functions.h"
#include "post/view/share.h"

enum value_type { VALUE_UNKNOWN, VALUE_TEXT, VALUE_ID, VALUE_INTEGER, VALUE_REAL, VALUE_SHARE, VALUE_FLAG };

struct value {
    enum value_type type;
    bool estimated;
    bool too_low;    /* some calls are missing from this time */
    bool open_ended; /* so is the end of a call; see MARK_LAST_SEEN */
    const char *text;
    uint64_t integer;  /* also an id or a flag */
    double real;       /* also a share */
    uint32_t decimals; /* the integer or real is multiplied by ten to this power */
};

enum field_index {
    FIELD_ID,
    FIELD_NAME,
    FIELD_FULL_NAME,
    FIELD_KIND,
    FIELD_MODULE,
    FIELD_FILE,
    FIELD_LINE,
    FIELD_CALLS,
    FIELD_TOTAL,
    FIELD_SELF,
    FIELD_MEAN,
    FIELD_P50,
    FIELD_P99,
    FIELD_MAX,
    FIELD_ESTIMATED,
    FIELD_TOTAL_ESTIMATED,
    FIELD_SELF_ESTIMATED,
    FIELD_PARTLY_TIMED,
    FIELD_RECURSIVE,
    FIELD_RETURNS,
    FIELD_JUMPS,
    FIELD_OPEN,
    FIELD_FOLDED,
    FIELD_UNINSTRUMENTED,
    FIELD_PARTLY_COUNTED,
    FIELD_SELF_CPU,
    FIELD_SELF_BLOCKED,
    FIELD_SELF_PREEMPTED,
    FIELD_SELF_SAMPLES,
    FIELD_TOTAL_CPU,
    FIELD_TOTAL_BLOCKED,
    FIELD_TOTAL_PREEMPTED,
    FIELD_TOTAL_SAMPLES,
    FIELD_SELF_SHARE,
    FIELD_SELF_LOW,
    FIELD_SELF_HIGH,
    FIELD_SELF_UNCERTAIN,
    FIELD_TOTAL_SHARE,
    FIELD_TOTAL_LOW,
    FIELD_TOTAL_HIGH,
    FIELD_TOTAL_UNCERTAIN,
    FIELD_LABELS,
    FIELD_SELF_AMOUNT, /* from here on, in the order of their metrics */
    FIELD_SELF_ALLOC_BYTES,
    FIELD_SELF_ALLOC_COUNT,
    FIELD_SELF_LEAKED_BYTES,
    FIELD_SELF_PEAK_BYTES,
    FIELD_TOTAL_AMOUNT,
    FIELD_TOTAL_ALLOC_BYTES,
    FIELD_TOTAL_ALLOC_COUNT,
    FIELD_TOTAL_LEAKED_BYTES,
    FIELD_TOTAL_PEAK_BYTES,
    FIELD_WEIGHT_PER_CALL,
    FIELD_TOTAL_LOWER_BOUND,
    FIELD_SELF_LOWER_BOUND,
    FIELD_UNDECIDED,
    FIELD_COUNT
};

struct field {
    const char *key;      /* in JSON and CSV */
    const char *sort_key; /* for --sort, or NULL */
};

extern const struct field fields[FIELD_COUNT];

struct value field_value(const struct function *function, enum field_index field);

/* FIELD_SELF, FIELD_TOTAL and FIELD_MEAN become their like in a weight that replaces time. */
enum field_index field_in_weight(enum field_index field, const struct weight *weight);

/* Its shares of the view's weight. */
struct share self_share(const struct function *function);
struct share total_share(const struct function *function);

/* The field with this sort key, or FIELD_COUNT. NULL gives the self value of the weight, which only a
 * key that is given can do without. */
enum field_index field_for_sorting(const char *sort_key, const struct weight *weight);

/* Adds up the view by function and sorts the result: the greatest numbers first, texts in rising order,
 * and the unknown last. An open-ended time may be of any size, so it comes before all others. Returns how
 * many of them `row_limit` lets through. */
size_t list_functions(struct functions *functions, const struct view *view, const char *sort_key,
                      size_t row_limit);

#endif
