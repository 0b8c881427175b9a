/* The part of the trace format that tells where calls are made from. See trace_format.h for its rules.
 *
 * A layout's *calls* are those that its machine function makes or has inlined, one for each callee and source
 * line. Blocks count each of them, whether or not the callee counts its own entries. */
#ifndef IFLAME_TRACE_CALLS_H
#define IFLAME_TRACE_CALLS_H

#include "runtime/trace_format.h"

/* A function that is called by name. Its text is its linkage name. */
struct trace_callee {
    struct trace_record record;
    trace_ref module; /* the library that exports it, among those that the program started with; or 0 */
    uint32_t text_at;
};

/* A name with this prefix stands for the rest of it; see the linker's --wrap. */
#define TRACE_UNWRAPPED_PREFIX "__real_"

#define TRACE_CALL_LOCAL (UINT32_C(1) << 31) /* the callee is private to its source file */
/* The callee is excluded by name. It gets no count, since that would lack the calls that were inlined. */
#define TRACE_CALL_EXCLUDED (UINT32_C(1) << 30)

/* A call's trace_ref is that of this struct. One through a pointer has no `inlined` or `callee`. */
struct trace_call {
    uint32_t frame;   /* of the caller, in the layout */
    uint32_t inlined; /* the callee's frame, or TRACE_NO_FRAME */
    uint32_t within;  /* the index of the earlier call by which `frame` was entered, or TRACE_NO_FRAME */
    trace_ref callee; /* a CALLEE record, or 0 */
    trace_ref file;   /* a FILE record, or 0 for that of the caller's function */
    uint32_t line;    /* or 0, with the flags above */
};

/* Each count of a block's word is one of that call. What an uncounted function calls has no tally, unless
 * that function is *outlined*: a compiler has made it from the body of an OpenMP construct. */
struct trace_tally {
    uint32_t call, word;
};

/* The calls of one layout, which are followed by their tallies. */
struct trace_calls {
    struct trace_record record;
    trace_ref layout;
    uint32_t call_count, tally_count;
    uint32_t calls_at; /* from the start of the record */
    /* The index of a block's word for its latest call that may wait, or TRACE_NO_FRAME. It has 1 more than
     * the index of that call. Any other value tells nothing. */
    uint32_t last_call_word;
    trace_ref module; /* that has the layout's code; 0 in an older trace */
};

_Static_assert(sizeof(struct trace_callee) == 16, "released layout");
_Static_assert(sizeof(struct trace_call) == 24, "released layout");
_Static_assert(sizeof(struct trace_calls) == 32, "released layout");

#endif
