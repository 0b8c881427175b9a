/* Constructors and destructors of the program and of a shared library run before
   and after main, outside any default-priority setup in the profiler. */
#include <stdio.h>

int lib_value(void);
static volatile int sum;

static void note(int x)
{
    sum += x;
}
__attribute__((constructor(101))) static void early(void)
{
    note(1);
}
__attribute__((constructor)) static void setup(void)
{
    note(2);
}
__attribute__((destructor)) static void teardown(void)
{
    note(4);
}
__attribute__((destructor(101))) static void late(void)
{
    note(8);
    printf("sum %d\n", sum);
}

int main(void)
{
    note(lib_value());
    return 0;
}
