/* The two formats in which JITs list their code for perf. Both read only whole entries that start before
 * `end`, so a file that is being written can be read again from where they stopped. Needs the process lock.
 */
#ifndef IFLAME_RUNTIME_CODE_JIT_FORMATS_H
#define IFLAME_RUNTIME_CODE_JIT_FORMATS_H

#include "runtime/code/lines.h"

/* Gets the entries. The name lasts only for the call. */
struct jit_listener {
    void (*load)(uint64_t start, uint64_t size, const char *name);
    void (*move)(uint64_t from, uint64_t to);
};

/* The malformed lines of a map. */
struct map_problems {
    uint64_t count;
    char first[120];
};

void iflame_read_perf_map(struct lines *lines, uint64_t end, const struct jit_listener *listener,
                          struct map_problems *problems);

/* Advances `offset`, which starts at 0. Returns false if the file makes no sense there. */
bool iflame_read_jitdump(int descriptor, uint64_t *offset, uint64_t end, const struct jit_listener *listener);

#endif
