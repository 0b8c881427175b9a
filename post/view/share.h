/* A share is a part of a view as a fraction of the whole, with the error that sampling leaves in it.
 *
 * The error is a 95% Wilson interval. Waits are measured, so only running time is uncertain: its interval
 * is scaled to the whole, and moved to lie around the share. A share is *uncertain* if its interval is
 * wider than the share is large, which is below about 16 samples. */
#ifndef IFLAME_POST_VIEW_SHARE_H
#define IFLAME_POST_VIEW_SHARE_H

#include "post/view/view.h"

/* Fractions, from 0 to 1. */
struct share {
    double value;
    double low; /* the 95% interval, which holds the value */
    double high;
    char sign; /* 0, unless the whole is a lower bound: then '<' or '>' for a bound, or else '~' */
    bool known;
    bool has_interval;
    bool uncertain;  /* the interval is wider than the share is large */
    unsigned longer; /* for an uncertain share of 1% or more, how many times as long a run settles it; or 0 */
};

/* `part` is the sum of some of the view's nodes, and `sampled` says whether samples decided its time. */
struct share share_of(const struct view *view, const struct measures *part, bool sampled, enum metric metric);

#endif
