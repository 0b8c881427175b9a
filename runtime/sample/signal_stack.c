#include "runtime/sample/signal_stack.h"

#include "runtime/settings/settings.h"
#include "runtime/state/thread.h"
#include "runtime/store/spans.h"
#include "runtime/system/footprint.h"
#include "runtime/system/kernel.h"
#include "runtime/system/lock.h"
#include "runtime/system/memory.h"
#include "runtime/unwind/unwind.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum {
    /* Beside the kernel's frame. The sampler needs a few KiB, but Go takes the stack for its own handlers. */
    SMALL_STACK = 28 << 10,
    /* For handlers of the program's that have no relay; see relay.h. Where the runtime gives out relays, such
     * handlers are rare, and only the first threads provide for them. */
    LARGE_STACK = 256 << 10,
    MOST_SPARE_LARGE_STACKS = 32,
    /* What the kernel pushes for a signal, if it does not say. */
    USUAL_FRAME_SIZE = 3584,
    HANDLER_ALLOWANCE = 4096,
    UNWINDER_ALIGNMENT = 4096,
};

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

#if defined(ARCH_X86_64)
#define CALL_ON_STACK "push %rbp\nmov %rsp, %rbp\nmov %rdx, %rsp\ncall *%rsi\nleave\nret\n"
#elif defined(ARCH_AARCH64)
#define CALL_ON_STACK                                                                                        \
    "stp x29, x30, [sp, #-16]!\nmov x29, sp\nmov sp, x2\nblr x1\nmov sp, x29\nldp x29, x30, [sp], "          \
    "#16\nret\n"
#else
#define CALL_ON_STACK "" /* no signal is sent there */
#endif
__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".type iflame_call_on_stack, %function\n"
        ".globl iflame_call_on_stack\n"
        ".hidden iflame_call_on_stack\n"
        "iflame_call_on_stack:\n" CALL_ON_STACK ".size iflame_call_on_stack, . - iflame_call_on_stack\n"
        ".popsection");

bool iflame_relays_are_given;

static size_t frame_size(void)
{
    int saved_errno = errno; /* getauxval sets it */
    size_t size = getauxval(AT_MINSIGSTKSZ);
    errno = saved_errno;
    return size ? size : USUAL_FRAME_SIZE;
}

static char *map_guarded(enum memory_use use, size_t size, size_t page)
{
    char *memory = iflame_footprint_map(use, page + size);
    if (memory)
        SYSCALL(mprotect, memory, page, PROT_NONE);
    return memory ? memory + page : NULL;
}

/* A guard page would cost each thread two mappings. */
static char *allocate(size_t size, size_t alignment)
{
    if (!iflame_footprint_allows(MEMORY_FOR_SIGNALS, size))
        return NULL;
    iflame_lock();
    char *memory = iflame_allocate_aligned(size, alignment);
    iflame_unlock();
    return memory;
}

/* From the bottom: the stack, the unwinder and the struct itself. */
static struct signal_room *make_room(void)
{
    static unsigned large_stacks;
    bool unwinds = iflame_settings.unwind != TRACE_UNWIND_OFF;
    size_t page = getauxval(AT_PAGESZ), alignment = unwinds ? UNWINDER_ALIGNMENT : CACHE_LINE;
    size_t unwinder_size = unwinds ? iflame_round_up(iflame_unwinder_size(), CACHE_LINE) : 0;
    size_t rest =
        unwinder_size + sizeof(struct signal_room) + (unwinds ? LONGEST_CHAIN * sizeof(uintptr_t) : 0);
    size_t stack_size = LARGE_STACK;
    char *memory = NULL;
    if (!iflame_relays_are_given)
        memory = map_guarded(MEMORY_FOR_SIGNALS, stack_size + rest, page);
    else if (SHARED_ADD(&large_stacks, 1) < MOST_SPARE_LARGE_STACKS)
        memory = map_guarded(MEMORY_FOR_COMFORT, stack_size + rest, page);
    if (!memory && iflame_relays_are_given) {
        stack_size = iflame_round_up(SMALL_STACK + frame_size(), alignment);
        memory = allocate(stack_size + rest, alignment);
    }
    if (!memory) {
        __atomic_fetch_or(&iflame_header->flags, TRACE_FLAG_SAMPLES_YIELDED, __ATOMIC_RELAXED);
        return NULL;
    }
    struct signal_room *room = (void *)(memory + stack_size + unwinder_size);
    room->stack = (stack_t){.ss_sp = memory, .ss_size = stack_size};
    room->unwinder = (void *)(memory + stack_size);
    return room;
}

static void call_in_room(const struct signal_room *room, void (*function)(void *), void *argument)
{
    if (iflame_stack_holds(&room->stack, (uintptr_t)__builtin_frame_address(0)))
        function(argument);
    else
        iflame_call_on_stack(argument, function, (char *)room->stack.ss_sp + room->stack.ss_size);
}

/* Without relays, the program's handlers then run on the room's stack. An executable lacks relays under a
 * sanitizer, which keeps books on the stacks that it has been told of. */
static bool may_hide(const stack_t *stack)
{
#ifdef IFLAME_IN_EXECUTABLE
    bool suits_handlers = iflame_relays_are_given;
#else
    bool suits_handlers = stack->ss_size <= LARGE_STACK;
#endif
    return iflame_stack_is_none(stack) || (stack->ss_sp == iflame_local.signal_stack.ss_sp && suits_handlers);
}

struct takeover {
    struct signal_room *room;
    bool is_safe;
};

/* On the room's stack, since the kernel lets go of none that is in use. */
static void take_over(void *argument)
{
    struct takeover *takeover = argument;
    stack_t current = {0};
    if (SYSCALL(sigaltstack, NULL, &current))
        return;
    if (may_hide(&current)) {
        current = iflame_signal_room_hide(takeover->room, &current);
        takeover->is_safe = !SYSCALL(sigaltstack, &current, NULL);
    } else {
        /* The signal may come while one of the program's handlers is running there. */
        takeover->is_safe = current.ss_size >= 2 * frame_size() + HANDLER_ALLOWANCE;
    }
}

bool iflame_signal_stack_ready(struct sampler *sampler)
{
    if (!ARCH_HAS_FRAME_CHAIN || (!sampler->room && !(sampler->room = make_room())))
        return false;
    stack_t current = {0};
    if (SYSCALL(sigaltstack, NULL, &current))
        return false;
    struct takeover takeover = {sampler->room, iflame_signal_room_reveal(sampler->room, &current) != NULL};
    if (!takeover.is_safe)
        call_in_room(sampler->room, take_over, &takeover);
    return takeover.is_safe;
}

/* For a handler that has no relay, and so runs on the room's stack. */
static long answer_from_room(const stack_t *hidden, const stack_t *stack, stack_t *previous)
{
    if (stack)
        return -EPERM;
    if (previous) {
        *previous = *hidden;
        previous->ss_flags |= hidden->ss_size ? SS_ONSTACK : SS_DISABLE;
    }
    return 0;
}

long iflame_signal_stack_change(const stack_t *stack, stack_t *previous)
{
    struct signal_room *room = iflame_signal_room();
    stack_t current = {0};
    SYSCALL(sigaltstack, NULL, &current);
    const stack_t *hidden = iflame_signal_room_reveal(room, &current);
    if (hidden && current.ss_flags & SS_ONSTACK)
        return answer_from_room(hidden, stack, previous);
    if (hidden) {
        SYSCALL(sigaltstack, hidden->ss_size ? hidden : &(stack_t){.ss_flags = SS_DISABLE}, NULL);
        iflame_local.signal_stack = *hidden;
    }
    long error = iflame_unfiltered_syscall(SYS_sigaltstack, (long)stack, (long)previous, 0, 0, 0, 0);
    if (!error && stack && !SYSCALL(sigaltstack, NULL, &current))
        iflame_local.signal_stack = current;
    if (hidden)
        call_in_room(room, take_over, &(struct takeover){.room = room});
    return error;
}

void iflame_run_in_room(struct signal_room *room, ucontext_t *context, void (*function)(void *),
                        void *argument)
{
    /* A stack that was set within a handler is gone when that returns. This sets it by the same means. */
    if (may_hide(&context->uc_stack))
        context->uc_stack = iflame_signal_room_hide(room, &context->uc_stack);
    call_in_room(room, function, argument);
}
