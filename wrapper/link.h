/* Adds the runtime to a link. */
#ifndef IFLAME_WRAPPER_LINK_H
#define IFLAME_WRAPPER_LINK_H

#include "wrapper/compiler.h"

/* Arguments to put before and after the user's. */
struct additions {
    struct words before;
    struct words after;
    struct words before_libc; /* where the user names it */
    bool moves_libpthread;    /* from where the user names it to its place among these */
};

/* Whether the command links an executable without the C library, which the runtime cannot do without. */
bool links_without_libc(const struct command *command);

/* Adds nothing unless the command links an executable or a shared library. */
void add_runtime(struct additions *additions, const struct compiler *compiler, const struct command *command,
                 bool no_hooks);

struct words with_additions(const struct command *command, const struct additions *additions);

#endif
