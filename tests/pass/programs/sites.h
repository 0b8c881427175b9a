extern volatile unsigned long sink, divisor;

/* Each round waits for the last, so it takes the same time wherever the code lies. */
#define SPIN(rounds)                                                                                         \
    for (int round = 0; round < (rounds); round++)                                                           \
    sink = sink * 2862933555777941757UL + 3 /* NOLINT(bugprone-macro-parentheses) */

void elsewhere(int rounds);
