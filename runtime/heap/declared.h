/* The functions behind iflame_heap_* in iflame.h. Safe in a signal handler. */
#ifndef IFLAME_DECLARED_H
#define IFLAME_DECLARED_H

#include <stddef.h>

/* An allocation if `from` is NULL, and otherwise a reallocation. */
void iflame_declared_allocate(const char *name, const void *from, const void *to, size_t size,
                              const char *type);
void iflame_declared_free(const char *name, const void *block);
void iflame_declared_move(const char *name, const void *from, const void *to);
void iflame_declared_reset(const char *name, const void *start, size_t size);

#endif
