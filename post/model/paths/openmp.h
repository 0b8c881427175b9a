/* The frames that stand for OpenMP. They are known by their names, which every format keeps. */
#ifndef IFLAME_POST_MODEL_PATHS_OPENMP_H
#define IFLAME_POST_MODEL_PATHS_OPENMP_H

#include "post/model/paths/frame.h"

/* The first three follow the name of the function that has the directive. */
#define REGION_SUFFIX " [parallel]"
#define LEAGUE_SUFFIX " [teams]"
#define TASK_SUFFIX " [task]"
#define BARRIER_NAME "[barrier]"
#define IDLE_TEAM_NAME "[idle OpenMP thread]"

bool frame_is_region(const struct frame *frame);
bool frame_is_barrier(const struct frame *frame);

/* A region, a function's tasks, or a barrier. The runtime counts these, and no compiler. */
bool frame_is_construct(const struct frame *frame);

/* Whether its time is that of a thread which has no work: it waits, or runs the OpenMP library. */
bool frame_is_openmp_wait(const struct frame *frame);

/* Whether compilers call the function of this name for a directive. */
bool is_openmp_entry(const char *name);

#endif
