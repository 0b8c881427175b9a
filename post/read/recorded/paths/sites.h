/* Puts what the sampler found on a thread's paths. */
#ifndef IFLAME_POST_READ_RECORDED_PATHS_SITES_H
#define IFLAME_POST_READ_RECORDED_PATHS_SITES_H

#include "post/read/recorded/paths/paths.h"

/* Fills in the shares and lines of a sampled thread, adds paths for code without hooks, and adds to the
 * run's numbers of samples. */
void read_sites(struct thread_import *thread);

/* The mean time that one of the thread's samples stands for. Valid after read_sites. */
double sample_period_ns(const struct thread_import *thread);

#endif
