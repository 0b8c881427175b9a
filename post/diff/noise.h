/* The model of one metric's noise: what is believed of it before the runs' spread is looked at. It gives the
 * regression its priors for each cell. Amounts are normalised like the metric. */
#ifndef IFLAME_POST_DIFF_NOISE_H
#define IFLAME_POST_DIFF_NOISE_H

#include "post/diff/regression.h"
#include "post/diff/rows.h"

struct noise {
    const struct rows *rows;
    enum metric metric;
    bool is_share;
    double unit;             /* 1 of the metric as it was recorded, once it is normalised */
    double grain;            /* what one sample stands for; or 0 */
    double side_jitter;      /* see struct series */
    double least_difference; /* that counts as a change with few runs */
    double held_up;          /* with few runs: how long threads may have waited for preempted ones */
    double crowding;         /* how much of the time that the runs wanted a processor they had none */
    bool shares_phases;      /* the machine's slow phases fall on both sides alike */
    bool all_sampled;        /* no value was read from a clock */
    double hooks_share;      /* of the time that was measured, which was then taken out by samples */
    double *hook_levels;     /* for each run, the logarithm of what a timed call cost; or NULL */
};

/* `divisors` has what normalises each run. */
void noise_init(struct noise *noise, const struct rows *rows, enum metric metric, const double *divisors);
void noise_deinit(struct noise *noise);

struct series noise_series(const struct noise *noise, size_t cell, const double *values);

/* How a cell is expected to follow `levels`, which may be NULL. */
struct gauge noise_gauge(const struct noise *noise, size_t cell, const double *levels);

/* A side needs this many runs for their spread to say how noisy a time is. */
enum { ENOUGH_RUNS = 3 };
bool diff_has_few_runs(const struct diff *diff);

/* By how much the metric must rise or fall to count as changed, however steady it seems; 1 with
 * enough runs. */
double diff_least_factor(const struct diff *diff, enum metric metric);

/* Whether the metric of this diff is shown and judged as a share of its whole. */
bool diff_is_share(const struct diff *diff, enum metric metric);

#endif
