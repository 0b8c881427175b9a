/* Calls into an instrumented shared library and back share one call stack. */
#include <stdio.h>

int lib_apply(int (*fn)(int), int x);
int lib_square(int x);

static int callback(int x)
{
    return x + 1;
}

int main(void)
{
    int sum = lib_apply(callback, 2);
    sum += lib_apply(lib_square, 3);
    sum += lib_square(4);
    printf("sum %d\n", sum);
    return 0;
}
