/* Link-time optimization inlines across files and renames clashing static
   functions. Counts and names must not change, and nothing is counted twice. */
#include <stdio.h>

int other(int x);

static __attribute__((noinline)) int local(int x)
{
    return x * 5;
}

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 3; i++)
        sum += other(i) + local(i);
    printf("sum %d\n", sum);
    return 0;
}
