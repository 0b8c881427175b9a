/* A target_clones function is reported under its source
   name, whichever clone runs. */
#include <stdio.h>

static int leaf(int x)
{
    return x + 1;
}
__attribute__((target_clones("avx2", "default"))) int kernel(int x)
{
    return leaf(x) * 3;
}

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 4; i++)
        sum += kernel(i);
    printf("sum %d\n", sum);
    return 0;
}
