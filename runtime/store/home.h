/* A trace's home is the file that the user sees, such as trace.bin. It is never mapped, so nothing that is
 * done to it can harm the process. While the process runs it is a pointer to the live file, and at the end
 * the trace itself takes its place. Needs the process lock. Functions return 0 or a negated errno.
 *
 * New content is written to a draft and renamed. If the home has been moved, it is followed; if something
 * else has been written there, that stays, and the trace takes another name. */
#ifndef IFLAME_HOME_H
#define IFLAME_HOME_H

#include "runtime/store/file.h"
#include "runtime/trace_format.h"

/* Writes a home's new content to a descriptor. */
typedef int home_writer(int descriptor);

int iflame_home_write(struct trace_header *own, home_writer *write);
/* For a process that cannot reach its home's folder any more, but has kept it open. */
int iflame_home_overwrite(const struct trace_header *own, home_writer *write);
/* Renames `file`, which is on the same file system, and updates its path. */
int iflame_home_take(struct trace_header *own, struct own_file *file);

/* Its path, or the wanted name while there is none. */
const char *iflame_home_path(void);
struct disk iflame_home_disk(void);
bool iflame_home_exists(void);
bool iflame_home_is(const struct file_status *status);

void iflame_home_keep_open(void);
/* For a forked child. */
void iflame_home_forget(void);

/* Whether a file that the program is about to open might be a home of its run. Needs no lock. */
bool iflame_home_may_be(const char *path);
/* If it is one, gives it another name, so that the program finds what it would have found without iflame.
 * Returns whether it did. */
bool iflame_home_give_way(const struct trace_header *own, int folder, const char *path);

#endif
