/* A "reading" is one look at the trace of one process, as at a meter: what identifies the process in the
 * database, and its totals so far. Its texts belong to its arena. */
#ifndef IFLAME_POST_COMMANDS_FLEET_PUSH_READING_H
#define IFLAME_POST_COMMANDS_FLEET_PUSH_READING_H

#include "post/commands/fleet/database/totals.h"
#include "post/model/profile.h"

struct reading {
    const struct run *run;
    const struct frames *frames;
    struct arena arena;

    const char *tags;      /* in the line protocol, from the first comma */
    const char *in_tagset; /* an InfluxQL condition for the series with exactly those tags */
    const char *is_own;    /* and one for this process's points */
    int64_t process;       /* a positive hash of who it is */

    int64_t time;         /* the Unix time that the trace goes up to */
    int64_t digest;       /* a hash of the totals and the names */
    int64_t progress;     /* its calls or samples, which never fall while the process runs */
    struct totals totals; /* a parent comes before its children */
};

/* Takes the run's trees; the profile must outlive the reading. `tags` come before the run's own. Call
 * reading_deinit() even after a failure. */
bool reading_init(struct reading *reading, struct profile *profile, struct run *run,
                  const struct label_set *tags, struct error *error);
void reading_deinit(struct reading *reading);

/* Whether it is of a process that went on afterwards. */
bool reading_is_interim(const struct reading *reading);

#endif
