/* Decides which instructions go where in a machine function, and lays out its block. */
#ifndef IFLAME_WRAPPER_PASS_PLANNING_H
#define IFLAME_WRAPPER_PASS_PLANNING_H

#include "wrapper/pass/body.h"
#include "wrapper/pass/machine.h"

namespace iflame
{

/* At a sum, the snippet's NUMBER is the marker's. At a depth marker, it is the block's `state`. */
struct Step {
    const Statement *anchor;
    bool is_after; /* the anchor, or else before it */
    Snippet snippet;
};

struct Plan {
    std::vector<Step> steps; /* in order */
    EntryNeeds entry;
};

Plan make_plan(Body &body, const Machine &machine);

} // namespace iflame

#endif
