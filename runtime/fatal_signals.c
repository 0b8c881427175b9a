#include "runtime/fatal_signals.h"

#include "runtime/process.h"
#include "runtime/sample/signal_stack.h"
#include "runtime/system/actions.h"
#include "runtime/system/proc.h"

#include <ucontext.h>

enum { STACK_SIZE = 64 << 10, INIT_PID = 1 };

#define BIT(number) (UINT64_C(1) << ((number)-1))
#define FAULTS (BIT(SIGILL) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGSEGV))
/* SIGTRAP is the debugger's, and after SIGSYS no system call is safe. */
#define WATCHED                                                                                              \
    (FAULTS | BIT(SIGHUP) | BIT(SIGINT) | BIT(SIGQUIT) | BIT(SIGABRT) | BIT(SIGUSR1) | BIT(SIGUSR2) |        \
     BIT(SIGPIPE) | BIT(SIGALRM) | BIT(SIGTERM) | BIT(SIGXCPU) | BIT(SIGXFSZ))

static bool is_started;

static void finish(void *number)
{
    iflame_process_finish_by_signal((int)(intptr_t)number);
}

/* The first thread to get here ends the process, and any other waits for that. The program's own stack may
 * be nearly used up. */
static void finish_once(int number)
{
    static _Alignas(16) char stack[STACK_SIZE];
    static uint32_t finisher;
    uint32_t pid = iflame_pid();
    while (__atomic_exchange_n(&finisher, pid, __ATOMIC_ACQUIRE) == pid)
        SYSCALL(nanosleep, ((const long[]){1, 0}));
    iflame_call_on_stack((void *)(intptr_t)number, finish, stack + STACK_SIZE);
    __atomic_store_n(&finisher, 0, __ATOMIC_RELEASE);
}

/* The instruction will fault again, which leaves the true cause in a core dump. */
static bool repeats_itself(int number, const siginfo_t *info)
{
    return FAULTS & BIT(number) && info->si_code > 0 && info->si_code < SI_KERNEL &&
           !(number == SIGBUS && info->si_code == BUS_MCEERR_AO);
}

static void handle(int number, siginfo_t *info, void *context)
{
    /* Code that got past libc to this handler may call it from its own, and means no end by that. The first
     * process of a container ignores a signal that it does not handle. */
    struct kernel_action action;
    if (iflame_action_get(number, &action) || action.handler != handle ||
        (iflame_pid() == INIT_PID && !repeats_itself(number, info)))
        return;
    if (iflame_process_has_own_trace())
        finish_once(number);
    iflame_action_set(number, NULL, 0);
    if (repeats_itself(number, info))
        return;
    /* It is blocked until the handler returns, so the process ends where it was interrupted. No other
     * signal may come in between. */
    *(uint64_t *)(void *)&((ucontext_t *)context)->uc_sigmask = ~BIT(number);
    SYSCALL(tgkill, iflame_pid(), SYSCALL(gettid), number);
}

void iflame_fatal_signal_watch(int number)
{
    struct kernel_action action;
    if (is_started && number > 0 && number <= SIGSYS && WATCHED & BIT(number) &&
        !iflame_action_get(number, &action) && !action.handler)
        iflame_action_set(number, handle, SA_SIGINFO | SA_RESTART | SA_ONSTACK);
}

void iflame_fatal_signals_start(void)
{
    is_started = iflame_pid() != INIT_PID;
    for (int number = 1; number <= SIGSYS; number++)
        iflame_fatal_signal_watch(number);
}

bool iflame_is_stand_in(sighandler_t handler)
{
    return (uintptr_t)handler == (uintptr_t)handle;
}
