/* Direct recursion, which gcc -O2 may inline into itself: one path per depth. */
#include <stdio.h>

static volatile int height = 4;

static inline int tree(int n)
{
    return n == 0 ? 1 : tree(n - 1) + tree(n - 1) + 1;
}

int main(void)
{
    printf("sum %d\n", tree(height));
    return 0;
}
