/* Keeps many values in registers across inlined calls that trap, in a function that uses its red zone. */
#include <stdio.h>

typedef double vector __attribute__((vector_size(32)));

static volatile int rounds = 3;

__attribute__((always_inline)) static inline long spin(long value)
{
    for (int i = 0; i < rounds; i++)
        value = value * 3 + i;
    return value % 1000;
}

#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)

__attribute__((noinline)) static double mix(long seed, double start)
{
    volatile long kept[8] = {seed, 1, 2, 3, 4, 5, 6, 7};
#define DECLARE(n)                                                                                           \
    long number##n = seed + (n);                                                                             \
    vector vector##n = {start, start + (n), start * (n), (n)};
    EACH(DECLARE)
    for (int i = 0; i < 50; i++) {
#define STEP(n)                                                                                              \
    number##n += spin(number##n + kept[(n) % 8]);                                                            \
    vector##n = vector##n * 0.5 + (double)number##n;
        EACH(STEP)
    }
    vector sum = {0};
#define ADD(n) sum += vector##n;
    EACH(ADD)
    return sum[0] + 2 * sum[1] + 3 * sum[2] + 4 * sum[3];
}

int main(void)
{
    double total = 0;
    for (int i = 0; i < 1000; i++)
        total += mix(i, i * 0.25);
    printf("%.6f\n", total);
    return 0;
}
