/* The hidden folders, named .iflame-UID, that hold the files which processes map. Needs the process lock.
 *
 * A store to a mapped page ends the process with SIGBUS if the file has been cut, or if its file system
 * cannot give the page a block. So these files have names that no command meets by accident, and are only on
 * file systems that rewrite reserved blocks in place. The first choice is beside the trace. */
#ifndef IFLAME_HIDDEN_H
#define IFLAME_HIDDEN_H

#include <linux/limits.h>
#include <stdbool.h>
#include <stdint.h>

#define RUN_SUFFIX ".run"
#define WORKERS_SUFFIX ".workers"

/* Opens or creates the file that has this id and suffix, in the first folder that will do. `flags` may have
 * O_EXCL. Returns a descriptor, or a negated errno and an empty path: ENODEV if no folder is safe. */
int iflame_hidden_create(char path[PATH_MAX], uint64_t id, const char *suffix, int flags);

bool iflame_hidden_is_beside_home(const char *path);

/* Opens the hidden folder of `path`, if it belongs to this user alone. */
int iflame_hidden_open_folder(const char *path);

/* Returns false if the folder of `path` still holds files. */
bool iflame_hidden_remove_folder(const char *path);

#endif
