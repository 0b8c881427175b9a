/* Mutual recursion: even(4) and even(3) share their leading paths. */
#include <stdio.h>

static volatile int start = 4;

static int odd(int n);
static int even(int n)
{
    return n == 0 ? 1 : odd(n - 1);
}
static int odd(int n)
{
    return n == 0 ? 0 : even(n - 1);
}

int main(void)
{
    int sum = 10 * even(start);
    sum += even(start - 1);
    printf("sum %d\n", sum);
    return 0;
}
