/* Follows the files in which a JIT lists its code: /tmp/perf-PID.map, and a jit-PID.dump that it has mapped.
 * Needs the process lock. */
#ifndef IFLAME_RUNTIME_CODE_JIT_FILES_H
#define IFLAME_RUNTIME_CODE_JIT_FILES_H

#include "runtime/code/jit_formats.h"

/* Notes what an earlier process with this pid has left. With `is_early`, this one cannot have written yet. */
void iflame_jit_files_start(bool is_early);

/* Looks for a dump, which is slow, unless one is known. */
void iflame_jit_files_search(void);

/* Reads the entries that are new. With `is_last`, a map's last line needs no end. */
void iflame_jit_files_read(const struct jit_listener *listener, bool is_last);

/* Gives once more the entries that have been read. */
void iflame_jit_files_repeat(const struct jit_listener *listener);

/* Stores what the report should say of the files, if that has changed. */
void iflame_jit_files_store_problems(void);

#endif
