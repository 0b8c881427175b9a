#include "runtime/sample/signals.h"

#include "runtime/sample/cut_waits.h"
#include "runtime/sample/signal_stack.h"
#include "runtime/system/actions.h"
#include "runtime/system/clock.h"

#include <signal.h>
#include <time.h>

static interruption_handler *on_interruption;
static signal_action *volatile libc_action;
static uint32_t reclaims;

/* glibc's handler may end the thread without returning, so it gets the mask that it would have had. */
static void pass_on(int number, siginfo_t *info, ucontext_t *context)
{
    signal_action *action = libc_action;
    if (!action)
        return;
    struct signal_set mask = {
        {*(const unsigned long *)(const void *)&context->uc_sigmask | SIGNAL_BIT(SAMPLE_SIGNAL)}};
    iflame_restore_signals(&mask);
    action(number, info, context);
}

static void call_handler(void *interruption)
{
    on_interruption(interruption);
}

static void handle(int number, siginfo_t *info, void *context)
{
    bool from_timer = info->si_code == SI_TIMER;
    if (!from_timer && info->si_code != POLL_IN && info->si_code != POLL_HUP) {
        pass_on(number, info, context);
        return;
    }
    struct interruption interruption = {
        .context = context,
        .from_timer = from_timer,
        .is_last = info->si_code == POLL_HUP,
        .ends_system_call = from_timer && iflame_follows_system_call(context),
        .periods = 1 + (from_timer && info->si_overrun > 0 ? (uint64_t)info->si_overrun : 0),
    };
    const struct thread *thread = iflame_local.thread;
    if (thread && thread->sampler.room)
        iflame_run_in_room(thread->sampler.room, context, call_handler, &interruption);
    if (from_timer)
        iflame_mend_cut_wait(context, SIGNAL_BIT(SAMPLE_SIGNAL));
}

void iflame_signals_reclaim(void)
{
    struct kernel_action action;
    if (!iflame_signals_work() || iflame_action_get(SAMPLE_SIGNAL, &action) || action.handler == handle)
        return;
    if (action.flags & SA_SIGINFO && (uintptr_t)action.handler > (uintptr_t)SIG_IGN)
        libc_action = action.handler;
    if (iflame_action_set(SAMPLE_SIGNAL, handle, SA_SIGINFO | SA_RESTART | SA_ONSTACK))
        on_interruption = NULL;
    SHARED_ADD(&reclaims, 1);
}

uint32_t iflame_signals_reclaims(void)
{
    return __atomic_load_n(&reclaims, __ATOMIC_RELAXED);
}

void iflame_signals_start(interruption_handler *handler, struct signal_set *mask)
{
    if (!ARCH_HAS_FRAME_CHAIN || iflame_action_get(SAMPLE_SIGNAL, &(struct kernel_action){0}))
        return;
    on_interruption = handler;
    iflame_signals_reclaim();
    mask->words[0] &= ~(unsigned long)SIGNAL_BIT(SAMPLE_SIGNAL);
}

bool iflame_signals_work(void)
{
    return on_interruption != NULL;
}

/* A timer on the wall clock would make sleeping calls fail with EINTR. */
bool iflame_timer_create(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event._sigev_un._tid = (pid_t)thread->tid;
    if (!sampler->has_timer && iflame_signals_work())
        sampler->has_timer = !SYSCALL(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &sampler->timer);
    return sampler->has_timer;
}

void iflame_timer_set(const struct sampler *sampler, uint64_t first_ns, uint64_t period_ns)
{
    const long interval_and_first[] = {(long)(period_ns / NS_PER_SECOND), (long)(period_ns % NS_PER_SECOND),
                                       (long)(first_ns / NS_PER_SECOND), (long)(first_ns % NS_PER_SECOND)};
    SYSCALL(timer_settime, sampler->timer, 0, interval_and_first, NULL);
}

void iflame_timer_delete(struct sampler *sampler)
{
    if (sampler->has_timer)
        SYSCALL(timer_delete, sampler->timer);
    sampler->has_timer = false;
}
