/* Puts what the sampler found on a thread's paths. The runtime adds that up in *sites*. Each lies below a
 * node or another site, and stands for the samples at one address, an unwound frame, or waits. */
#ifndef IFLAME_POST_READ_RECORDED_PATHS_SITES_H
#define IFLAME_POST_READ_RECORDED_PATHS_SITES_H

#include "post/read/recorded/paths/paths.h"

/* Asks for the place of every sampled address. Call it before import_frames(). */
void request_sampled_places(struct trace_import *import);

/* Fills in the shares and lines of a sampled thread, adds paths for code without hooks, and adds to the
 * run's numbers of samples. */
void read_sites(struct thread_import *thread);

#endif
