#include "runtime/process/fatal_signals.h"

#include "runtime/process/process.h"
#include "runtime/sample/signal_stack.h"
#include "runtime/sample/signals.h"
#include "runtime/state/upcalls.h"
#include "runtime/system/actions.h"
#include "runtime/system/proc.h"

#include <ucontext.h>

enum { STACK_SIZE = 64 << 10, INIT_PID = 1, FIRST_HALT_SIGNALS = 16 };

#define FAULTS (SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGSEGV))
/* These end no process, or cannot be caught. libc has two for itself, and Valgrind complains about the last.
 */
#define UNWATCHED                                                                                            \
    (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) |                 \
     SIGNAL_BIT(SIGTTOU) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGURG) |                  \
     SIGNAL_BIT(SIGWINCH) | SIGNAL_BIT(SAMPLE_SIGNAL) | SIGNAL_BIT(SAMPLE_SIGNAL + 1) |                      \
     SIGNAL_BIT(NSIG - 1))

static bool is_started;
static uint32_t ending_pid; /* a forked child may find its parent's here */
static volatile uint32_t ending_tid;
static volatile int ending_signal; /* set once the trace is finished */

static uint64_t *mask_on_return(ucontext_t *context)
{
    return (uint64_t *)(void *)&context->uc_sigmask;
}

/* Makes the signal the only one that can come once the handler returns, so that the process ends where it
 * was interrupted. */
static void raise_on_return(int number, ucontext_t *context)
{
    *mask_on_return(context) = ~SIGNAL_BIT(number);
    SYSCALL(tgkill, iflame_pid(), iflame_tid(), number);
}

/* Returns only if the thread that is ending the process has finished the trace, and yet the process lives: a
 * fault need not repeat itself. */
static void await_end(ucontext_t *context)
{
    int number;
    do {
        number = ending_signal;
        SYSCALL(nanosleep, ((const long[]){1, 0}));
    } while (!number);
    raise_on_return(number, context);
}

static void send_halt_signals(int count)
{
    while (count-- > 0)
        SYSCALL(kill, iflame_pid(), SAMPLE_SIGNAL);
}

static void halt(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    if (iflame_tid() == ending_tid) /* Valgrind ignores the mask that keeps the signal from it */
        return;
    send_halt_signals(2);
    await_end(context);
}

/* They would have ended at once, and must not go on to commit or print something meanwhile. No program can
 * block this signal, and each thread that takes one sends more. None holds the process lock then. */
static void halt_other_threads(void)
{
    ending_tid = iflame_tid();
    iflame_action_set(SAMPLE_SIGNAL, halt, SA_SIGINFO | SA_ONSTACK);
    send_halt_signals(FIRST_HALT_SIGNALS);
}

static void finish(void *number)
{
    iflame_process_finish_by_signal((int)(intptr_t)number);
}

/* The instruction will fault again, which leaves the true cause in a core dump. */
static bool repeats_itself(int number, const siginfo_t *info)
{
    return FAULTS & SIGNAL_BIT(number) && info->si_code > 0 && info->si_code < SI_KERNEL &&
           !(number == SIGBUS && info->si_code == BUS_MCEERR_AO);
}

static void handle(int number, siginfo_t *info, void *context)
{
    static _Alignas(16) char stack[STACK_SIZE]; /* the program's own may be nearly used up */
    /* Code that got past libc to this handler may call it from its own, and means no end by that. The first
     * process of a container ignores a signal that it does not handle. */
    struct kernel_action action;
    uint32_t pid = iflame_pid();
    if (iflame_action_get(number, &action) || action.handler != handle ||
        (pid == INIT_PID && !repeats_itself(number, info)))
        return;
    bool has_trace = iflame_process_has_own_trace();
    if (has_trace && __atomic_exchange_n(&ending_pid, pid, __ATOMIC_RELAXED) == pid) {
        await_end(context);
        return;
    }
    if (has_trace) {
        halt_other_threads();
        iflame_call_on_stack((void *)(intptr_t)number, finish, stack + STACK_SIZE);
        ending_signal = number;
    }
    iflame_action_set(number, NULL, 0);
    if (repeats_itself(number, info))
        *mask_on_return(context) |= SIGNAL_BIT(SAMPLE_SIGNAL);
    else
        raise_on_return(number, context);
}

static void replace_handler(int number, signal_action *present, signal_action *wanted, unsigned long flags)
{
    struct kernel_action action;
    if (is_started && number > 0 && number < NSIG && !(UNWATCHED & SIGNAL_BIT(number)) &&
        !iflame_action_get(number, &action) && action.handler == present)
        iflame_action_set(number, wanted, flags);
}

void iflame_fatal_signal_watch(int number)
{
    replace_handler(number, NULL, handle, SA_SIGINFO | SA_RESTART | SA_ONSTACK);
}

void iflame_fatal_signals_start(void)
{
    is_started = iflame_pid() != INIT_PID;
    for (int number = 1; number < NSIG; number++)
        iflame_fatal_signal_watch(number);
}

bool iflame_fatal_signals_stop(void)
{
    bool was_started = is_started;
    for (int number = 1; number < NSIG; number++)
        replace_handler(number, handle, NULL, 0);
    is_started = false;
    return was_started;
}

bool iflame_is_stand_in(sighandler_t handler)
{
    return (uintptr_t)handler == (uintptr_t)handle;
}
