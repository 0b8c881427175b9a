/* Allocation for the offline tools. These never return NULL: with no memory left there is nothing
 * useful to report, so they say so and exit with status 2. Free their results with free(). */
#ifndef IFLAME_POST_SUPPORT_MEMORY_H
#define IFLAME_POST_SUPPORT_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_FORMAT(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#define NEVER_NULL __attribute__((returns_nonnull))

_Noreturn void out_of_memory(void);

/* Returns `count` zeroed items. */
NEVER_NULL void *allocate(size_t count, size_t item_size);

NEVER_NULL void *reallocate(void *items, size_t count, size_t item_size);

/* Returns `items`, moved if need be, with room for `needed` of them. New room is not zeroed. */
void *grow(void *items, size_t *capacity, size_t needed, size_t item_size);

NEVER_NULL PRINTF_FORMAT(1, 2) char *allocate_text(const char *format, ...);
NEVER_NULL PRINTF_FORMAT(1, 0) char *allocate_text_list(const char *format, va_list arguments);

#endif
