/* Finds where the function that is being compiled can come to a frame by an exception or a jump, which passes
 * no exit markers. The runtime must be told there, so that it ends the calls which were left. */
#ifndef IFLAME_WRAPPER_PASS_GCC_LANDINGS_H
#define IFLAME_WRAPPER_PASS_GCC_LANDINGS_H

#include "wrapper/pass/gcc/frames.h"

namespace iflame
{

struct Landings {
    /* The position is checked before these. */
    std::unordered_set<const gimple *> arrivals;
    /* The last steps of an inlined call's clean-up. gcc may have joined that to the code which catches, with
     * no call between, so the position is changed after these for the next check to fail. */
    std::unordered_set<const gimple *> departures;
};

/* `jumps` are calls that come after the exit markers of their own frames. */
Landings find_landings(Frames &frames, const std::unordered_set<const gimple *> &jumps);

} // namespace iflame

#endif
