/* How long a build would run without the hooks of some functions.
 *
 * It is a ratio of running time. The recorded run's overhead is split into its start, its paths, its
 * timestamps and an equal share for each call, and those parts are then counted again without the excluded
 * functions. The constants in forecast.c were chosen on Duktape, nlohmann JSON, stb's codecs, Lua and
 * zstd. Jumps keep their cost in excluded code, so a program that jumps very often ends up slower than
 * predicted. */
#ifndef IFLAME_POST_WRITE_CULLING_FORECAST_H
#define IFLAME_POST_WRITE_CULLING_FORECAST_H

#include "post/support/error.h"
#include "post/write/culling/candidates.h"

/* Times are summed over threads and runs. */
struct forecast {
    const struct view *view;
    const struct candidates *candidates;
    double plain_ns;
    double fixed_ns;     /* what a build takes even if no function has hooks */
    double call_ns;      /* what a call adds: its hooks, and what they do to the code around them */
    double timed_ns;     /* what its timestamps add to that */
    double inline_share; /* of the calls, those that a pass counts */
    bool is_plain_measured;
    bool includes_waits; /* the times are wall time, for lack of running time */
    bool has_few_samples;
};

struct prediction {
    double slowdown; /* as a multiple of the plain build */
    uint64_t calls;  /* that are still counted */
};

/* Fails if the view cannot tell. The view and the candidates must outlive the forecast. */
bool forecast_init(struct forecast *forecast, const struct view *view, const struct candidates *candidates,
                   struct error *error);

/* For a build that excludes the first `count` candidates. */
struct prediction predict(const struct forecast *forecast, uint32_t count);

#endif
