/* The trace's file: creates it, reserves its blocks and maps it. Needs the process lock.
 *
 * No descriptor stays open, so the program gets the numbers it expects and may close them all.
 * The file is opened again, and its identity checked, whenever it has to grow. */
#ifndef IFLAME_FILE_H
#define IFLAME_FILE_H

#include "runtime/system/kernel.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These return 0 or a negated errno. */
int iflame_file_create(void);
int iflame_file_check(void);
/* Grows the file to `end` and gives memory for `start` to `end`, both at page boundaries. The memory
 * is the file's own if it is live, and private otherwise. */
int iflame_file_extend(uint64_t start, uint64_t end, char **memory);
int iflame_file_write(const void *bytes, size_t size, uint64_t offset);

/* A descriptor of the file, or a negated errno. Either may be released. */
int iflame_file_acquire(void);
void iflame_file_release(int descriptor);

bool iflame_file_is_live(void);

/* How large it could have grown when it was created, going by its disk and the process's limit. */
uint64_t iflame_file_room(void);
bool iflame_file_is(const struct file_status *status);
/* Writing past the limit would raise SIGXFSZ. */
bool iflame_file_size_is_allowed(uint64_t size);

/* For a process that is about to lose the right to open its trace: holds a high descriptor. */
void iflame_file_keep_open(void);

/* Removes a file that never got a header. */
void iflame_file_discard(void);

#endif
