/* Five stages that a busy machine slows unequally: stages [STAGE PERCENT [EXTRA_CALLS]].
 * The stage of that number, from 0, does PERCENT more work in as many calls. Prints a checksum. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define STAGE __attribute__((noinline)) static uint64_t

enum { ROUNDS = 20, LINK_COUNT = 1 << 16, TEXT_SIZE = 1 << 12, STAGE_COUNT = 5 };

static uint32_t links[LINK_COUNT];
static unsigned char text[TEXT_SIZE];

/* Each step waits for the one before. */
STAGE mix(uint64_t state, long steps)
{
    while (steps--)
        state = (state ^ state >> 29) * 6364136223846793005U + 1;
    return state;
}

/* Keeps every unit of a core busy, and so suffers most from a neighbour on it. */
STAGE checksum(uint64_t state, long steps)
{
    uint64_t low = 1, high = 0, other = state;
    for (long i = 0; i < steps; i++) {
        low += text[i % TEXT_SIZE];
        high += low;
        other ^= high + (uint64_t)i;
    }
    return low + high + other;
}

STAGE chase(uint64_t state, long steps)
{
    uint32_t at = state % LINK_COUNT;
    while (steps--)
        at = links[at];
    return at;
}

STAGE print(uint64_t state, long steps)
{
    char line[32];
    for (long i = 0; i < steps; i++)
        state += (uint64_t)snprintf(line, sizeof(line), "%ld", i * 7919);
    return state;
}

STAGE divide(uint64_t state, long steps)
{
    double value = (double)(state % 1000);
    while (steps--)
        value = 1000 / (value + 1.5);
    return (uint64_t)value;
}

STAGE lookup(uint64_t key)
{
    return links[key % LINK_COUNT];
}

int main(int argc, char **argv)
{
    static uint64_t (*const stages[STAGE_COUNT])(uint64_t, long) = {mix, checksum, chase, print, divide};
    long steps[STAGE_COUNT] = {400000, 800000, 120000, 6000, 60000};
    if (argc > 2)
        steps[atoi(argv[1]) % STAGE_COUNT] += steps[atoi(argv[1]) % STAGE_COUNT] * atoi(argv[2]) / 100;
    for (uint32_t i = 0; i < LINK_COUNT; i++) {
        links[i] = (i * 40501 + 12345) % LINK_COUNT;
        text[i % TEXT_SIZE] = (unsigned char)links[i];
    }
    uint64_t state = 1;
    for (int call = 0; call < ROUNDS * STAGE_COUNT; call++)
        state += stages[call % STAGE_COUNT](state, steps[call % STAGE_COUNT]);
    for (int call = 100000 + (argc > 3 ? atoi(argv[3]) : 0); call > 0; call--)
        state += lookup(state);
    printf("%llu\n", (unsigned long long)state);
    return 0;
}
