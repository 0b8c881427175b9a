/* An allocator of the program's own, whose functions call one another. It says at exit that it was used. */
#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ALIGNMENT = 64 };

static _Alignas(ALIGNMENT) char arena[1 << 20];
static char *next = arena;

void *malloc(size_t size)
{
    if (size > sizeof arena / 4)
        return NULL;
    char *block = next + ALIGNMENT;
    next = block + (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    memcpy(block - sizeof size, &size, sizeof size);
    return block;
}

void free(void *block)
{
    (void)block;
}

void *memalign(size_t alignment, size_t size)
{
    return alignment <= ALIGNMENT ? malloc(size) : NULL;
}

void *calloc(size_t count, size_t size)
{
    return __builtin_mul_overflow(count, size, &size) ? NULL : memalign(1, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

int posix_memalign(void **result, size_t alignment, size_t size)
{
    *result = memalign(alignment, size);
    return *result ? 0 : ENOMEM;
}

void *realloc(void *old, size_t size)
{
    size_t old_size;
    void *block = malloc(size);
    if (!old || !block)
        return block;
    memcpy(&old_size, (char *)old - sizeof size, sizeof size);
    return memcpy(block, old, old_size < size ? old_size : size);
}

__attribute__((destructor)) static void tell(void)
{
    if (next != arena && write(STDOUT_FILENO, "own\n", 4) < 0)
        abort();
}
