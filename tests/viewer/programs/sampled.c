/* A program for the browser test that computes, calls libc and sleeps, each for a good part of its run. */
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile size_t sink;
static char letters[1 << 16];

static void step(size_t i)
{
    sink += i * sink;
}

static void compute(void)
{
    for (size_t i = 0; i < 1000000; i++)
        step(i);
}

static void scan(void)
{
    for (int i = 0; i < 2000; i++)
        sink += strlen(letters + sink % 2);
}

static void nap(void)
{
    usleep(200000);
}

int main(void)
{
    memset(letters, 'x', sizeof(letters) - 1);
    while (clock() < CLOCKS_PER_SEC / 8)
        compute();
    while (clock() < CLOCKS_PER_SEC / 4)
        scan();
    nap();
    return 0;
}
