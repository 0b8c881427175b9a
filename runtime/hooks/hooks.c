/* The fast paths: a call on a known path, and its return. All else is a tail call to slow_paths.c.
 * On x86-64, hooks_x86_64.S takes the place of the two hooks themselves. */
#include "runtime/hooks/hooks.h"

#include "runtime/hooks/guesses.h"
#include "runtime/hooks/slow_paths.h"
#include "runtime/record/calls.h"
#include "runtime/record/timing.h"
#include "runtime/state/position.h"

void iflame_enter_unguessed(uintptr_t address, uintptr_t call_site, uintptr_t base, uintptr_t site,
                            struct frame *top);
void iflame_exit_special(uintptr_t address, struct frame *top);

static inline void push(struct frame *frame, struct node *node, uintptr_t address, uintptr_t call_site,
                        uintptr_t base)
{
    iflame_frame_claim(frame, address, call_site);
    frame->node = node;
    iflame_frame_publish(frame, base);
    if (UNLIKELY(iflame_count_entry(node)))
        iflame_timing_begin(frame);
}

/* A function that folds onto itself, the commonest deep recursion, has no clocks to stop and start. */
static inline void push_folded_onto_caller(struct frame *top, uintptr_t address, uintptr_t call_site,
                                           uintptr_t base)
{
    struct node *node = top->node;
    struct frame *frame = top + 1;
    iflame_frame_claim(frame, address, call_site);
    iflame_frame_fold(frame, node, iflame_frame_on_path(top));
    frame->address = address;
    frame->unwinding = false;
    frame->kind = FRAME_FOLDED;
    SIGNAL_FENCE();
    frame->key = KEY_SPECIAL;
    iflame_frame_publish(frame, base);
    iflame_count_folded_entry(frame);
}

static inline bool is_folded_onto_caller(const struct frame *top)
{
    return top->kind == FRAME_FOLDED && top[-1].base != FRAME_FREE && top[-1].node == top->node;
}

/* Apart from the hook, which then needs no more registers than a call leaves it. */
__attribute__((noinline)) void iflame_enter_unguessed(uintptr_t address, uintptr_t call_site, uintptr_t base,
                                                      uintptr_t site, struct frame *top)
{
    struct node *node = iflame_node_is_inherited(top->node) ? NULL : iflame_child_find(top->node, address);
    if (UNLIKELY(!node)) {
        iflame_enter_slowly(address, call_site, base, site);
        return;
    }
    if (UNLIKELY(node->address != address)) { /* a fold */
        if (node->fold_target == top->node && iflame_open_calls(top->node) > 0)
            push_folded_onto_caller(top, address, call_site, base);
        else
            iflame_calls_push(address, call_site, base, site, top, node);
        return;
    }
    if (UNLIKELY(--iflame_local.misses_left < 0)) {
        iflame_enter_slowly(address, call_site, base, site);
        return;
    }
    *iflame_first_guess(address, call_site, base) = *iflame_second_guess(top->node, address) = node;
    push(top + 1, node, address, call_site, base);
}

/* Apart from the rest so that the clock is read before anything else is done. */
__attribute__((noinline)) void iflame_exit_special(uintptr_t address, struct frame *top)
{
    if (top->key != KEY_SPECIAL || top->address != address || top->base == FRAME_FREE) {
        iflame_exit_slowly(address);
    } else if (!top->unwinding && is_folded_onto_caller(top)) {
        iflame_count_folded_end(top, &top->node->shared.exits);
        iflame_frame_pop(top);
    } else if (top->kind != FRAME_TIMED || top->unwinding || iflame_node_is_inherited(top->node)) {
        iflame_calls_leave(iflame_local.thread, top, false);
    } else {
        iflame_timing_end(iflame_local.thread, top, iflame_hook_ticks());
        iflame_count(&top->node->shared.exits);
        iflame_frame_pop(top);
    }
}

#ifdef IFLAME_ASSEMBLY_HOOKS

ASSERT_OFFSET(fork_page, gate, 0);
ASSERT_OFFSET(local, top, LOCAL_TOP_AT);
ASSERT_OFFSET(local, watched, LOCAL_WATCHED_AT);
ASSERT_OFFSET(local, expected, LOCAL_EXPECTED_AT);
ASSERT_OFFSET(local, expected_suspended, LOCAL_EXPECTED_SUSPENDED_AT);
ASSERT_OFFSET(local, guesses, LOCAL_GUESSES_AT);
ASSERT_OFFSET(local, guess_mask, LOCAL_GUESS_MASK_AT);
ASSERT_OFFSET(frame, address, FRAME_ADDRESS_AT);
_Static_assert(KEY_UNRECORDED == FRAME_KEY_UNRECORDED, "FRAME_KEY_UNRECORDED");
ASSERT_OFFSET(frame, node, FRAME_NODE_AT);
ASSERT_OFFSET(frame, key, FRAME_KEY_AT);
ASSERT_OFFSET(frame, base, FRAME_BASE_AT);
ASSERT_OFFSET(frame, call_site, FRAME_CALL_SITE_AT);
ASSERT_OFFSET(node, shared.entries, NODE_ENTRIES_AT);
ASSERT_OFFSET(node, shared.exits, NODE_EXITS_AT);
ASSERT_OFFSET(node, address, NODE_ADDRESS_AT);
ASSERT_OFFSET(node, next_timed, NODE_NEXT_TIMED_AT);
ASSERT_OFFSET(node, parent, NODE_PARENT_AT);
_Static_assert(sizeof(struct frame) == FRAME_SIZE && FRAME_FREE == 0, "FRAME_SIZE");

#else

#define HOOK __attribute__((aligned(CACHE_LINE)))
#define PUBLIC_NAME_OF(hook) __attribute__((visibility("default"), weak, alias(#hook)))

PUBLIC_NAME_OF(iflame_enter_hook) void __cyg_profile_func_enter(void *function, void *call_site);
PUBLIC_NAME_OF(iflame_exit_hook) void __cyg_profile_func_exit(void *function, void *call_site);

/* Whether a call is made by the top frame's function, and not after a jump out of it: it either has
 * a machine frame below that one's, or is inlined into the same and so shares its return address. */
static inline bool nests_in(const struct frame *top, uintptr_t base, uintptr_t call_site)
{
    if (!ARCH_HAS_FRAME_CHAIN)
        return top->base > FRAME_FIBER_ROOT;
    return base < top->base + (call_site == top->call_site) &&
           (base == top->base || arch_caller_of_frame(base) <= top->base);
}

static inline bool may_record(void)
{
    uint64_t gate = iflame_gate();
    return gate && gate + *iflame_local.watched == iflame_local.expected && iflame_position == SETTLED;
}

HOOK void iflame_enter_hook(void *function, void *call_site)
{
    uintptr_t address = (uintptr_t)function;
    uintptr_t base = CALLER_FRAME();
    if (LIKELY(may_record())) {
        struct frame *top = iflame_local.top;
        if (LIKELY(nests_in(top, base, (uintptr_t)call_site) && !iflame_slot_may_be_end(top + 1))) {
            struct node **first = iflame_first_guess(address, (uintptr_t)call_site, base);
            struct node *node = *first;
            if (UNLIKELY(!iflame_guess_is_right(node, top->node, address)))
                *first = node = *iflame_second_guess(top->node, address);
            if (LIKELY(iflame_guess_is_right(node, top->node, address)))
                push(top + 1, node, address, (uintptr_t)call_site, base);
            else
                iflame_enter_unguessed(address, (uintptr_t)call_site, base,
                                       (uintptr_t)__builtin_return_address(0), top);
            return;
        }
    }
    iflame_enter_slowly(address, (uintptr_t)call_site, base, (uintptr_t)__builtin_return_address(0));
}

HOOK void iflame_exit_hook(void *function, void *call_site)
{
    (void)call_site;
    if (UNLIKELY(!may_record())) {
        iflame_exit_slowly((uintptr_t)function);
        return;
    }
    struct frame *top = iflame_local.top;
    if (UNLIKELY(top->key != (uintptr_t)function)) {
        iflame_exit_special((uintptr_t)function, top);
        return;
    }
    iflame_count(&top->node->shared.exits);
    iflame_frame_pop(top);
}

#endif
