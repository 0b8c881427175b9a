/* Two sets of runs, compared: the one model that every output of `iflame-report diff` is made from. The runs
 * are lined up (rows.h), each change is judged against its noise (comparison.h), the changes are put in order
 * (order.h), and the outcome is put into sentences (sentences.h). The diff
 * owns its texts, which are not escaped. */
#ifndef IFLAME_POST_DIFF_DIFF_H
#define IFLAME_POST_DIFF_DIFF_H

#include "post/diff/side.h"
#include "post/support/error.h"
#include "post/view/functions.h"

enum verdict {
    VERDICT_UNKNOWN, /* a side lacks the quantity, so the change has no values either */
    VERDICT_SAME,    /* equal, or within the noise */
    VERDICT_MORE,    /* these two are above the noise, and only they get a colour */
    VERDICT_LESS,
};

/* One quantity on both sides. Print it with the functions of wording.h. */
struct change {
    /* The mean of a side's runs, normalised, and for wall time without preemption. The values of paths add
     * up. */
    double values[SIDE_COUNT];
    /* After over before, as it was judged: for a time, without what the machine did to whole runs.
     * Infinite for what is new. */
    double ratio;
    double least_ratio; /* the one nearest to 1 that the noise leaves likely; 1 for VERDICT_SAME */
    double detectable;  /* the smallest rise that could have shown, as a fraction; infinite if none could */
    enum verdict verdict;
    bool is_bound; /* the value before was too small to measure, so the ratio is at least this */
    bool open_ended[SIDE_COUNT]; /* the value lacks unknown time, or is a share of a whole that does */
    bool is_exact;               /* a count that all the runs of each side agree on */
};

enum presence { PRESENT_IN_BOTH, PRESENT_APPEARED, PRESENT_VANISHED };

/* A path or a function. */
struct diff_entry {
    struct change self; /* of the weight */
    struct change total;
    struct change calls; /* for the root, all calls */
    enum presence presence;
    bool estimated; /* its time is an estimate */
};

/* One run, or one join of a counted run with a timed one. */
struct diff_run {
    const struct run *run;
    const struct run *timed_run; /* the same, but for --times-from */
    struct tree tree;            /* upright, with the frames that all runs share */
    struct tree inverted_tree;   /* has no nodes unless the diff is inverted */
    struct measures sums;        /* of its tree; it also knows what a selection happened to leave out */
    size_t joined_count;         /* how many more processes were added to the first */
    double thread_count;         /* in all of them; for a sum, the mean of its runs */
    bool lost_calls;             /* in any of its processes */
    bool lost_children;          /* it is meant to hold its children, and some have no trace */
    double divisor;              /* how many runs it is the sum of, or its calls for --per-call */
};

enum normalisation { NORMALISE_ABSOLUTE, NORMALISE_SHARE, NORMALISE_PER_CALL };

struct diff_settings {
    struct view_settings view;
    enum normalisation normalisation; /* a share applies to the weight alone, and is a fraction */
    const char *per_call;             /* the function's name, for NORMALISE_PER_CALL */
};

/* Every path of either side. The view gives their order, names and frames, and how they nest; its own
 * values are sums over all runs of both sides. */
struct diff_paths {
    struct view view;
    struct diff_entry *entries; /* for each node; the root's stands for the whole */
};

struct diff_function {
    const struct function *function; /* its name, frame and labels */
    struct diff_entry entry;
    uint32_t row;  /* see rows.h */
    uint32_t node; /* the upright path on which it changed most */
    /* The parts of the whole that changes in its count and its weight moved, or 0 unless they are causes in
     * the sense of order.h. */
    double count_cause, weight_cause;
};

/* The array and its texts belong to the arena that sentences_add() was given. */
struct sentences {
    const char **items;
    size_t count;
};

struct diff {
    struct diff_settings settings;
    const struct diff_run *runs; /* those of BEFORE, then those of AFTER */
    size_t run_counts[SIDE_COUNT];

    struct diff_paths upright;
    const struct diff_paths *paths;  /* the ones to draw: inverted if the settings say so */
    struct diff_function *functions; /* causes first, then other changes, then the heaviest */
    size_t function_count;
    /* For each node of `paths`, 0 if there is no change to show. The greatest rank comes first, and is a path
     * of the first function. */
    uint32_t *path_ranks;

    const char *captions[SIDE_COUNT]; /* "old.bin and 4 more: 5 runs, 1,200 calls and 130 ms a run" */
    struct sentences verdict;         /* on the whole; there is at least one */
    struct sentences findings;        /* one for each of the first few functions, if they changed */
    struct sentences noise;           /* the smallest change that could have shown, and what is left out */
    struct sentences warnings;        /* facts in which the runs differ */

    struct diff_paths inverted;
    struct rows *rows; /* of the upright paths */
    struct arena arena;
};

/* `profile` has the frames of all the runs' trees. It and the runs must outlive the diff, which must not
 * move. Each side has a run, and every run knows the weight. */
void diff_init(struct diff *diff, const struct profile *profile, const struct diff_run *runs,
               const size_t run_counts[SIDE_COUNT], const struct diff_settings *settings);
void diff_deinit(struct diff *diff);

/* Orders the functions by a key of --sort: by name, or by the size of their change in calls, self or total,
 * with those above the noise first. NULL gives the order of order.h. */
#define DIFF_SORT_KEYS "calls, self, total, name"
bool diff_sorts_by(const char *key);
void diff_sort_functions(struct diff *diff, const char *key);

/* Whether every run recorded it. */
bool diff_knows(const struct diff *diff, enum metric metric);

static inline const struct diff_run *diff_runs(const struct diff *diff, enum side side)
{
    return diff->runs + first_run(diff->run_counts, side);
}

static inline size_t diff_run_count(const struct diff *diff)
{
    return diff->run_counts[BEFORE] + diff->run_counts[AFTER];
}

/* Whether it is above the noise. */
static inline bool change_is_real(const struct change *change)
{
    return change->verdict == VERDICT_MORE || change->verdict == VERDICT_LESS;
}

/* Whether unknown time may hide a change. */
static inline bool change_is_open(const struct change *change)
{
    return change->open_ended[BEFORE] || change->open_ended[AFTER];
}

static inline double change_difference(const struct change *change)
{
    return change->values[AFTER] - change->values[BEFORE];
}

static inline bool diff_entry_changed(const struct diff_entry *entry)
{
    return change_is_real(&entry->calls) || change_is_real(&entry->self) || change_is_real(&entry->total);
}

static inline double diff_cause_size(const struct diff_function *function)
{
    return function->count_cause > function->weight_cause ? function->count_cause : function->weight_cause;
}

/* Returns, for each node, whether it or something below it changed. The caller frees the array. */
bool *diff_changed_branches(const struct diff_paths *paths);

/* As find_subject(). A diff has no row for a library call that took no time, so the error says what to do. */
bool *diff_find_function(const struct view *view, const char *option, const char *name, struct error *error);

/* The change of an entry's total, in two parts that add up to it. */
struct split {
    bool known;      /* it needs counts, and a weight other than calls */
    double by_count; /* what the calls that came or went would take at the old cost of a call */
    double by_cost;  /* the rest: slower or faster calls */
};

struct split diff_split(const struct diff *diff, const struct diff_entry *entry);

/* Lists the upright paths that appeared or vanished, as `presence` says, while their parents did not. The
 * heaviest is first. The caller frees the array. */
uint32_t *diff_branches(const struct diff *diff, enum presence presence, size_t *count);

#endif
