/* The measures of a call path are all that was measured on it: a value for each metric, marks that say how
 * far its times can be trusted, and the durations of its calls. A metric can be unknown, which is not the
 * same as 0.
 *
 * Every metric is a self value: the path's own, without its callees'. So metrics add up when paths merge, and
 * a total is the sum over a subtree. */
#ifndef IFLAME_POST_MODEL_PATHS_MEASURES_H
#define IFLAME_POST_MODEL_PATHS_MEASURES_H

#include "post/model/paths/distribution.h"
#include "post/model/paths/spells.h"

#include <stdbool.h>
#include <stdint.h>

enum metric {
    METRIC_CALLS,     /* entries, with the folded ones; 0 for a call that a forked child inherited */
    METRIC_RETURNS,   /* calls that returned normally */
    METRIC_JUMPS,     /* calls left by longjmp, an exception or the end of their thread */
    METRIC_OPEN,      /* calls that had not ended when the input was written */
    METRIC_UNDECIDED, /* calls that are either of the last two; unknown if there are none */
    METRIC_FOLDED,    /* deep recursive calls, which have no path and count on this outer one */
    /* Of an uninstrumented function, as its callers counted them. They are in METRIC_CALLS only on request.
     */
    METRIC_LIBRARY_CALLS,
    METRIC_SELF_NS, /* wall time; the sum of the next three where they are known */
    METRIC_CPU_NS,  /* running, in the program or the kernel */
    METRIC_BLOCKED_NS,
    METRIC_PREEMPTED_NS,
    METRIC_SAMPLES, /* without those inside the profiler */
    /* The time that each sample stands for, and its square, summed. They tell how unequal the samples
     * are, and are filled in when threads are gathered. */
    METRIC_SAMPLE_US,
    METRIC_SAMPLE_US_SQUARED,
    METRIC_AMOUNT,      /* what an imported profile measured, in its run's `unit`, where that is no time */
    METRIC_ALLOC_BYTES, /* as asked for */
    METRIC_ALLOC_COUNT,
    METRIC_LEAKED_BYTES,  /* still live at the end */
    METRIC_PEAK_BYTES,    /* live when the process had the most */
    METRIC_CONTENTION_NS, /* what other threads waited for the locks that it held, summed over them */
    METRIC_COUNT
};

/* The metrics before this one count calls. The rest are costs, which a caller takes over with a callee. */
#define FIRST_TIME_METRIC METRIC_SELF_NS
/* The costs from this one on need no samples, so they stay with the counts when times are replaced. */
#define FIRST_HEAP_METRIC METRIC_ALLOC_BYTES

static inline enum metric metric_of_spell(enum spell_kind kind)
{
    return kind == SPELL_RUNNING   ? METRIC_CPU_NS
           : kind == SPELL_BLOCKED ? METRIC_BLOCKED_NS
                                   : METRIC_PREEMPTED_NS;
}

/* What a recorded path knows, as bits of `known`. */
enum {
    COUNT_METRICS = 1U << METRIC_CALLS | 1U << METRIC_RETURNS | 1U << METRIC_JUMPS | 1U << METRIC_OPEN |
                    1U << METRIC_FOLDED,
    TIME_METRICS = 1U << METRIC_SELF_NS | 1U << METRIC_CPU_NS | 1U << METRIC_BLOCKED_NS |
                   1U << METRIC_PREEMPTED_NS | 1U << METRIC_SAMPLES,
};

enum mark {
    MARK_SELF_ESTIMATED = 1 << 0,    /* its self time was not measured for every call */
    MARK_TOTAL_ESTIMATED = 1 << 1,   /* nor was its total */
    MARK_PARTLY_TIMED = 1 << 2,      /* calls with and without times were merged; set by measures_add */
    MARK_COARSE_DURATIONS = 1 << 3,  /* percentiles may be off by more than about a tenth */
    MARK_SELF_SAMPLED = 1 << 4,      /* samples decided much of its self time, which so has sampling error */
    MARK_TOTAL_SAMPLED = 1 << 5,     /* and of its total */
    MARK_UNINSTRUMENTED = 1 << 6,    /* it does not count its own calls, so samples tell its time */
    MARK_DURATIONS_DROPPED = 1 << 7, /* they belonged to another run than its time */
    MARK_LONGEST_ESTIMATED = 1 << 8, /* the longest duration is only the upper end of its bucket */
    MARK_HIDES_INLINED = 1 << 9,     /* its samples cannot tell it from the calls that were inlined into it */
    /* A thread was here when its run ended, at a moment that is unknown. So this path's self time is a lower
     * bound, and so is every total that holds it. Such a time is open-ended. The mark moves with it. */
    MARK_LAST_SEEN = 1 << 10,
    /* In a site tree, its calls and their time are not all on one path; see transform/call_sites.h. */
    MARK_COUNTED_APART = 1 << 11,
};

enum {
    SELF_MARKS = MARK_SELF_ESTIMATED | MARK_SELF_SAMPLED,
    TOTAL_MARKS = MARK_TOTAL_ESTIMATED | MARK_TOTAL_SAMPLED,
};

/* Starts zeroed, with every metric unknown. */
struct measures {
    uint64_t values[METRIC_COUNT];  /* 0 where unknown */
    struct distribution *durations; /* owned; of whole calls, with their callees */
    struct spells *spells;          /* owned; NULL unless the reader was asked for the history */
    uint32_t known;                 /* a bit for each metric */
    uint16_t marks;                 /* enum mark */
};

static inline bool measures_know(const struct measures *measures, enum metric metric)
{
    return measures->known >> metric & 1;
}

/* Adds to a metric and makes it known, even if `value` is 0. */
void measures_record(struct measures *measures, enum metric metric, uint64_t value);

/* The metric to show as its number of calls. */
static inline enum metric measures_count_metric(const struct measures *measures)
{
    return !measures_know(measures, METRIC_CALLS) && measures_know(measures, METRIC_LIBRARY_CALLS)
               ? METRIC_LIBRARY_CALLS
               : METRIC_CALLS;
}

/* Whether its function counts its own calls, as opposed to its callers counting them or nobody. */
static inline bool measures_counted_by_itself(const struct measures *measures)
{
    return measures_know(measures, METRIC_CALLS) && !measures_know(measures, METRIC_LIBRARY_CALLS);
}

/* With the mark and a count of its own, paths of both kinds were merged. */
static inline bool measures_uninstrumented(const struct measures *measures)
{
    return (measures->marks & MARK_UNINSTRUMENTED) && !measures_know(measures, METRIC_CALLS);
}

/* Whether its time is only a lower bound; see MARK_LAST_SEEN. */
static inline bool measures_open_ended(const struct measures *measures)
{
    return (measures->marks & MARK_LAST_SEEN) && measures_know(measures, METRIC_SELF_NS);
}

/* These add the two kinds of cost: times with samples and amounts, and those from FIRST_HEAP_METRIC on. */
void measures_add_time(struct measures *into, const struct measures *from);
void measures_add_heap(struct measures *into, const struct measures *from);

/* Adds all metrics and marks, but no durations or spells. */
void measures_add_sums(struct measures *into, const struct measures *from);

/* Merges everything: metrics, marks, durations and spells. */
void measures_add(struct measures *into, const struct measures *from);

/* These are for a path whose self time and total have become the same thing. */
void measures_mark_self_like_total(struct measures *measures);
void measures_mark_total_like_self(struct measures *measures);

void measures_deinit(struct measures *measures);

#endif
