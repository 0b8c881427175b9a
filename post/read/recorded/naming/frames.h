/* Gives a trace's counted functions and sampled addresses their frames in the profile.
 *
 * A *place* is a sampled address with its inline chain. Ask for every place before import_frames(), which
 * names them together with the counted functions, so that a function has one frame whether it was counted or
 * sampled. The import owns the places and all that they point to. */
#ifndef IFLAME_POST_READ_RECORDED_NAMING_FRAMES_H
#define IFLAME_POST_READ_RECORDED_NAMING_FRAMES_H

#include "post/read/recorded/run/import.h"

/* One function of an inline chain. */
struct place_level {
    const char *file; /* of the instruction, or of the call to the next level; may be NULL */
    uint32_t line;    /* or 0 */
    uint32_t frame;   /* while it is being named, the index of its request */
};

struct code_place {
    trace_ref code; /* these two are as in a trace_site */
    uint64_t address;
    /* From the function that holds the code to the innermost one that was inlined there. There are
     * none if its module cannot be used. */
    struct place_level *levels;
    uint32_t depth;
    bool is_unknown;     /* it is in no module, and has no name */
    bool is_stub;        /* in a procedure linkage table */
    bool in_profiler;    /* iflame's own code: a library's stub, a trampoline, the start of a thread */
    bool is_counting;    /* among the instructions that a compiler pass has added to its function */
    bool knows_inlining; /* otherwise the code of an inlined call looks like its host's */
    bool is_in_program;  /* and not in a library of the system's */
    /* Its first level is the body of an OpenMP construct, and so belongs to whichever path was running it. */
    bool is_outlined;
    /* The optimizer split the outermost function, and this half is called by the other. So if the caller's
     * innermost level is the same frame, the two are one call. */
    bool is_split_part;
};

/* Returns an index into the import's `places`. Equal requests get the same one. */
uint32_t request_place(struct trace_import *import, trace_ref code, uint64_t address);

/* Fills in the import's `frames`, `is_partly_counted`, `library_frames` and places, and the run's modules. */
void import_frames(struct trace_import *import);

/* The module that has the layout's code, or NULL. */
const struct module_entry *module_of_layout(const struct layout_entry *layout);

/* The frame of the function that makes a call, or ROOT_FRAME if that is not counted. Outlined code belongs to
 * `top`, the frame that runs it. */
uint32_t caller_frame(const struct trace_import *import, const struct call_entry *call, uint32_t top);

/* The same for a linkage name, its clones, and the variants of a constructor or destructor. */
uint64_t hash_of_name(const char *linkage_name);

#endif
