/* Finds the frames of the optimized function that is being compiled, and how long each can be. */
#ifndef IFLAME_WRAPPER_PASS_GCC_FRAMES_H
#define IFLAME_WRAPPER_PASS_GCC_FRAMES_H

#include "wrapper/pass/gcc/gcc.h"
#include "wrapper/pass/layout.h"

namespace iflame
{

class Frames
{
  public:
    Frames();

    /* The innermost counted call that the statement is part of. */
    unsigned of(const gimple *statement);

    /* The innermost frame with a timer that is open just before or after it, or else 0. */
    unsigned open_before(const gimple *statement);
    unsigned open_after(const gimple *statement);

    /* Whether a marker has lost its scope, and so lies in another function's. Its call is then counted as a
     * short one. No cause of this is known, and -fchecking reports it. */
    bool is_stray(const gimple *marker);

    /* Tells the layout which frames hold a call or a loop. */
    void measure();

    Layout &layout()
    {
        return layout_;
    }

  private:
    unsigned of_scope(tree scope);
    unsigned timed_around(unsigned frame) const;
    void measure_loops();

    std::unordered_map<tree, const Function *> counted_scopes_; /* null stands for the machine function */
    std::unordered_map<tree, unsigned> scope_frames_;
    Layout layout_;
};

/* gcc gives an inlined call no scope unless the call had one. This gives one to all calls in a function. */
void give_calls_scopes(function *code);

/* The outermost scope of the innermost inlined call that the statement is part of, or null. */
tree inlined_call_of(const gimple *statement);

/* Whether the function has a marker in the scope of no inlined call. */
bool current_function_is_counted();

/* Whether a loop is sure to end after a few rounds. */
bool is_brief_loop(class loop *loop);

} // namespace iflame

#endif
