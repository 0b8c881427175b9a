/* A distribution is a histogram of how long single calls took. Its scale has 16 steps to each power of two,
 * of which only the used steps are stored. Merging loses nothing, in any order.
 *
 * A distribution is one heap block, freed with free(). NULL is the empty one. */
#ifndef IFLAME_POST_MODEL_PATHS_DISTRIBUTION_H
#define IFLAME_POST_MODEL_PATHS_DISTRIBUTION_H

#include <stdint.h>

struct distribution_step {
    uint32_t position;
    float calls;
};

struct distribution {
    uint64_t shortest_ns;
    uint64_t longest_ns;
    uint32_t step_count, capacity;
    struct distribution_step steps[]; /* by rising position */
};

/* Notes that `calls` calls took about `ns` each. Steps hold numbers of calls, not proportions, so that
 * paths merge rightly. With 0 calls it only widens the range from shortest to longest. */
void distribution_add(struct distribution **distribution, uint64_t ns, double calls);

void distribution_merge(struct distribution **into, const struct distribution *from);

/* Returns a copy in which every call takes `factor` times as long. `from` is not empty. */
struct distribution *distribution_scaled(const struct distribution *from, double factor);

/* How many calls it stands for. The distribution is not empty. */
double distribution_calls(const struct distribution *distribution);

/* The duration that `share` (0 to 1) of the calls did not exceed. The distribution is not empty. */
uint64_t distribution_quantile(const struct distribution *distribution, double share);

#endif
