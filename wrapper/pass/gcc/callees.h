/* Tells what a statement of optimized code can do to the position; see runtime/pass_abi.h. */
#ifndef IFLAME_WRAPPER_PASS_GCC_CALLEES_H
#define IFLAME_WRAPPER_PASS_GCC_CALLEES_H

#include "wrapper/pass/gcc/gcc.h"

namespace iflame
{

/* In rising order: a function reaches as far as the farthest of its statements. */
enum class Reach {
    nothing, /* it is brief, and runs no code outside its function */
    time,    /* it may take long, or have samples elsewhere, but comes to no counted code */
    counted, /* it may come to counted code, and so needs a slot */
    library, /* it may also allocate, and so wait or change the position, which is checked afterwards */
    anything /* it may also fork, use iflame.h, or learn from another thread that recording is paused */
};

Reach reach_of(const gimple *statement);

/* Whether the callee is likely to have no block, and so not to store its caller's when it returns. */
bool calls_uncounted_code(const gimple *statement);

/* gcc mostly finishes a function before its callers, which can then do with less. */
void note_reach_of_current_function(Reach reach, bool has_block);
bool current_function_has_reach();

/* Whether the call is surely to a library that is not counted. */
bool leaves_counted_code(const gcall *call);

} // namespace iflame

#endif
