/* gcc may delay popping stack arguments, so an inlined function can be entered
   with a lower stack pointer than it has later. It must not be taken for dead. */
#include <stdio.h>

static volatile long sum;

__attribute__((noinline)) void many(long a, long b, long c, long d, long e, long f, long g, long h)
{
    sum += a + b + c + d + e + f + g + h;
}

static inline __attribute__((always_inline)) void tiny(void)
{
    sum += 1;
}
static __attribute__((noinline)) void leaf(void)
{
    sum += 2;
}

static inline __attribute__((always_inline)) void body(void)
{
    for (long i = sum & 0; i < 3; i++) {
        tiny();
        leaf();
    }
}

int main(void)
{
    many(1, 2, 3, 4, 5, 6, 7, 8);
    body();
    printf("sum %ld\n", sum);
    return 0;
}
