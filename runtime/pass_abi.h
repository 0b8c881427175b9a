/* What the code that a compiler pass writes shares with the runtime. docs/architecture.md has the outline.
 *
 * Each machine function has a constant *descriptor*. It lists the function's *frames*: the function itself,
 * and the calls that were inlined into it. For each path on which the function is called, the runtime makes
 * a *block*, which holds a counter or a *timer* for each frame and a *slot* for each call that it makes.
 *
 * One thread-local word, the *position*, tells where the thread is. A caller stores its slot there. The
 * callee loads its block from that slot, and asks the runtime if the block is not one of its own. When it
 * returns, it stores the caller's block. So a caller that finds anything else has been outside counted code,
 * or has been jumped to, or must move to another block, and it asks the runtime.
 *
 * The descriptor also lists the function's *calls*, inlined or not, with their source lines. Each is counted
 * where it is made, which is all that is known of a call to a library.
 *
 * Any change here needs a new PASS_VERSION. It is part of every symbol, so a mismatch does not link. */
#ifndef IFLAME_PASS_ABI_H
#define IFLAME_PASS_ABI_H

#define PASS_VERSION 2
#define PASS_SYMBOL(name) iflame_pass2_##name
#define PASS_SYMBOL_PREFIX "iflame_pass2_"

/* The ways into the runtime, which keep every register but the flags. Each has a PASS_SYMBOL, and takes two
 * words on the stack: the number or descriptor on top, and below it the block or the frame address. It puts
 * the block to go on with in the place of the first. `enter` puts the position to store on return in the
 * place of the second. */
#define PASS_TRAPS(X)                                                                                        \
    X(enter, 0)    /* a descriptor: the slot had no block of this function's */                              \
    X(begin, 1)    /* a timer: its entries have run out */                                                   \
    X(end, 2)      /* a timer: it is armed */                                                                \
    X(pulse, 3)    /* a pulse: it has run out */                                                             \
    X(returned, 4) /* a slot's offset in its block: the callee did not store that block */                   \
    X(landed, 5)   /* a frame: an exception or a jump has come to it */
#define PASS_TRAP_COUNT 6

/* The number of `begin` has the timer in its low bits. For an inlined frame that is entered by an ambiguous
 * call, it has 1 more than that call's index above them. */
#define PASS_TIMER_BITS 16

/* On x86-64 the call of a trap lies outside its function. This many bytes after it comes the jump back. */
#define PASS_JUMP_BACK_AT(trap_number) (12 + 5 * !(trap_number))

/* Offsets in bytes. */
#define PASS_SLOT_OWNER_AT 8
#define PASS_BLOCK_CALLER_AT 16
#define PASS_BLOCK_STATE_AT 24
#define PASS_BLOCK_FIRST_EXITS_AT 40
#define PASS_THREAD_WATCHED_AT 8
#define PASS_THREAD_GATE_AT 16
#define PASS_THREAD_SEEN_AT 24
#define PASS_THREAD_SEEN_GATE_AT 32
#define PASS_THREAD_ROUTES_AT 40
#define PASS_THREAD_EXPECTED_AT 48
#define PASS_ROUTES_SLOTS_AT 16

/* The table of routes starts with a mask. A route's first place is (slot + descriptor) * FACTOR >> SHIFT,
 * masked. It holds the slot, and then the block with 1 added. */
#define PASS_ROUTE_FACTOR 0x61C88647
#define PASS_ROUTE_SHIFT 27

/* Added to a block's `state` while a call in tail position is to be a jump. */
#define PASS_BLOCK_IS_DEEP 1

#ifndef __ASSEMBLER__

#include <stddef.h>
#include <stdint.h>

/* The distance from the field that holds it to a constant, or 0 for none. */
typedef int32_t pass_offset;

enum pass_function_flag {
    PASS_FUNCTION_LOCAL = 1 << 0,
    PASS_FUNCTION_EXTERNAL = 1 << 1, /* this copy is only for inlining: other calls go to another object's */
    PASS_FUNCTION_SYSTEM = 1 << 2,   /* it is in a system header */
    PASS_FUNCTION_TIMED = 1 << 3,    /* it has a timer, however short it is */
};

struct pass_function {
    uint64_t hash; /* of its linkage name and its place */
    pass_offset linkage_name, source_name, file, unit_name;
    uint32_t line;
    uint16_t column;
    uint16_t flags; /* enum pass_function_flag */
};

#define PASS_NONE UINT32_MAX

/* In preorder, so a frame's descendants follow it directly. Frame 0 is the machine function. It has no
 * `function` if it is not counted itself, and has a timer if any frame has. */
struct pass_frame {
    pass_offset function;
    uint32_t parent; /* PASS_NONE for frame 0 */
    uint32_t end;    /* the first frame that is not it or below it */
    uint32_t timer;  /* or PASS_NONE */
};

enum pass_timer_flag {
    /* The frame is short but for a rare call, around which alone the timer is used. Its calls are counted by
     * credits. */
    PASS_TIMER_LATE = 1 << 0,
    /* The machine function has an array of variable length or uses alloca, and so has a frame pointer. */
    PASS_TIMER_DYNAMIC_STACK = 1 << 1,
};

struct pass_timer_entry {
    uint32_t frame;
    uint32_t flags; /* enum pass_timer_flag */
};

/* What a slot is for. */
struct pass_site {
    uint32_t frame : 31;
    uint32_t may_jump : 1; /* it may be a call in tail position */
    /* An odd hash of its linkage name, PASS_RETURNS_TWICE, or 0 for a call through a pointer. */
    uint32_t callee;
    uint32_t call; /* or PASS_NONE, as for a system call in assembly */
};

/* The calls from one source line of a frame to one callee. */
struct pass_call {
    uint32_t frame;
    uint32_t within;          /* the earlier call by which that frame was entered; PASS_NONE in frame 0 */
    uint32_t inlined;         /* the callee's frame, or PASS_NONE */
    pass_offset callee;       /* its linkage name; 0 if it was inlined, or is called through a pointer */
    pass_offset file;         /* 0 for that of the frame's function */
    uint32_t line : 29;       /* or 0 */
    uint32_t is_excluded : 1; /* the user has named the callee in an exclusion */
    /* Another call may lead to the same path as this, or as one that it is within. */
    uint32_t is_ambiguous : 1;
    uint32_t is_local : 1; /* the callee is private to the source file */
};

/* Each time that a word counts, the call is made. A call may have several words, or share one. */
struct pass_tally {
    uint32_t call;
    uint32_t word; /* its index in the block's `words` */
};

/* As setjmp does. The position is checked after each return, so a jump there needs no other repair. */
#define PASS_RETURNS_TWICE 2

/* Each time that a word counts, a short frame is entered and left. Frames may share a word. */
struct pass_credit {
    uint32_t frame;
    uint32_t word : 31;  /* its index in the block's `words` */
    uint32_t is_sum : 1; /* the word gets the calls of a whole loop at once, when the loop ends */
};

/* It is followed by its frames, timer entries, sites, credits, calls and tallies, and then the frame of each
 * pulse. */
struct pass_descriptor {
    uint64_t zero; /* so that a block's first two words are a slot that matches no function */
    uint32_t frame_count, timer_count, pulse_count, counter_count, slot_count, credit_count;
    uint32_t call_count, tally_count;
    /* The index of a word for the latest call that may wait, or PASS_NONE. It has 1 more than the index of
     * that call, or its target if it is through a pointer, or 0. A reader of the trace, who cannot see the
     * position, learns from it what a thread is stuck in. */
    uint32_t last_call_word;
    uint32_t unused;
    uint32_t name;    /* as in a pass_site that calls it */
    pass_offset sink; /* to zeroed room for one block, which is used while nothing is recorded */
};

struct pass_block;

struct pass_slot {
    const void *callee; /* the block that was last called from here, or any word that is no descriptor */
    struct pass_block *owner;
};

/* A count of entries is kept as a countdown, so that one instruction counts and tests: the low 16 bits go
 * down, and trap when they are negative. The other bits have what the count will be when they are 0. A pulse
 * is such a word alone, in a loop that might otherwise never trap. Exits go up, and trap if the highest bit
 * is set. */
struct pass_timer {
    uint64_t entries, exits;
};

/* It is followed by `words`: its timers, pulses, plain counters and slots. */
struct pass_block {
    const struct pass_descriptor *descriptor;
    struct pass_block *self;
    struct pass_slot *caller; /* where its latest call came from; only kept if frame 0 has a timer */
    uintptr_t state;          /* the runtime's own */
};

/* The thread-local PASS_SYMBOL(thread). A thread that has waited finds `*watched` changed. A fork or a
 * pause changes `*gate`, and after a fork `*watched` may be unmapped. */
struct pass_thread {
    struct pass_slot *volatile position;
    const volatile uint64_t *volatile watched, *volatile gate;
    volatile uint64_t seen, seen_gate;
    const void *volatile routes; /* see runtime/inline/routes.h */
    /* What `*watched` is compared with after an uncounted call. It is `seen`, unless the runtime wants to
     * hear of each such return; see runtime/record/gaps.h. */
    volatile uint64_t expected;
};

#ifndef __cplusplus
static inline const void *pass_target(const pass_offset *offset)
{
    return *offset ? (const char *)offset + *offset : NULL;
}

static inline const struct pass_frame *pass_frames(const struct pass_descriptor *descriptor)
{
    return (const struct pass_frame *)(descriptor + 1);
}

static inline const struct pass_timer_entry *pass_timer_entries(const struct pass_descriptor *descriptor)
{
    return (const struct pass_timer_entry *)(pass_frames(descriptor) + descriptor->frame_count);
}

static inline const struct pass_site *pass_sites(const struct pass_descriptor *descriptor)
{
    return (const struct pass_site *)(pass_timer_entries(descriptor) + descriptor->timer_count);
}

static inline const struct pass_credit *pass_credits(const struct pass_descriptor *descriptor)
{
    return (const struct pass_credit *)(pass_sites(descriptor) + descriptor->slot_count);
}

static inline const struct pass_call *pass_calls(const struct pass_descriptor *descriptor)
{
    return (const struct pass_call *)(pass_credits(descriptor) + descriptor->credit_count);
}

static inline const struct pass_tally *pass_tallies(const struct pass_descriptor *descriptor)
{
    return (const struct pass_tally *)(pass_calls(descriptor) + descriptor->call_count);
}

static inline const uint32_t *pass_pulse_frames(const struct pass_descriptor *descriptor)
{
    return (const uint32_t *)(pass_tallies(descriptor) + descriptor->tally_count);
}
#endif

#endif
#endif
