/* Allocation for the offline tools. These never return NULL: with no memory left there is nothing
 * useful to report, so they say so and exit with status 2. Free their results with free(). */
#ifndef IFLAME_POST_SUPPORT_MEMORY_H
#define IFLAME_POST_SUPPORT_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_FORMAT(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#define NEVER_NULL __attribute__((returns_nonnull))

/* Scratch memory is released when its variable goes out of scope, by whichever way out. So initialize such
 * a variable before any way out, and never return it or anything that it owns:
 *     SCOPED(arena_deinit) struct arena arena = {0};
 *     SCOPED_FREE bool *is_seen = allocate(count, sizeof(*is_seen)); */
#define SCOPED(deinit) __attribute__((cleanup(deinit)))
#define SCOPED_FREE SCOPED(free_variable)

/* Takes the address of a pointer, and frees what that points to. */
void free_variable(void *variable);

_Noreturn void out_of_memory(void);

/* Returns `count` zeroed items. */
NEVER_NULL void *allocate(size_t count, size_t item_size);

NEVER_NULL void *reallocate(void *items, size_t count, size_t item_size);

/* Returns `items`, moved if need be, with room for `needed` of them. New room is not zeroed. */
void *grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Adds an item to the end of a growing array, which starts as NULL with a count and a capacity of 0. The
 * array may move. The last argument is the item; the others are evaluated more than once. */
#define APPEND_TO(items, count, capacity, ...)                                                               \
    do {                                                                                                     \
        (items) = grow(items, &(capacity), (count) + 1, sizeof(__typeof__(*(items))));                       \
        (items)[count] = (__VA_ARGS__);                                                                      \
        (count)++;                                                                                           \
    } while (0)

/* The same, given a pointer to a struct with the members `items`, `count` and `capacity`. */
#define APPEND(list, ...) APPEND_TO((list)->items, (list)->count, (list)->capacity, __VA_ARGS__)

NEVER_NULL PRINTF_FORMAT(1, 2) char *allocate_text(const char *format, ...);
NEVER_NULL PRINTF_FORMAT(1, 0) char *allocate_text_list(const char *format, va_list arguments);

/* Within a function that takes `format, ...`: what allocate_text() gives for those arguments. */
#define FORMAT_ARGUMENTS(format)                                                                             \
    ({                                                                                                       \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        char *formatted = allocate_text_list(format, arguments);                                             \
        va_end(arguments);                                                                                   \
        formatted;                                                                                           \
    })

#endif
