/* The three ways from a frame to its caller. After one that fails, the frame is of no more use. */
#ifndef IFLAME_STEPS_H
#define IFLAME_STEPS_H

#include "runtime/unwind/rules.h"

struct machine_frame {
    uintptr_t registers[REGISTER_COUNT];
    bool interrupted;     /* by a signal; otherwise its address is a return address */
    bool stack_is_unsure; /* the true stack pointer may be higher */
};

void iflame_frame_from_context(struct machine_frame *frame, const void *context);

enum { UNKNOWN_TOP };

/* `top` is the distance from the frame pointer to the caller's stack pointer. */
bool iflame_step_by_frame_pointer(struct machine_frame *frame, struct probe *probe, uintptr_t top);
bool iflame_step_by_rules(struct machine_frame *frame, struct probe *probe, const struct frame_rules *rules,
                          uintptr_t table);
/* From the code that returns from a signal to the frame that the signal interrupted. */
bool iflame_step_over_signal(struct machine_frame *frame, struct probe *probe);

#endif
