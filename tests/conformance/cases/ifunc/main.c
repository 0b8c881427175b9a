/* An instrumented ifunc resolver runs during relocation, before constructors.
   Whether the resolver itself can be recorded depends on the link. */
#include <stdio.h>

static int twice_plain(int x)
{
    return 2 * x;
}
static int (*pick_twice(void))(int) __attribute__((used));
static int (*pick_twice(void))(int)
{
    return twice_plain;
}
int twice(int x) __attribute__((ifunc("pick_twice")));

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 4; i++)
        sum += twice(i);
    printf("sum %d\n", sum);
    return 0;
}
