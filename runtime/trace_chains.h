/* The part of the trace format that tells which call site time was spent under. See trace_format.h for its
 * rules.
 *
 * A callee has one node below its caller, however many lines call it. A call is *ambiguous* if another in its
 * function may lead to the same node. A *chain* is the list of the ambiguous calls that are open, each of
 * which also stands for the inlined calls that it is within. It is known by a hash, which is 0 for the empty
 * one. Four kinds of trace_site tell of chains:
 *
 *     kind            parent                    address              call
 *     LINK            0                         the chain before it  one that was not inlined
 *     CHAINED_CALLS   a node                    their chain          their own, if they were inlined
 *     CHAINED_PART    a site of samples, waits  their chain          the innermost, if that site has none
 *     TARGET          the caller's node         0                    a call that does not name its callee
 *
 * CHAINED_CALLS has the `count` of the calls that were timed and returned. Its `ns` is in ticks, without
 * waits, and holds an estimate for the untimed calls before each. CHAINED_PART has a part of its parent's
 * `count` and `ns`. A TARGET's `code` is the LAYOUT of a function that the call has led to.
 *
 * There is little room for all this, so any of it may be missing. */
#ifndef IFLAME_TRACE_CHAINS_H
#define IFLAME_TRACE_CHAINS_H

#include "runtime/trace_format.h"

static inline bool trace_site_is_of_chains(uint32_t kind)
{
    return kind >= TRACE_SITE_LINK && kind <= TRACE_SITE_TARGET;
}

/* The chain that ends with a link. */
static inline uint64_t trace_chain(uint64_t before, trace_ref call)
{
    uint64_t mixed = (before + call) * UINT64_C(0x9E3779B97F4A7C15);
    return (mixed ^ mixed >> 29) | 1;
}

#endif
