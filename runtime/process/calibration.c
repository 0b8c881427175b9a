#include "runtime/process/calibration.h"

#include "runtime/hooks/hooks.h"
#include "runtime/inline/rehearsal.h"
#include "runtime/process/bookkeeping.h"
#include "runtime/record/timing.h"
#include "runtime/record/trees.h"
#include "runtime/state/position.h"
#include "runtime/support/text.h"
#include "runtime/system/clock.h"
#include "runtime/timeline/ring.h"
#include "runtime/trace/functions.h"

/* The least of several rounds is one that no interrupt fell into. */
enum { ROUNDS = 5, CALLS = 128, SCRATCH_FUNCTION = 0x100 };

static struct {
    struct thread thread;
    struct tree tree;
    struct node node, fold;
    struct details details;
    struct function function;
    _Alignas(CACHE_LINE) char tables[CACHE_LINE];
} scratch;

/* The shape of an instrumented function; the barrier keeps the exit hook from being a tail call. */
__attribute__((noinline)) static void instrumented(void)
{
    iflame_enter_hook((void *)SCRATCH_FUNCTION, __builtin_return_address(0));
    iflame_exit_hook((void *)SCRATCH_FUNCTION, __builtin_return_address(0));
    __asm__ volatile("" : : "r"(__builtin_frame_address(0)));
}

__attribute__((noinline)) static void plain(void)
{
    __asm__ volatile("");
}

static void keep_least(uint32_t *least, uint64_t ticks)
{
    uint64_t cost = ticks * TRACE_COST_SCALE / CALLS;
    *least = cost < *least ? (uint32_t)cost : *least;
}

/* `inner` gets the time that the calls measured of themselves. */
__attribute__((noinline)) static uint32_t cost_of(void (*function)(void), uint32_t *inner)
{
    uint32_t least = *inner = UINT32_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        scratch.details.shared.timed_ticks = 0;
        iflame_ring_rehearse(&scratch.tree.ring);
        uint64_t start = iflame_ticks();
        for (int i = 0; i < CALLS; i++)
            function();
        keep_least(&least, iflame_ticks() - start);
        keep_least(inner, scratch.details.shared.timed_ticks);
    }
    return least;
}

static uint32_t added_cost_of(void (*function)(void), uint32_t *inner)
{
    uint32_t without = cost_of(plain, inner);
    uint32_t with = cost_of(function, inner);
    return with > without ? with - without : 0;
}

static uint64_t cost_of_blocking_signals(void)
{
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        struct signal_set mask;
        uint64_t start = iflame_ticks();
        iflame_block_signals(&mask);
        iflame_restore_signals(&mask);
        uint64_t ticks = iflame_ticks() - start;
        least = ticks < least ? ticks : least;
    }
    return least;
}

/* A root with one child, which folds onto itself. */
static bool build_scratch_thread(void)
{
    if (!scratch.thread.own.first && !iflame_stack_init(&scratch.thread.own))
        return false;
    iflame_node_init(&scratch.tree.root, &scratch.tree.root_details, 0);
    iflame_node_init(&scratch.node, &scratch.details, SCRATCH_FUNCTION);
    scratch.function.address = SCRATCH_FUNCTION;
    scratch.details.function = &scratch.function;
    scratch.fold.address = ~(uintptr_t)SCRATCH_FUNCTION;
    scratch.fold.fold_target = &scratch.node;
    struct table_arena arena = {.next = scratch.tables, .room = sizeof scratch.tables};
    iflame_children_make_room(&scratch.tree.root, &arena);
    iflame_children_make_room(&scratch.node, &arena);
    iflame_children_insert(&scratch.tree.root, &scratch.node);
    iflame_children_insert(&scratch.node, &scratch.fold);
    scratch.thread.tree = &scratch.tree;
    scratch.thread.record = &scratch.tree.spare_record;
    scratch.thread.sampler.long_gap = INT64_MAX;
    scratch.thread.stack = &scratch.thread.own;
    scratch.thread.own.top->node = &scratch.tree.root;
    return true;
}

__attribute__((noinline)) static uint32_t cost_of_folded_call(void)
{
    uint32_t unused;
    iflame_enter_hook((void *)SCRATCH_FUNCTION, __builtin_return_address(0));
    uint32_t cost = added_cost_of(instrumented, &unused);
    iflame_exit_hook((void *)SCRATCH_FUNCTION, __builtin_return_address(0));
    __asm__ volatile("" : : "r"(__builtin_frame_address(0)));
    return cost;
}

static void lower(uint32_t *cost, uint32_t measured)
{
    if (*cost == 0 || measured < *cost)
        *cost = measured;
}

static void calibrate_blocks(struct trace_header *header)
{
    uint32_t inner;
    iflame_rehearsal_start(&scratch.thread, &scratch.node);
    iflame_timing_insist(&scratch.node);
    lower(&header->inline_timed_cost, added_cost_of(iflame_rehearse_call, &inner));
    lower(&header->inline_timed_inner_cost, inner);
    scratch.node.next_timed = UINT64_MAX;
    lower(&header->inline_counted_cost, added_cost_of(iflame_rehearse_call, &inner));
}

void iflame_calibrate(struct trace_header *header)
{
    if (!build_scratch_thread())
        return;
    struct local own;
    iflame_copy(&own, &iflame_local, sizeof own);
    struct pass_thread own_position = PASS_SYMBOL(thread);
    iflame_position_take();
    iflame_local.thread = &scratch.thread;
    iflame_local.top = scratch.thread.own.top;
    iflame_note_gate(iflame_gate());
    iflame_watch(NULL);

    uint32_t inner;
    iflame_timing_insist(&scratch.node);
    lower(&header->timed_cost, added_cost_of(instrumented, &inner));
    lower(&header->timed_inner_cost, inner);
    scratch.node.next_timed = UINT64_MAX;
    lower(&header->counted_cost, added_cost_of(instrumented, &inner));
    lower(&header->detour_cost, cost_of_folded_call());
    if (ARCH_HAS_PASS)
        calibrate_blocks(header);
    iflame_bookkeeping_set_cost(cost_of_blocking_signals());

    iflame_copy(&iflame_local, &own, sizeof own);
    PASS_SYMBOL(thread) = own_position;
}
