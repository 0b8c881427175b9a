/* Lets calls in tail position run in constant stack, although an exit marker follows them.
 *
 * Such a call nests in its caller, as in the source, until the runtime says that the recursion is folded.
 * From then on a copy of it is used, which has the exit markers in front, and which gcc makes a jump or a
 * loop. All this works on the function that is being compiled, once it has its markers. */
#ifndef IFLAME_WRAPPER_PASS_GCC_TAIL_CALLS_H
#define IFLAME_WRAPPER_PASS_GCC_TAIL_CALLS_H

#include "wrapper/pass/gcc/gcc.h"

namespace iflame
{

/* The functions of iflame.h copy their texts. Unless gcc knows that of a local array, it makes no later call
 * a jump. */
void note_that_texts_are_borrowed();

/* For musttail and a coroutine's symmetric transfer. These always take their caller's place. */
void exit_before_required_tail_calls();

/* For the front end's code: gcc makes loops of these early on, even if the result is added to. */
void add_deep_copies_of_recursive_calls();

/* For optimized code. Returns the copy, or null if the call is not in tail position. */
gcall *add_deep_copy(gcall *call);

} // namespace iflame

#endif
