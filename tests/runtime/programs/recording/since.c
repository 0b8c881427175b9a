/* Programs that take snapshots of themselves. */
#include "tests/runtime/programs/scenario.h"

#include <iflame.h>
#include <pthread.h>
#include <stdint.h>

static uint64_t seed;
static long steps_left;

UNHOOKED static int roll(int sides)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((seed >> 33) % (unsigned)sides);
}

APART static void wander(void)
{
    for (int choice; --steps_left > 0 && (choice = roll(6)) > 0;) {
        if (choice == 1) {
            wander();
        } else if (choice == 2) {
            iflame_label_set("side", roll(2) ? "left" : "right");
        } else {
            IFLAME_ZONE("step");
            branch(roll(3));
            call_leaf(roll(50));
        }
        if (steps_left < 6000 && access("early.bin", F_OK) != 0)
            REQUIRE(iflame_snapshot("early.bin") == 0);
    }
}

APART static void walk(void)
{
    seed = (uint64_t)argument(0);
    for (steps_left = 10000; steps_left > 0;)
        wander();
}

APART static void nap(long milliseconds)
{
    sleep_ms(milliseconds);
}

APART static void warm_up(void)
{
    iflame_zone_end();
    call_leaf(100);
}

APART static void *wait_for_byte(void *descriptor)
{
    char byte;
    REQUIRE(read(*(int *)descriptor, &byte, 1) == 1);
    return NULL;
}

UNHOOKED static long now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Prints how long it took from before the first snapshot. */
APART static void phases(void)
{
    int ends[2];
    pthread_t thread;
    REQUIRE(pipe(ends) == 0 && pthread_create(&thread, NULL, wait_for_byte, ends) == 0);
    warm_up();
    for (int i = 0; i < 20; i++)
        nap(i ? 12 : 400);
    long start = now_ns();
    REQUIRE(iflame_snapshot("early.bin") == 0);
    REQUIRE(system("cp .iflame*/*[0-9a-f] copy.bin") == 0);
    for (int i = 0; i < 10; i++)
        nap(5);
    REQUIRE(iflame_snapshot("late.bin") == 0);
    call_leaf(7);
    REQUIRE(write(ends[1], "", 1) == 1 && pthread_join(thread, NULL) == 0);
    printf("%ld\n", now_ns() - start);
}

int main(int argc, char **argv)
{
    OFFER(walk);
    OFFER(phases);
    return 0;
}
