/* Runs commands, and owns the temporary files that they work on.
 *
 * A signal that ends the wrapper is passed to the running command, and a signal that ends a command ends
 * the wrapper. The temporary files are removed first, as they are at exit. */
#ifndef IFLAME_WRAPPER_SUPPORT_PROCESS_H
#define IFLAME_WRAPPER_SUPPORT_PROCESS_H

#include "wrapper/support/text.h"

enum run_mode {
    RUN_SHOWN,   /* leave standard error alone */
    RUN_COPIED,  /* show standard error and keep a copy */
    RUN_QUERIED, /* keep standard output and standard error, as plain text */
};

struct outcome {
    int status;
    const char *messages;
};

/* From now on, prints each command before it runs. */
void print_commands(void);

struct outcome run(struct words command, enum run_mode mode);

/* Becomes the command, or runs it and exits with its status if there are files to remove afterwards. */
_Noreturn void finish_with(struct words command);

/* A name in a private folder, which is made on first use. */
const char *temporary_path(const char *name);

#endif
