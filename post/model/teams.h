/* A team is the threads of one process that ran one OpenMP region. A thread's *work* there is its time in the
 * region without its waits at barriers and in the OpenMP library. Teams are compared while their runs are
 * gathered, so they need no tree afterwards. The profile's arena owns them.
 *
 * A library may end threads and start others, so all threads that have one number are one *member*. A member
 * that has missed some of the region's runs is compared as if it had been in them all. Once many threads have
 * come and gone, those that follow each other are recorded together, whatever their numbers. Such a *pool* is
 * compared like a member, but is none: its threads may have taken the place of any others. */
#ifndef IFLAME_POST_MODEL_TEAMS_H
#define IFLAME_POST_MODEL_TEAMS_H

#include "post/model/profile.h"
#include "post/model/spread.h"

struct team {
    struct team *next;
    const struct run *run;
    uint32_t region;               /* a frame */
    uint32_t size;                 /* its members; at least 2 */
    bool may_be_larger;            /* it has pools */
    struct value_range work;       /* which has no `least_in` */
    uint64_t worked_ns, waited_ns; /* by all its threads together */
    /* The function in which the member with the most work is furthest ahead of the mean, and that function's
     * time in that member and on average. */
    uint32_t lead;
    double lead_ns, lead_mean_ns;
};

/* Adds the teams of a run whose threads have been selected, and still have their trees. */
void teams_add(struct profile *profile, const struct run *run);

#endif
