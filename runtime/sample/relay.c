#include "runtime/sample/relay.h"

#include "runtime/sample/cut_waits.h"
#include "runtime/sample/signal_stack.h"
#include "runtime/state/signal_room.h"
#include "runtime/state/upcalls.h"
#include "runtime/system/notes.h"
#include "runtime/trace/modules.h"

#include <ucontext.h>

/* The saved vector registers need this alignment. A function may use the red zone below its stack pointer. */
enum { FRAME_ALIGNMENT = 64, RED_ZONE = 128 };

#define BLOCKABLE (~(SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP)))

extern HIDDEN const char iflame_relays[RELAY_COUNT][RELAY_SIZE];
HIDDEN sighandler_t iflame_relay_targets[RELAY_COUNT];

static struct relayed relayed_signals[NSIG];

/* Go asks the kernel for the alternate stack, and needs every handler to run there. */
static bool has_go;

static bool is_from_go(sighandler_t handler)
{
    enum { GO_BUILD_ID = 4 };
    struct module_image image;
    if (!iflame_module_image_without_lock((uintptr_t)handler, &image))
        return false;
    struct note_cursor cursor = iflame_notes(image.bias, image.segments, image.segment_count);
    return iflame_next_note(&cursor, "Go", GO_BUILD_ID);
}

/* NULL if all are taken. */
static signal_action *relay_to(sighandler_t handler)
{
    for (int i = 0; i < RELAY_COUNT; i++) {
        sighandler_t target = NULL;
        bool is_new = __atomic_compare_exchange_n(&iflame_relay_targets[i], &target, handler, false,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED);
        if (is_new && is_from_go(handler))
            has_go = true;
        if (is_new || target == handler)
            return (signal_action *)(uintptr_t)iflame_relays[i];
    }
    return NULL;
}

struct relayed iflame_relay_insert(int number, struct kernel_action *action)
{
    if (number <= 0 || number >= NSIG || !iflame_relays_are_given)
        return (struct relayed){0};
    struct relayed previous = relayed_signals[number];
    if (!(action->flags & (SA_ONSTACK | SA_RESETHAND)) || (uintptr_t)action->handler <= (uintptr_t)SIG_IGN)
        return previous;
    signal_action *relay = relay_to(iflame_relay_target((sighandler_t)(uintptr_t)action->handler));
    if (relay) {
        relayed_signals[number] = (struct relayed){action->mask & BLOCKABLE, action->flags};
        *action = (struct kernel_action){relay, action->flags | SA_SIGINFO, action->restorer,
                                         action->flags & SA_ONSTACK ? BLOCKABLE : action->mask};
    }
    return previous;
}

void iflame_relay_restore(struct kernel_action *action, struct relayed relayed)
{
    uintptr_t handler = (uintptr_t)iflame_relay_target((sighandler_t)(uintptr_t)action->handler);
    bool was_reset = !handler && action->mask == BLOCKABLE && action->flags & relayed.flags & SA_RESETHAND;
    if (handler == (uintptr_t)action->handler && !was_reset)
        return;
    action->handler = (signal_action *)handler;
    action->flags &= relayed.flags | ~(unsigned long)SA_SIGINFO;
    action->mask = relayed.mask;
}

sighandler_t iflame_relay_target(sighandler_t relay)
{
    uintptr_t index = ((uintptr_t)relay - (uintptr_t)iflame_relays) / RELAY_SIZE;
    return index < RELAY_COUNT ? iflame_relay_targets[index] : relay;
}

#ifdef ARCH_X86_64

#define CONTEXT_AT sizeof(void *)
#define STACK_POINTER(machine) ((uintptr_t)(machine).gregs[REG_RSP])

static void move_pointers(mcontext_t *machine, uintptr_t distance)
{
    if (machine->fpregs)
        machine->fpregs = (fpregset_t)((uintptr_t)machine->fpregs + distance);
}

#else

#define CONTEXT_AT sizeof(siginfo_t)
#define STACK_POINTER(machine) ((uintptr_t)(machine).sp)

static void move_pointers(mcontext_t *machine, uintptr_t distance)
{
    for (struct _aarch64_ctx *part = (void *)machine->__reserved; part->size;
         part = (void *)((char *)part + part->size))
        if (part->magic == EXTRA_MAGIC)
            ((struct extra_context *)part)->datap += distance;
}

#endif

/* Another handler may have called the relay, and then no frame of the kernel's starts there. */
static bool is_from_kernel(uintptr_t frame, const ucontext_t *context)
{
    return (uintptr_t)context == frame + CONTEXT_AT;
}

/* The kernel too ends a process whose alternate stack has no room for the frame. Signals are blocked. */
static void overflow(void)
{
    *(volatile char *)UINTPTR_MAX = 0;
}

uintptr_t iflame_relay_move_frame(uintptr_t frame, const ucontext_t *context)
{
    const struct signal_room *room = is_from_kernel(frame, context) && !has_go ? iflame_signal_room() : NULL;
    const stack_t *hidden = room ? iflame_signal_room_reveal(room, &context->uc_stack) : NULL;
    if (!hidden || !iflame_stack_holds(&room->stack, frame) ||
        iflame_stack_holds(&room->stack, STACK_POINTER(context->uc_mcontext)))
        return 0;
    uintptr_t size = ((uintptr_t)room->stack.ss_sp + context->uc_stack.ss_size - frame) & -sizeof frame;
    uintptr_t top = STACK_POINTER(context->uc_mcontext) - RED_ZONE;
    if (hidden->ss_size && (!iflame_stack_holds(hidden, top - 1) || hidden->ss_flags & SS_AUTODISARM))
        top = (uintptr_t)hidden->ss_sp + hidden->ss_size;
    uintptr_t distance = (top - size - frame) & -(uintptr_t)FRAME_ALIGNMENT;
    if (hidden->ss_size && !iflame_stack_holds(hidden, frame + distance))
        overflow();
    for (uintptr_t at = frame; at < frame + size; at += sizeof at)
        *(uintptr_t *)(at + distance) = *(const uintptr_t *)at;
    move_pointers(&((ucontext_t *)(frame + distance + CONTEXT_AT))->uc_mcontext, distance);
    return distance;
}

void iflame_relay_finish(uintptr_t frame, const ucontext_t *context, int number)
{
    if (!is_from_kernel(frame, context))
        return;
    struct relayed relayed = relayed_signals[number];
    if (relayed.flags & SA_RESETHAND)
        iflame_fatal_signal_watch(number);
    const struct signal_room *room = iflame_signal_room();
    const stack_t *hidden = iflame_signal_room_reveal(room, &context->uc_stack);
    if (hidden && hidden->ss_flags & SS_AUTODISARM)
        SYSCALL(sigaltstack, &room->stack, NULL);
    if (!(relayed.flags & SA_ONSTACK))
        return;
    uint64_t mask = *(const uint64_t *)(const void *)&context->uc_sigmask;
    if (mask & SIGNAL_BIT(number)) /* so it has come under another mask than the one to go back to */
        iflame_mask_of_wait(context, &mask);
    mask |= relayed.mask | (relayed.flags & SA_NODEFER ? 0 : SIGNAL_BIT(number));
    SYSCALL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}
