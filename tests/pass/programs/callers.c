/* Functions without a loop that spend their time in code which is not counted: callers NUMBER. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#define APART __attribute__((noinline))

static volatile double sink = 1.5;
static volatile __int128 wide = (__int128)1 << 100, divisor = ((__int128)1 << 70) + 1;
struct bulk {
    char bytes[1 << 20];
} from, to;

APART __attribute__((no_instrument_function)) static double uncounted(double x)
{
    return 1 / (1 / (1 / (1 / (x + 1) + 2) + 3) + 4);
}

APART static void by_libm(void)
{
    sink = pow(sink, 0.7) + 1;
}

APART static void by_own_code(void)
{
    sink = uncounted(sink);
}

APART static void by_copy(void)
{
    to = from;
}

APART static void by_division(void)
{
    sink = (double)(long)(wide / divisor);
}

int main(int argc, char **argv)
{
    static void (*const ways[])(void) = {by_libm, by_own_code, by_copy, by_division};
    void (*way)(void) = ways[argc > 1 ? atoi(argv[1]) : 0];
    while (clock() < CLOCKS_PER_SEC / 5)
        for (int i = 0; i < (way == by_copy ? 10 : 100000); i++)
            way();
}
