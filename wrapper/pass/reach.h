/* What a statement of optimized code can do to the position; see runtime/pass_abi.h. */
#ifndef IFLAME_WRAPPER_PASS_REACH_H
#define IFLAME_WRAPPER_PASS_REACH_H

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <string>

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

/* Compilers call a library for a copy or comparison of more bytes, and for arithmetic on more bits. */
enum { LARGEST_BRIEF_COPY = 256, LARGEST_BRIEF_COMPARISON = 16, WIDEST_IN_HARDWARE = 80 };

/* A compiler mostly finishes a function before its callers, which can then do with less. */
struct Finished {
    Reach reach;
    bool has_block;
    bool is_counted = false; /* itself, and not only what is inlined into it */

    /* Nothing comes after a call that does not return but a landing, which is checked anyway. */
    void add(Reach statements_reach, bool never_returns, bool is_marker)
    {
        reach =
            std::max({reach, never_returns ? std::min(statements_reach, Reach::counted) : statements_reach,
                      is_marker ? Reach::counted : Reach::nothing});
        has_block |= is_marker;
    }
};

bool has_prefix(const std::string &text, std::initializer_list<const char *> prefixes);

/* Whether a function of this name is the C library's, for threads. It is called too often for a trap. */
bool is_for_threads(const std::string &name);

/* Whether a compiler has made the function of this name from the body of an OpenMP construct. It is no call
 * of its own, as the runtime has the frame for the construct. But it gets a block, to count the calls it
 * makes. */
bool is_outlined(const std::string &name);

/* Whether a call of this name is one that a profile shows. */
bool is_programs_call(const std::string &name);

/* For a function that is known only by its linkage name. */
Reach reach_of_unknown(const std::string &name);

/* For a function that the compiler knows as the C library's, and that does no arithmetic. */
Reach reach_of_standard(const std::string &name, bool only_reads);

/* For inline assembly that may touch any memory. `calls` tells whether its function calls one of a name. */
Reach reach_of_assembly(const std::string &text, const std::function<bool(const char *name)> &calls);

} // namespace iflame

#endif
