/* The position of runtime/pass_abi.h, and the parts of a block. */
#ifndef IFLAME_STATE_POSITION_H
#define IFLAME_STATE_POSITION_H

#include "runtime/pass_abi.h"
#include "runtime/system/arch.h"
#include "runtime/trace_format.h"

#include <stddef.h>

extern HIDDEN _Thread_local struct pass_thread PASS_SYMBOL(thread)
    __attribute__((tls_model(IFLAME_TLS_MODEL)));
#define iflame_position (PASS_SYMBOL(thread).position)

/* What a thread starts with. */
#define FIRST_PASS_THREAD                                                                                    \
    {                                                                                                        \
        SETTLED, &iflame_no_callee.zero, &iflame_no_callee.zero, 0, 0, &iflame_no_callee, 0                  \
    }

/* The position while the top of the shadow stack is the innermost open call. It has no callee. */
extern HIDDEN struct pass_block iflame_settled;
#define SETTLED ((struct pass_slot *)&iflame_settled)

/* What a slot without a callee points to. It is all zeros, and so also serves as a table without routes. */
extern HIDDEN const struct pass_descriptor iflame_no_callee;

static inline size_t pass_slots_at(const struct pass_descriptor *descriptor)
{
    return sizeof(struct pass_block) + descriptor->timer_count * sizeof(struct pass_timer) +
           ((size_t)descriptor->pulse_count + descriptor->counter_count) * sizeof(uint64_t);
}

static inline size_t pass_block_size(const struct pass_descriptor *descriptor)
{
    return pass_slots_at(descriptor) + descriptor->slot_count * sizeof(struct pass_slot);
}

static inline struct pass_timer *pass_timers(struct pass_block *block)
{
    return (struct pass_timer *)(block + 1);
}

static inline uint64_t *pass_pulses(struct pass_block *block, const struct pass_descriptor *descriptor)
{
    return (uint64_t *)(pass_timers(block) + descriptor->timer_count);
}

static inline struct pass_slot *pass_slots(struct pass_block *block, const struct pass_descriptor *descriptor)
{
    return (struct pass_slot *)((char *)block + pass_slots_at(descriptor));
}

/* The call that a slot is for; NULL if it is the start of its block, whose own code is running. */
static inline const struct pass_site *pass_site_of(const struct pass_slot *slot,
                                                   const struct pass_descriptor *descriptor)
{
    if ((const void *)slot == slot->owner)
        return NULL;
    return &pass_sites(descriptor)[slot - pass_slots(slot->owner, descriptor)];
}

static inline void pass_empty_slots(struct pass_block *block, const struct pass_descriptor *descriptor)
{
    for (uint32_t i = 0; i < descriptor->slot_count; i++)
        pass_slots(block, descriptor)[i] = (struct pass_slot){&iflame_no_callee, block};
}

enum { LONGEST_COUNTDOWN = INT16_MAX, COUNTDOWN_BITS = 16 };

/* Lets that many calls pass before the next trap. A signal handler may count meanwhile. One that does so
 * again and again leaves the old countdown, which only changes which call is timed. */
static inline void pass_set_countdown(uint64_t *countdown, /* NOLINT(readability-non-const-parameter) */
                                      uint64_t calls)
{
    calls = iflame_smaller(calls, LONGEST_COUNTDOWN);
    uint64_t old = __atomic_load_n(countdown, __ATOMIC_RELAXED);
    for (int attempts = 4; attempts > 0 && (uint16_t)old != calls; attempts--)
        if (SIGNAL_SAFE_EXCHANGE(countdown, &old,
                                 (trace_countdown_count(old) + calls) << COUNTDOWN_BITS | calls))
            return;
}

/* The two words that a trap takes and returns. */
struct trap_words {
    union {
        uintptr_t number;
        const struct pass_descriptor *descriptor;
        struct pass_block *result;
    };
    union {
        struct pass_block *block;
        uintptr_t frame_address;
        struct pass_slot *saved;
    };
};

static inline uint32_t pass_begun_timer(const struct trap_words *words)
{
    return words->number & ((1U << PASS_TIMER_BITS) - 1);
}

#define TRAP_NUMBER(name, number) TRAP_##name = (number),
enum trap { PASS_TRAPS(TRAP_NUMBER) };

/* Returns the position, and leaves it settled. A signal handler then nests under the top frame. */
static inline struct pass_slot *iflame_position_take(void)
{
    struct pass_slot *position = iflame_position;
    iflame_position = SETTLED;
    return position;
}

#endif
