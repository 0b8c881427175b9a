/* Keeps the markers of inlined calls from stopping the vectorizer, which takes no loop with an asm statement.
 *
 * In a loop that it may take, the calls are added up in registers, and markers after the loop stand for them
 * all. They are in no count until then, so only a loop that must soon end is treated like this. */
#ifndef IFLAME_WRAPPER_PASS_GCC_LOOPS_H
#define IFLAME_WRAPPER_PASS_GCC_LOOPS_H

namespace iflame
{

/* For the function that is being compiled, as its loops are about to be optimized. Returns gcc's TODO flags.
 */
unsigned move_markers_out_of_loops();

} // namespace iflame

#endif
