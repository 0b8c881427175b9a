/* Turns the addresses that the sampler stored into frames.
 *
 * Ask for every place before import_frames, which names them together with the counted functions, so
 * that a function has one frame whether it was counted or sampled. */
#ifndef IFLAME_POST_READ_RECORDED_NAMING_PLACES_H
#define IFLAME_POST_READ_RECORDED_NAMING_PLACES_H

#include "post/read/recorded/trace.h"

struct place_level {
    const char *file; /* of the instruction, or of the call to the next level; may be NULL */
    uint32_t line;    /* or 0 */
    uint32_t frame;
};

struct code_place {
    /* From the function that holds the code to the innermost one that was inlined there. There are
     * none if its module cannot be used. */
    const struct place_level *levels;
    uint32_t depth;
    bool in_profiler;    /* iflame's own code: a library's stub, a trampoline, the start of a thread */
    bool is_counting;    /* among the instructions that a compiler pass has added to its function */
    bool knows_inlining; /* otherwise the code of an inlined call looks like its host's */
    bool is_in_program;  /* and not in a library of the system's */
    /* The optimizer split the outermost function, and this half is called by the other. So if the caller's
     * innermost level is the same frame, the two are one call. */
    bool is_split_part;
};

/* `code` and `address` are a site's. Returns a number for import_place; equal requests get the same. */
uint32_t import_request_place(struct trace_import *import, trace_ref code, uint64_t address);

/* Valid from import_frames until the import ends. */
const struct code_place *import_place(const struct trace_import *import, uint32_t number);

/* Accepts NULL. */
void places_destroy(struct places *places);

#endif
