/* Timer signals land anywhere, also inside hooks. "on_tick" may appear under any
   frame but totals 200; main;work and main;work;leaf are exactly 1000000 each. */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

static volatile sig_atomic_t ticks;
static volatile unsigned sum;

static void on_tick(void)
{
    ticks = ticks + 1;
}
static __attribute__((no_instrument_function)) void handler(int sig)
{
    (void)sig;
    if (ticks < 200)
        on_tick();
}
static __attribute__((noinline)) void leaf(void)
{
    sum += 1;
}
static __attribute__((noinline)) void work(void)
{
    leaf();
}

int main(void)
{
    struct sigaction sa = {.sa_handler = handler, .sa_flags = SA_RESTART};
    struct itimerval on = {{0, 100}, {0, 100}}, off = {{0, 0}, {0, 0}};
    sigaction(SIGALRM, &sa, NULL);
    setitimer(ITIMER_REAL, &on, NULL);
    for (int i = 0; i < 1000000; i++)
        work();
    while (ticks < 200)
        pause();
    setitimer(ITIMER_REAL, &off, NULL);
    printf("sum %u\n", sum + (unsigned)ticks);
    return 0;
}
