/* Two different static functions are both named "step". Folded output is keyed
   by name, so main;step is one line while their callees stay apart. */
#include <stdio.h>

extern int (*const other_step)(int);

static int left(int x)
{
    return x + 1;
}
static int step(int x)
{
    return left(x);
}

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 2; i++)
        sum += step(i);
    for (int i = 0; i < 5; i++)
        sum += other_step(i);
    printf("sum %d\n", sum);
    return 0;
}
