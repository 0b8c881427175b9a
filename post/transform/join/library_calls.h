/* A function that ends in a call of a library, such as a wrapper of malloc, is not on the sampled stack,
 * and no counted frame below shows that it is missing. But the counted run's own samples saw the library
 * under it. */
#ifndef IFLAME_POST_TRANSFORM_JOIN_LIBRARY_CALLS_H
#define IFLAME_POST_TRANSFORM_JOIN_LIBRARY_CALLS_H

#include "post/transform/join/alignment.h"
#include "post/transform/join/path_index.h"

/* Sets the `node` of each uncounted frame for which there is such evidence, and none against. */
void find_library_callers(const struct path_index *index, const struct tree *sampled, struct match *matches);

#endif
