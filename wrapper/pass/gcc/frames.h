/* Finds the frames of the optimized function that is being compiled, from the scopes of its statements. */
#ifndef IFLAME_WRAPPER_PASS_GCC_FRAMES_H
#define IFLAME_WRAPPER_PASS_GCC_FRAMES_H

#include "wrapper/pass/body.h"
#include "wrapper/pass/gcc/gcc.h"

namespace iflame
{

/* It needs gcc's loops, with their irreducible regions. The statements' handles are gimple pointers. */
Body describe_body(const std::unordered_set<const gimple *> &deep_copies);

/* gcc gives an inlined call no scope unless the call had one. This gives one to all calls in a function. */
void give_calls_scopes(function *code);

/* The outermost scope of the innermost inlined call that the statement is part of, or null. */
tree inlined_call_of(const gimple *statement);

/* Whether the function has a marker in the scope of no inlined call. */
bool current_function_is_counted();

} // namespace iflame

#endif
