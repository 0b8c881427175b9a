/* A job is one start of a parallel program, as by mpirun, and a rank is the number of one of its processes.
 * These warn where the ranks that were read do not make up one whole job. */
#ifndef IFLAME_POST_COMMANDS_REPORT_NOTES_JOB_H
#define IFLAME_POST_COMMANDS_REPORT_NOTES_JOB_H

#include "post/model/profile.h"

void note_jobs(struct profile *profile);

/* `present` has as its keys those ranks of the job of `member` that were read. */
void note_missing_ranks(struct profile *profile, const struct run *member, const struct map *present);

#endif
