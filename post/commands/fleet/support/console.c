#include "post/commands/fleet/support/console.h"

#include "post/commands/fleet/support/times.h"

#include <poll.h>
#include <signal.h>

static volatile sig_atomic_t stop_requested;

static void request_stop(int number)
{
    (void)number;
    stop_requested = 1;
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
}

void catch_stop_signals(void)
{
    const struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool stop_is_requested(void)
{
    return stop_requested;
}

void sleep_until(int64_t deadline_ns)
{
    /* Blocked between the test and the wait, a signal cannot slip in unseen. */
    sigset_t stops, before;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, &before);
    for (int64_t left; !stop_requested && (left = deadline_ns - monotonic_ns()) > 0;)
        ppoll(NULL, 0, &(struct timespec){left / NS_PER_SECOND, left % NS_PER_SECOND}, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
}
