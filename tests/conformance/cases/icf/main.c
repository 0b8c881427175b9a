/* Functions with identical bodies keep their own names under identical code
   folding, although each body refers to its own address. */
#include <stdio.h>

__attribute__((noinline)) int apples(int x)
{
    return x * 7 + 3;
}
__attribute__((noinline)) int pears(int x)
{
    return x * 7 + 3;
}

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 2; i++)
        sum += apples(i);
    for (int i = 0; i < 5; i++)
        sum += pears(i);
    printf("sum %d\n", sum);
    return 0;
}
