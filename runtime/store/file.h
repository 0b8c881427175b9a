/* A file that this process has made and must find again. Needs the process lock.
 *
 * No descriptor stays open, so the program gets the numbers it expects and may close them all. The file is
 * opened again, and its identity checked, whenever it is needed. */
#ifndef IFLAME_FILE_H
#define IFLAME_FILE_H

#include "runtime/system/kernel.h"

#include <linux/limits.h>

struct own_file {
    struct file_status identity;
    void *lock_page;
    int kept;            /* a descriptor, or 0 */
    char path[PATH_MAX]; /* empty if there is no file */
};

static inline bool iflame_file_exists(const struct own_file *file)
{
    return file->path[0] != '\0';
}

/* Notes which file is open at `descriptor`, and locks it until this process ends or lets go of it. Children
 * do not inherit the lock, as long as nothing else is mapped through that descriptor. */
void iflame_file_hold(struct own_file *file, int descriptor);
void iflame_file_let_go(struct own_file *file);
/* For a forked child, whose `file` is its parent's. */
void iflame_file_forget(struct own_file *file);

/* A descriptor, or a negated errno: ESTALE if the file is gone. Either may be released. If the file has been
 * moved, this updates its path. */
int iflame_file_acquire(struct own_file *file);
void iflame_file_release(const struct own_file *file, int descriptor);

/* For a process that is about to lose the right to open the file. They keep a descriptor with a high number.
 */
void iflame_file_keep_open(struct own_file *file);
void iflame_file_keep_descriptor(struct own_file *file, int descriptor);

/* Locks a file's first byte until the descriptor and all mappings made through it are gone. */
bool iflame_lock_file(int descriptor, short type);
bool iflame_is_locked(int descriptor);

void iflame_set_path(char path[PATH_MAX], const char *text);

#endif
