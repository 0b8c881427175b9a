#include "runtime/inline/rehearsal.h"

#include "runtime/inline/traps.h"

static const struct {
    struct pass_descriptor descriptor;
    struct pass_frame frame;
    struct pass_timer_entry timer;
} constants = {
    {.frame_count = 1, .timer_count = 1, .last_call_word = PASS_NONE}, {.parent = PASS_NONE, .end = 1}, {0}};

static struct {
    struct pass_block block;
    struct pass_timer timer;
} words;

static union {
    struct block_state state;
    char room[sizeof(struct block_state) + sizeof(struct timer)];
} own;

static volatile struct pass_slot slot = {&words.block, &iflame_settled};

void iflame_rehearsal_start(struct thread *thread, struct node *node)
{
    own.state = (struct block_state){.block = &words.block,
                                     .key = {.descriptor = &constants.descriptor,
                                             .node = node->parent,
                                             .anchor = PASS_NONE,
                                             .kind = BLOCK_RECORDED},
                                     .tree = thread->tree,
                                     .root = node->parent};
    own.state.timers[0] = (struct timer){.owner = &own.state,
                                         .words = &words.timer,
                                         .address = node->address,
                                         .parent = node->parent,
                                         .child = node,
                                         .node = node,
                                         .is_linked = true};
    words.block = (struct pass_block){&constants.descriptor, &words.block, SETTLED, (uintptr_t)&own.state};
    words.timer = (struct pass_timer){0, 0};
}

static void trap(enum trap kind)
{
    iflame_trap(kind, &(struct trap_words){.number = 0, .block = &words.block});
}

__attribute__((noinline)) void iflame_rehearse_call(void)
{
    iflame_position = (struct pass_slot *)(uintptr_t)&slot;
    struct pass_slot *caller = iflame_position;
    volatile struct pass_block *block = (volatile struct pass_block *)(uintptr_t)caller->callee;
    if (block->descriptor != &constants.descriptor)
        return;
    block->caller = SETTLED;
    iflame_position = (struct pass_slot *)(uintptr_t)block;
    /* The countdown's low bits come first on the processors that have a pass. */
    if (--*(volatile int16_t *)(block + 1) < 0)
        trap(TRAP_begin);
    iflame_position = (struct pass_slot *)caller->owner;
    if (++*(volatile int64_t *)&words.timer.exits < 0)
        trap(TRAP_end);
}
