/* The late half of the pass: once inlining is over, it turns markers into counters and timers, and gives
 * each call its slot. */
#ifndef IFLAME_WRAPPER_PASS_GCC_LOWERING_H
#define IFLAME_WRAPPER_PASS_GCC_LOWERING_H

namespace iflame
{

/* Right after inlining, for the function that is being compiled. An inlined copy of a recursive function
 * needs no deep copies of its calls, since it calls the function itself. Returns gcc's TODO flags. */
unsigned drop_inlined_deep_copies();

/* For the function that is being compiled. Returns gcc's TODO flags. A second call does nothing. */
unsigned lower_function();

/* For the link of a program that may have no counters: a body from OpenMP then gets no block by its name
 * alone. */
void leave_outlined_code_alone();

/* When all functions are done. */
void write_descriptors();

} // namespace iflame

#endif
