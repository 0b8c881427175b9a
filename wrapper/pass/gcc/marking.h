/* The early half of the pass: it chooses the functions to count and gives them markers, in place of the
 * calls that -finstrument-functions would add. */
#ifndef IFLAME_WRAPPER_PASS_GCC_MARKING_H
#define IFLAME_WRAPPER_PASS_GCC_MARKING_H

#include "wrapper/pass/gcc/gcc.h"

namespace iflame
{

/* Before the source is parsed. The option stays on, since the front ends go by it when they decide which of
 * the functions that they write themselves are to have no hooks. */
void take_over_hooks();

/* Once a function is parsed. gcc would replace its calls if it has the name of one of the C
 * library's. */
void keep_calls_of_namesake(tree function);

/* For the function that is being compiled, once it has a control-flow graph. */
void mark_function();

} // namespace iflame

#endif
