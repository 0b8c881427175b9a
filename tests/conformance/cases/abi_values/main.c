/* Variadic arguments and float, long double and struct results survive hooks. */
#include <stdarg.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
struct mixed {
    double d;
    long n;
};
struct wide {
    long v[6];
};

NOINLINE double add_all(int count, ...)
{
    va_list ap;
    double r = 0;
    va_start(ap, count);
    while (count--)
        r += va_arg(ap, double);
    va_end(ap);
    return r;
}

NOINLINE float half(float x)
{
    return x / 2;
}
NOINLINE long double triple(long double x)
{
    return x * 3;
}
NOINLINE struct mixed make_mixed(double d, long n)
{
    return (struct mixed){d + 1, n + 1};
}
NOINLINE struct wide make_wide(long n)
{
    return (struct wide){{n, 0, 0, 0, 0, 2 * n}};
}

int main(void)
{
    struct mixed m = make_mixed(0.25, 4);
    struct wide w = make_wide(3);
    double sum = add_all(10, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 0.5);
    sum += half(3) + (double)triple(1.5L) + m.d + (double)(m.n + w.v[0] + w.v[5]);
    printf("sum %.2f\n", sum);
    return sum != 66.75;
}
