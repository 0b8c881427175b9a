/* An extern inline function with no out-of-line definition anywhere links without
   instrumentation, but a hook call takes its address. */
#include <stdio.h>

extern inline __attribute__((gnu_inline, always_inline)) int only_inline(int x)
{
    return x + 2;
}

static int work(int x)
{
    return only_inline(x);
}

int main(void)
{
    printf("sum %d\n", work(1) + work(2));
    return 0;
}
