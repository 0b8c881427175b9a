/* _exit() runs neither atexit handlers nor destructors, yet the calls happened. */
#include <stdio.h>
#include <unistd.h>

static int work(int x)
{
    return x + 1;
}
static void finish(int sum)
{
    printf("sum %d\n", sum);
    fflush(stdout);
    _exit(0);
}

int main(void)
{
    finish(work(1) + work(2));
    return 1;
}
