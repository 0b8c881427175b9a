/* Tells what a statement of optimized code can do to the position; see runtime/pass_abi.h. */
#ifndef IFLAME_WRAPPER_PASS_GCC_CALLEES_H
#define IFLAME_WRAPPER_PASS_GCC_CALLEES_H

#include "wrapper/pass/gcc/gcc.h"
#include "wrapper/pass/layout.h"
#include "wrapper/pass/reach.h"

namespace iflame
{

Reach reach_of(const gimple *statement);

/* Whether the callee is likely to have no block, and so not to store its caller's when it returns. */
bool calls_uncounted_code(const gcall *call);

/* Whether it is known to be counted. */
bool calls_counted_code(const gcall *call);

/* Nothing for a call that a profile does not show. */
std::optional<Callee> describe_callee(const gcall *call);

/* As in a pass_site. */
uint32_t callee_in_site(const gcall *call);

void note_reach_of_current_function(Finished found);
bool current_function_has_reach();

/* Whether the call is surely to a library that is not counted. */
bool leaves_counted_code(const gcall *call);

} // namespace iflame

#endif
