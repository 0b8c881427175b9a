#include "runtime/sample/cut_waits.h"

#include "runtime/support/text.h"
#include "runtime/system/actions.h"
#include "runtime/system/arch.h"
#include "runtime/system/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>

#if ARCH_HAS_FRAME_CHAIN

enum { UNKNOWN_CALL = -1 };

#ifdef ARCH_X86_64

#define RESULT(context) ((context)->uc_mcontext.gregs[REG_RAX])
#define NUMBER RESULT
#define PC(context) ((context)->uc_mcontext.gregs[REG_RIP])
/* The system call instruction leaves its return address there. */
#define RETURN_ADDRESS(context) ((context)->uc_mcontext.gregs[REG_RCX])

enum { CALL_SIZE = 2 };

static uintptr_t argument(const ucontext_t *context, int index)
{
    static const uint8_t registers[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
    return (uintptr_t)context->uc_mcontext.gregs[registers[index]];
}

bool iflame_follows_system_call(const ucontext_t *context)
{
    return RETURN_ADDRESS(context) == PC(context);
}

static bool is_rewound(const ucontext_t *context)
{
    const uint8_t *instruction = (const uint8_t *)PC(context);
    return RETURN_ADDRESS(context) == PC(context) + CALL_SIZE && iflame_word_is_readable(instruction) &&
           instruction[0] == 0x0F && instruction[1] == 0x05; /* syscall */
}

/* The result has taken the place of the number, but libc loads that within the last few instructions. */
static long last_call(const ucontext_t *context)
{
    enum { REACH = 24, LOAD_SIZE = 5, MOV_TO_EAX = 0xB8, XOR = 0x31, EAX_WITH_EAX = 0xC0 };
    const uint8_t *call = (const uint8_t *)PC(context) - CALL_SIZE;
    if (!iflame_word_is_readable(call - REACH) || !iflame_word_is_readable(call - sizeof(uint64_t)))
        return UNKNOWN_CALL;
    if (call[-2] == XOR && call[-1] == EAX_WITH_EAX)
        return SYS_read;
    for (const uint8_t *at = call - LOAD_SIZE; at >= call - REACH; at--)
        if (at[0] == MOV_TO_EAX && at[2] < 2 && !at[3] && !at[4])
            return at[1] | at[2] << 8;
    return UNKNOWN_CALL;
}

/* Where the number is unknown, the arguments tell. */
static bool was_ring_wait(const ucontext_t *context)
{
    enum { GETS_EVENTS = 1 << 0, HAS_REGISTERED_RING = 1 << 4, ALL_FLAGS = 0xFF };
    static const char ring[] = "anon_inode:[io_uring]";
    uint32_t flags = (uint32_t)argument(context, 3);
    if (!(flags & GETS_EVENTS) || flags > ALL_FLAGS)
        return false;
    char path[48], target[sizeof ring] = "";
    struct text text = TEXT_IN(path);
    iflame_append(&text, "/proc/thread-self/fd/");
    iflame_append_number(&text, (uint32_t)argument(context, 0));
    SYSCALL(readlinkat, AT_FDCWD, path, target, sizeof target - 1);
    long number = last_call(context);
    return iflame_equal(target, ring) ||
           (flags & HAS_REGISTERED_RING && (number == SYS_io_uring_enter || number == UNKNOWN_CALL));
}

#else

#define RESULT(context) ((context)->uc_mcontext.regs[0])
#define NUMBER(context) ((context)->uc_mcontext.regs[8])
#define PC(context) ((context)->uc_mcontext.pc)

enum { CALL_SIZE = 4 };

static uintptr_t argument(const ucontext_t *context, int index)
{
    return context->uc_mcontext.regs[index];
}

static bool is_system_call(uintptr_t address)
{
    const uint32_t *instruction = (const uint32_t *)address;
    return iflame_word_is_readable(instruction) && *instruction == 0xD4000001; /* svc 0 */
}

bool iflame_follows_system_call(const ucontext_t *context)
{
    return is_system_call(PC(context) - CALL_SIZE);
}

static bool is_rewound(const ucontext_t *context)
{
    return is_system_call(PC(context));
}

static long last_call(const ucontext_t *context)
{
    return (long)NUMBER(context);
}

static bool was_ring_wait(const ucontext_t *context)
{
    return last_call(context) == SYS_io_uring_enter;
}

#endif

static bool has_failed_by_signal(const ucontext_t *context)
{
    return (long)RESULT(context) == -EINTR && iflame_follows_system_call(context);
}

/* 0 if it cannot be read. */
static uint64_t word_at(uintptr_t address)
{
    return iflame_word_is_readable((const void *)address) ? *(const uint64_t *)address : 0;
}

static uintptr_t address_of_mask(const ucontext_t *context)
{
    switch (last_call(context)) {
#ifdef ARCH_X86_64 /* elsewhere the result has taken the place of the first argument */
    case SYS_rt_sigsuspend:
        return argument(context, 0);
#endif
    case SYS_ppoll:
        return argument(context, 3);
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
        return argument(context, 4);
    case SYS_pselect6:
        return argument(context, 5) ? word_at(argument(context, 5)) : 0;
    default:
        return 0;
    }
}

bool iflame_mask_of_wait(const ucontext_t *context, uint64_t *mask)
{
    uintptr_t address = has_failed_by_signal(context) ? address_of_mask(context) : 0;
    if (address)
        *mask = word_at(address);
    return address != 0;
}

/* Whether SA_RESTART decides if the call that is about to be made again fails instead; see signal(7). */
static bool heeds_restart_flag(const ucontext_t *context)
{
    static const uint16_t calls[] = {
#ifdef SYS_open
        SYS_open,     SYS_creat,
#endif
        SYS_openat,   SYS_read,    SYS_readv,    SYS_write,  SYS_writev,       SYS_ioctl,
        SYS_wait4,    SYS_waitid,  SYS_flock,    SYS_fcntl,  SYS_accept,       SYS_accept4,
        SYS_connect,  SYS_recvmsg, SYS_recvfrom, SYS_sendto, SYS_recvmmsg,     SYS_sendmsg,
        SYS_sendmmsg, SYS_splice,  SYS_sendfile, SYS_tee,    SYS_mq_timedsend, SYS_mq_timedreceive};
    for (size_t i = 0; i < sizeof calls / sizeof calls[0]; i++)
        if (NUMBER(context) == calls[i])
            return true;
    int operation = (int)argument(context, 1) & FUTEX_CMD_MASK;
    return NUMBER(context) == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET);
}

static uint64_t pending_signals(void)
{
    uint64_t pending = 0;
    SYSCALL(rt_sigpending, &pending, sizeof pending);
    return pending;
}

static bool first_handler_interrupts(uint64_t signals)
{
    /* These come with the sampler's own, and may have found the thread just before a call. */
    signals &= ~(SIGNAL_BIT(SIGPROF) | SIGNAL_BIT(SIGVTALRM) | SIGNAL_BIT(SIGXCPU));
    for (struct kernel_action action; signals; signals &= signals - 1)
        if (!iflame_action_get(__builtin_ctzll(signals) + 1, &action) &&
            (uintptr_t)action.handler > (uintptr_t)SIG_IGN)
            return !(action.flags & SA_RESTART);
    return false;
}

/* A signal that only the call's own mask lets through comes when the call is made again. */
static void repeat_for_signals(ucontext_t *context, uint64_t signals)
{
#ifdef ARCH_X86_64
    uint64_t mask;
    if (iflame_mask_of_wait(context, &mask) && signals & ~mask) {
        NUMBER(context) = last_call(context);
        PC(context) -= CALL_SIZE;
    }
#else
    (void)context;
    (void)signals;
#endif
}

void iflame_mend_cut_wait(ucontext_t *context, uint64_t signal_bit)
{
    uint64_t blocked = *(const uint64_t *)(const void *)&context->uc_sigmask;
    if (has_failed_by_signal(context)) {
        uint64_t pending = pending_signals() & ~signal_bit;
        if (!pending && was_ring_wait(context))
            RESULT(context) = 0; /* which tells the program to look for completions and wait again */
        else if (!(pending & ~blocked))
            repeat_for_signals(context, pending);
    } else if (heeds_restart_flag(context) && is_rewound(context) &&
               first_handler_interrupts(pending_signals() & ~signal_bit & ~blocked)) {
        RESULT(context) = (__typeof__(RESULT(context)))-EINTR;
        PC(context) += CALL_SIZE;
    }
}

#else

bool iflame_follows_system_call(const ucontext_t *context)
{
    return context == NULL;
}

void iflame_mend_cut_wait(ucontext_t *context, uint64_t signal_bit)
{
    (void)context;
    (void)signal_bit;
}

#endif
