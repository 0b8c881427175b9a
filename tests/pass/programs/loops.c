/* Loops that compilers vectorize, with calls inlined into them. It prints what it has computed. */
#include <stdio.h>

#define APART __attribute__((noinline))

enum { COUNT = 1024 };

static int numbers[COUNT], results[COUNT];
static float xs[COUNT], ys[COUNT];

static inline int square(int x)
{
    return x * x;
}

static inline int clamp(int x, int most)
{
    return x < 0 ? 0 : x > most ? most : x;
}

static inline int norm(int x, int y)
{
    return square(x) + square(y);
}

static inline float scaled(float x, float by)
{
    return x * by;
}

static inline int halve(int x)
{
    return x >> 1;
}

static inline int is_before(long at, long end)
{
    return at < end;
}

APART static void map(void)
{
    for (int i = 0; i < COUNT; i++)
        results[i] = clamp(norm(numbers[i], i), 1 << 16);
}

APART static int reduce(void)
{
    int sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += square(results[i] & 255);
    return sum;
}

APART void axpy(float *restrict to, const float *restrict from, long count);
void axpy(float *restrict to, const float *restrict from, long count)
{
    for (long i = 0; is_before(i, count); i++)
        to[i] += scaled(from[i], 3);
}

APART static void sometimes(void)
{
    for (int i = 0; i < COUNT; i++) {
        int number = numbers[i];
        results[i] = number & 1 ? halve(number) : number;
    }
}

APART void squares(int *at, const int *end);
void squares(int *at, const int *end)
{
    for (; at != end; at++)
        *at = square(*at & 255);
}

int main(void)
{
    for (volatile int i = 0; i < COUNT; i++)
        xs[i] = (float)(numbers[i] = i);
    map();
    int sum = reduce();
    for (long count = 0; count < 100; count++)
        axpy(ys, xs, count);
    for (volatile int count = 0; count < 10; count++)
        squares(numbers, numbers + count);
    sometimes();
    printf("%d %d %.0f\n", sum, results[COUNT - 1], (double)ys[5]);
    return 0;
}
