/* How far one quantity moved between two sets of runs, and how sure that is. A regression on a *gauge* of the
 * machine's speed takes out what that speed explains. This knows nothing of profiles, and keeps
 * no pointer. */
#ifndef IFLAME_POST_DIFF_REGRESSION_H
#define IFLAME_POST_DIFF_REGRESSION_H

#include "post/diff/side.h"

/* Errors are standard deviations, as fractions of the value. */
struct series {
    const double *values; /* for each run, those of BEFORE first */
    const size_t *counts; /* for each side */
    double grain;         /* what one sample adds to a value, or 0 if samples play no part */
    double jitter;        /* an error of each run that does not grow with the value, in its unit; above 0 */
    double usual_error;   /* of a run, which is believed until the runs show better; or 0 */
    double side_jitter;   /* like `jitter`, but of a whole side */
};

/* A measure of how slow the machine was in each run. Functions follow it unequally, so each one's slope is
 * fitted, starting from the one given here. */
struct gauge {
    const double *levels; /* logarithms; NULL for no gauge */
    double slope;
    double slope_error;
    double calm; /* a run this far above its side's least level counts half; 0 if all count alike */
    /* What it leaves unexplained: */
    double side_error; /* of a whole side, which no number of runs averages out */
    double drift;      /* the part of the runs' variance that a whole side may share as well */
};

/* Shifts are logarithms of after over before. */
struct estimate {
    double shift;     /* without what the gauge explains */
    double raw_shift; /* with it */
    double error;
    double degrees; /* of freedom of the error */
};

struct estimate estimate_shift(const struct series *series, const struct gauge *gauge);

/* The size of shift that noise alone exceeds, in either direction, with no more than this probability. */
double estimate_margin(const struct estimate *estimate, double probability);

#endif
