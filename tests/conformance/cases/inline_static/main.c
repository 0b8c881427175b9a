/* Static functions that -O2 inlines keep their own frames and counts. */
#include <stdio.h>

static int leaf(int x)
{
    return x * 3 + 1;
}
static int pair(int x)
{
    return leaf(x) + leaf(x + 1);
}

int main(void)
{
    int sum = leaf(7);
    for (int i = 0; i < 10; i++)
        sum += pair(i);
    printf("sum %d\n", sum);
    return 0;
}
