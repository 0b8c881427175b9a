/* Finds where a function can come to a frame by an exception or a jump, which passes no exit markers. The
 * runtime must be told there, so that it ends the calls which were left. */
#ifndef IFLAME_WRAPPER_PASS_LANDINGS_H
#define IFLAME_WRAPPER_PASS_LANDINGS_H

#include <unordered_set>

#include "wrapper/pass/body.h"

namespace iflame
{

struct Landings {
    /* The position is checked before these. */
    std::unordered_set<const Statement *> arrivals;
    /* The last steps of an inlined call's clean-up. The compiler may have joined that to the code which
     * catches, with no call between, so the position is changed after these for the next check to fail. */
    std::unordered_set<const Statement *> departures;
};

Landings find_landings(const Body &body);

} // namespace iflame

#endif
