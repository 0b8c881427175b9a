/* A naked x86-64 function has no prologue, so a hook call placed in it would
   destroy its arguments. */
#include <stdio.h>

__attribute__((naked, noinline)) long add(long a __attribute__((unused)), long b __attribute__((unused)))
{
    __asm__("leaq (%rdi,%rsi), %rax\n\tret");
}

static long work(long x)
{
    return add(x, 40);
}

int main(void)
{
    long sum = work(2);
    printf("sum %ld\n", sum);
    return sum != 42;
}
