/* Has a secret in its source, hides its arguments from ps as mysql does, and brings its own allocator. */
#include <stddef.h>
#include <string.h>

#define ALLOCATOR __attribute__((noinline, no_instrument_function))

static const char *volatile key = "SOURCE_SECRET";
static _Alignas(16) char pool[1 << 20];
static size_t used;
static void *volatile block;
static volatile long steps;

ALLOCATOR void *malloc(size_t size)
{
    void *start = pool + used;
    used += (size + 15) / 16 * 16;
    return start;
}

ALLOCATOR void free(void *start)
{
    block = start;
    steps = 0;
}

static void work(void)
{
    block = malloc(100);
    for (long i = 0; i < 30000000; i++)
        steps++;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        memset(argv[i], 'x', strlen(argv[i]));
    work();
    return !key;
}
