/* Keeps a test program at some work for long enough that either sampler finds it there. */
#ifndef IFLAME_TESTS_BUSY_H
#define IFLAME_TESTS_BUSY_H

#include "tests/runtime/programs/scenario.h"

UNHOOKED static long cpu_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

/* Repeats the statement that follows. */
#define KEEP_BUSY for (long busy_until = cpu_ms() + 120; cpu_ms() < busy_until;)

#endif
