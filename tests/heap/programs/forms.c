/* Calls each function of the allocator with a size of its own. It uses no stream, which would allocate. */
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

static void *volatile block;
static volatile size_t too_much = SIZE_MAX / 2;

APART static void plain(void)
{
    for (int i = 0; i < 3; i++)
        free(block = malloc(100));
}

APART static void zeroed(void)
{
    block = calloc(7, 11);
}

APART static void aligned(void)
{
    void *result;
    free(block = aligned_alloc(64, 128));
    free(block = memalign(64, 20));
    if (posix_memalign(&result, 64, 3) == 0)
        free(block = result);
}

APART static void in_libc(void)
{
    static const char *volatile word = "four";
    block = strdup(word);
}

APART static void first_owner(void)
{
    block = NULL;
    block = realloc(block, 10);
}

APART static void grow(void)
{
    block = realloc(block, 5000);
    block = reallocarray(block, 10, 4);
}

APART static int fail(void)
{
    void *volatile results[] = {malloc(too_much), calloc(too_much, 4), realloc(block, too_much),
                                reallocarray(block, too_much + 1, 2)};
    return results[0] || results[1] || results[2] || results[3];
}

int main(void)
{
    plain();
    zeroed();
    aligned();
    in_libc();
    first_owner();
    grow();
    return fail();
}
