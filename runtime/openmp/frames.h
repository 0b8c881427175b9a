/* What the stand-ins for both OpenMP libraries do: note where a construct begins, and run its code as a call.
 *
 * The barrier that ends a region lies within the library, where a thread's wait cannot be told from its idle
 * time until the next region. So each thread first meets the others at a barrier of ours. The tasks that are
 * left then run there, as they would have at the library's. */
#ifndef IFLAME_OPENMP_FRAMES_H
#define IFLAME_OPENMP_FRAMES_H

#include "runtime/record/constructs.h"

/* The construct whose origin is the calling thread's path; NULL if that cannot be recorded. It leaves the
 * position as it was. */
const struct construct *iflame_construct_here(enum trace_construct_kind kind, uintptr_t code);

/* Once a thread has entered a region. */
void iflame_team_note_number(uint32_t number);

struct construct_call {
    uintptr_t address;
    struct pass_slot *position;
    const struct frame *pinned_top;
};

/* These begin and end a call of a construct. The function that has called the library then has its position
 * back, so that the library's time still goes by the name of its entry. */
struct construct_call iflame_construct_enter(const struct construct *construct, void *frame, void *call_site);
void iflame_construct_leave(const struct construct_call *call);

#define ENTER_CONSTRUCT(construct)                                                                           \
    iflame_construct_enter(construct, __builtin_frame_address(0), __builtin_return_address(0))

#endif
