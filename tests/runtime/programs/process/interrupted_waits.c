/* Waits that a signal ends. Each scenario requires what holds in a plain build. */
#include "tests/runtime/programs/scenario.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <ucontext.h>

enum { ROUNDS = 1000, MOST_VECTORS = 1024 };

static volatile int handled, restarts;
static sigset_t handlers_mask;

UNHOOKED static void handle(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    handled++;
    sigprocmask(SIG_BLOCK, NULL, &handlers_mask);
#ifdef __x86_64__
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    restarts += registers[REG_RCX] == registers[REG_RIP] + 2;
#endif
}

UNHOOKED static void catch_alarms(int flags)
{
    REQUIRE(!sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO | flags},
                       NULL));
}

/* The many vectors keep the kernel busy before it sleeps, so that its tick often falls in the call. */
static void reads_fail(void)
{
    static char byte;
    static struct iovec vectors[MOST_VECTORS];
    for (int i = 0; i < MOST_VECTORS; i++)
        vectors[i] = (struct iovec){&byte, 1};
    int ends[2];
    catch_alarms(0);
    REQUIRE(!pipe(ends) && !setitimer(ITIMER_REAL, &(struct itimerval){{0, 97}, {0, 97}}, NULL));
    for (int i = 0; i < 4 * ROUNDS; i++)
        REQUIRE(readv(ends[0], vectors, MOST_VECTORS) < 0 && errno == EINTR);
    REQUIRE(restarts <= 2); /* a signal may come just before a call, and look the same */
}

UNHOOKED static int wait_under(const sigset_t *mask, int way, int poller)
{
    switch (way % 4) {
    case 0:
        return sigsuspend(mask);
    case 1:
        return ppoll(NULL, 0, NULL, mask);
    case 2:
        return pselect(0, NULL, NULL, NULL, NULL, mask);
    default:
        return epoll_pwait(poller, &(struct epoll_event){0}, 1, -1, mask);
    }
}

static void *wait_for_alarms(void *unused)
{
    sigset_t outside, inside;
    sigemptyset(&outside);
    sigaddset(&outside, SIGALRM);
    sigaddset(&outside, SIGUSR1);
    sigemptyset(&inside);
    sigaddset(&inside, SIGUSR2);
    pthread_sigmask(SIG_SETMASK, &outside, NULL);
    int poller = epoll_create1(0);
    for (int i = 0; i < 20 * ROUNDS; i++) {
        handled = 0;
        kill(getpid(), SIGALRM);
        REQUIRE(wait_under(&inside, i, poller) < 0 && errno == EINTR && handled == 1);
        REQUIRE(sigismember(&handlers_mask, SIGUSR2) && !sigismember(&handlers_mask, SIGUSR1));
    }
    return unused;
}

/* The argument is 1 for a handler that asks for an alternate stack. libc has other code with threads. */
static void masks_hold(void)
{
    pthread_t thread;
    catch_alarms(argument(0) ? SA_ONSTACK : 0);
    wait_for_alarms(NULL);
    REQUIRE(!pthread_create(&thread, NULL, wait_for_alarms, NULL) && !pthread_join(thread, NULL));
}

int main(int argc, char **argv)
{
    OFFER(reads_fail);
    OFFER(masks_hold);
    return 0;
}
