/* The figures of a function, worked out once for the text listings, JSON, CSV and sorting.
 *
 * A value is a figure with what is doubtful about it, so that all outputs agree on what is unknown or
 * estimated. A field is a value that --sort can name and a listing can have a column for. */
#ifndef IFLAME_POST_VIEW_FIELDS_H
#define IFLAME_POST_VIEW_FIELDS_H

#include "post/view/functions.h"
#include "post/view/share.h"

enum value_type { VALUE_UNKNOWN, VALUE_TEXT, VALUE_ID, VALUE_INTEGER, VALUE_REAL, VALUE_SHARE, VALUE_FLAG };

struct value {
    enum value_type type;
    bool estimated;
    bool too_low;      /* some calls are missing from this time */
    bool open_ended;   /* so is the end of a call; see MARK_LAST_SEEN */
    const char *text;  /* belongs to the view or its profile */
    uint64_t integer;  /* also an id or a flag */
    double real;       /* also a share */
    uint32_t decimals; /* the integer or real is multiplied by ten to this power */
};

/* The count to show for a function, which for an uninstrumented one is of its library calls. */
struct value shown_calls(const struct function *function);

struct value text_value(const char *text); /* NULL is unknown */
struct value integer_value(bool known, uint64_t number);

/* The plain figure of a metric, in any measures of the view. */
struct value metric_value(const struct view *view, const struct measures *measures, enum metric metric);

/* A function's own figure, and the same with its callees'. */
struct value self_value(const struct function *function, enum metric metric);
struct value total_value(const struct function *function, enum metric metric);

/* The total for one call: in wall time, and in the view's weight if that is neither wall time nor calls. */
struct value mean_time(const struct function *function);
struct value weight_per_call(const struct function *function);

/* How many of its calls were made during a call of the function of --per-call, if that can be known. */
struct value calls_inside(const struct function *function);

/* Divides a sum by the calls of the function of --per-call. Without that option, the result is unknown. */
struct value value_for_each(const struct view *view, struct value sum);

/* Its shares of the view's weight. */
struct share self_share(const struct function *function);
struct share total_share(const struct function *function);

enum field_index {
    FIELD_NAME,
    FIELD_FILE,
    FIELD_CALLS,
    FIELD_TOTAL, /* this and the next two are in the view's weight; see weight_of_costs */
    FIELD_SELF,
    FIELD_MEAN,
    FIELD_P50,
    FIELD_P99,
    FIELD_MAX,
    FIELD_CPU,
    FIELD_BLOCKED,
    FIELD_PREEMPTED,
    FIELD_SAMPLES,
    FIELD_LABELS,
    FIELD_AMOUNT,
    FIELD_ALLOC_BYTES,
    FIELD_ALLOC_COUNT,
    FIELD_LEAKED_BYTES,
    FIELD_PEAK_BYTES,
    FIELD_CONTENTION,
    FIELD_COUNT
};

extern const struct field {
    const char *sort_key;
    const struct weight *weight; /* whose self value it is, or NULL */
} fields[FIELD_COUNT];

struct value field_value(const struct function *function, enum field_index field);

/* The field with this sort key, or FIELD_COUNT. Without a key it is the self value of `weight`, which may
 * otherwise be NULL. */
enum field_index field_for_sorting(const char *sort_key, const struct weight *weight);

/* Adds up the view by function and sorts the result: the greatest numbers first, texts in rising order,
 * and the unknown last. An open-ended time may be of any size, so it comes before all others. */
void list_functions(struct functions *functions, const struct view *view, const char *sort_key);

#endif
