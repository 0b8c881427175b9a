/* A lambda that gcc inlined into a build without hooks has no name but "operator()", and no position but
 * a line within it. This narrows down which counted lambda it is, and its caller decides. */
#ifndef IFLAME_POST_TRANSFORM_JOIN_LAMBDAS_H
#define IFLAME_POST_TRANSFORM_JOIN_LAMBDAS_H

#include "post/model/paths/frame.h"

struct lambdas {
    uint32_t *frames; /* the counted ones, by file and then by falling line */
    uint32_t count;
};

void lambdas_init(struct lambdas *lambdas, const struct frames *frames, const bool *is_counted);
void lambdas_deinit(struct lambdas *lambdas);

/* Lists up to `most` counted lambdas that `frame` may be, likeliest first, and returns how many. */
uint32_t lambdas_find(const struct lambdas *lambdas, const struct frames *frames, uint32_t frame,
                      uint32_t most, const uint32_t **found);

#endif
