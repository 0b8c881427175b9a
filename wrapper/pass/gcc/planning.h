/* Decides which instructions go where in the function that is being compiled. It fills the layout meanwhile,
 * so the offsets in them are known only when it has ended. */
#ifndef IFLAME_WRAPPER_PASS_GCC_PLANNING_H
#define IFLAME_WRAPPER_PASS_GCC_PLANNING_H

#include "wrapper/pass/gcc/frames.h"
#include "wrapper/pass/machine.h"

namespace iflame
{

struct Step {
    gimple *anchor;
    bool is_after; /* the anchor, or else before it */
    std::function<Snippet()> snippet;
    tree value; /* its NUMBER, or null */
};

struct Plan {
    std::vector<Step> steps; /* in order */
    std::vector<gimple *> markers;
    EntryNeeds entry;
};

/* `jumps` are calls after which nothing may be added. */
Plan make_plan(Frames &frames, const Machine &machine, const std::unordered_set<const gimple *> &jumps);

} // namespace iflame

#endif
