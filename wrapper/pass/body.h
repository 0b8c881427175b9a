/* An optimized machine function, as far as it matters for counting and in no compiler's terms. Each pass
 * describes its function like this, and gets a plan back; see planning.h. */
#ifndef IFLAME_WRAPPER_PASS_BODY_H
#define IFLAME_WRAPPER_PASS_BODY_H

#include "wrapper/pass/layout.h"
#include "wrapper/pass/reach.h"

namespace iflame
{

/* Markers stand for a counted function's entry and exits while the optimizer works. They are copied wherever
 * their function is inlined, and run once for each call. */
enum class Marker : char {
    none,
    entry = 'E',
    exit = 'X',
    depth = 'D', /* its result is not 0 once the function's recursion is folded */
};

/* Statements that have nothing to say here may be left out. */
struct Statement {
    void *handle;   /* the compiler's own */
    unsigned frame; /* the innermost counted call that it is part of */
    Marker marker = Marker::none;
    Reach reach = Reach::nothing;
    uint32_t callee = 0;       /* as in a pass_site */
    unsigned call = PASS_NONE; /* from Layout::call(), for a call or the entry marker of an inlined one */

    bool is_sum = false;   /* an entry marker with the number of whole calls that it stands for */
    bool is_stray = false; /* a marker whose partner is not known; its call is counted as a short one */
    bool is_branch = false;
    bool may_throw = false;
    bool never_returns = false;
    bool calls_uncounted_code = false; /* the callee is likely to have no block */
    bool calls_counted_code = false;   /* it is known to be counted */
    bool is_required_tail_call = false;
    bool is_deep_copy = false; /* a call after the exit markers of its frames, which is to become a jump */

    bool is_single_entry() const
    {
        return marker == Marker::entry && !is_sum;
    }

    /* Even a call that comes to no counted code has one, which tells its samples from other calls'. */
    bool needs_slot() const
    {
        return marker == Marker::none && (reach >= Reach::counted || call != PASS_NONE);
    }
};

struct Edge {
    size_t target;  /* a basic block */
    bool is_jump;   /* an exception or a jump takes it, past any exit markers */
    bool is_thrown; /* it leads out of a call that has not returned */
};

struct BasicBlock {
    std::vector<Statement> statements;
    std::vector<Edge> edges;
    /* Numbers for the loops and tangles of gotos that may repeat it many times, innermost first. */
    std::vector<unsigned> cycles;
};

/* A loop that is sure to end after this many rounds, and holds no other, is no cycle. */
enum { MOST_BRIEF_ROUNDS = 32 };

struct LoopMember {
    size_t block;
    bool runs_each_round;
};

struct Body {
    explicit Body(const Function *host) : layout(host)
    {
    }

    /* The innermost frame with a timer that is open just before or after a statement, or else 0. */
    unsigned open_before(const Statement &statement) const;
    unsigned open_after(const Statement &statement) const;

    /* Tells the layout which frames hold a call or a loop. */
    void measure();

    Layout layout; /* with all frames */
    std::vector<BasicBlock> blocks;
    std::vector<std::vector<LoopMember>> outermost_loops; /* those that are cycles */
    bool is_jump_target = false;                          /* as by setjmp */
    bool may_have_checking_callers = true; /* only a caller that checks the position is told of a return */
    bool may_be_called_through_pointer = true;
};

} // namespace iflame

#endif
