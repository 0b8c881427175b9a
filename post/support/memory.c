#include "post/support/memory.h"

#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGE_ARRAY = 16 << 20 };

void out_of_memory(void)
{
    fprintf(stderr,
            "%s: out of memory\n  Read fewer inputs, or narrow the report with --thread or --max-depth.\n",
            program_invocation_short_name);
    exit(2);
}

/* Page faults would be a quarter of the time for a large profile. The advice covers all of the block's pages,
 * since realloc cannot move a mapping that it has split. */
static void *prefer_huge_pages(void *items, size_t size)
{
    if (size >= LARGE_ARRAY) {
        size_t into_page = (uintptr_t)items % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)items - into_page, into_page + malloc_usable_size(items), MADV_HUGEPAGE);
    }
    return items;
}

void *allocate(size_t count, size_t item_size)
{
    void *items = calloc(count ? count : 1, item_size);
    if (!items)
        out_of_memory();
    return prefer_huge_pages(items, count * item_size);
}

void *reallocate(void *items, size_t count, size_t item_size)
{
    items = reallocarray(items, count ? count : 1, item_size);
    if (!items)
        out_of_memory();
    return prefer_huge_pages(items, count * item_size);
}

void free_variable(void *variable)
{
    void *items;
    memcpy(&items, variable, sizeof(items));
    free(items);
}

void *grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return items;
    *capacity = needed > 2 * *capacity ? needed : 2 * *capacity;
    return reallocate(items, *capacity, item_size);
}

char *allocate_text_list(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

char *allocate_text(const char *format, ...)
{
    return FORMAT_ARGUMENTS(format);
}
