/* Tells which processes are parts of one start of a program: a process, those that it began, and the other
 * ranks of its job. */
#ifndef IFLAME_POST_TRANSFORM_STARTS_H
#define IFLAME_POST_TRANSFORM_STARTS_H

#include "post/model/run.h"

/* Returns, for each run, the index of its start's leader: the first process, or in a job the first process of
 * the lowest rank. A leader gets its own index. The caller frees the array. */
size_t *find_start_leaders(const struct run *const *runs, size_t count);

/* How many starts a list of runs holds, with those that a sum stands for. */
uint64_t count_starts(const struct run *runs);

/* Whether both have ranks, in jobs of the same name and size. */
bool may_share_job(const struct run *a, const struct run *b);

#endif
