/* Runs a loop of instructions, each of which is one of 512 functions: callees [ROUNDS]. Prints a checksum. */
#include <stdio.h>
#include <stdlib.h>

enum { PROGRAM_LENGTH = 2000, RUNS_A_ROUND = 500 };

/* These give `apply` each octal number of three digits. */
// clang-format off
#define EIGHT(apply, start) \
    apply(start##0) apply(start##1) apply(start##2) apply(start##3) \
    apply(start##4) apply(start##5) apply(start##6) apply(start##7)
#define SIXTY_FOUR(apply, start) \
    EIGHT(apply, start##0) EIGHT(apply, start##1) EIGHT(apply, start##2) EIGHT(apply, start##3) \
    EIGHT(apply, start##4) EIGHT(apply, start##5) EIGHT(apply, start##6) EIGHT(apply, start##7)
#define ALL(apply) \
    SIXTY_FOUR(apply, 00) SIXTY_FOUR(apply, 01) SIXTY_FOUR(apply, 02) SIXTY_FOUR(apply, 03) \
    SIXTY_FOUR(apply, 04) SIXTY_FOUR(apply, 05) SIXTY_FOUR(apply, 06) SIXTY_FOUR(apply, 07)
// clang-format on

#define DEFINE(number)                                                                                       \
    static unsigned instruction_##number(unsigned state)                                                     \
    {                                                                                                        \
        return (state ^ state >> 13) * 2654435761U + (number);                                               \
    }
#define NAME(number) instruction_##number,

ALL(DEFINE)

typedef unsigned instruction(unsigned state);
static instruction *const instructions[] = {ALL(NAME)};
static instruction *program[PROGRAM_LENGTH];

static unsigned run_program(unsigned state)
{
    for (int i = 0; i < PROGRAM_LENGTH; i++)
        state = program[i](state);
    return state;
}

int main(int argc, char **argv)
{
    unsigned state = 1;
    for (int i = 0; i < PROGRAM_LENGTH; i++) {
        state = state * 1664525 + 1013904223;
        program[i] = instructions[(state >> 16) % (sizeof instructions / sizeof *instructions)];
    }
    for (int run = (argc > 1 ? atoi(argv[1]) : 1) * RUNS_A_ROUND; run > 0; run--)
        state = run_program(state);
    printf("%u\n", state);
    return 0;
}
