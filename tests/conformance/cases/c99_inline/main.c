/* A C99 inline function with no external definition links at -O2 without
   instrumentation, because every call is inlined. A hook call takes its address. */
#include <stdio.h>

inline int only_inline(int x)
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
