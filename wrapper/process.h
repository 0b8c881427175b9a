/* Runs commands, and owns the temporary files that they work on.
 *
 * A signal that ends the wrapper is passed to the running command, and a signal that ends a command ends
 * the wrapper. The temporary files are removed first, as they are at exit. */
#ifndef IFLAME_WRAPPER_PROCESS_H
#define IFLAME_WRAPPER_PROCESS_H

#include "wrapper/text.h"

enum run_mode {
    RUN_SHOWN,   /* leave standard error alone */
    RUN_COPIED,  /* show standard error and keep a copy */
    RUN_HELD,    /* keep standard error, in the form that it would have been shown in */
    RUN_QUERIED, /* keep standard output and standard error, as plain text */
};

struct outcome {
    int status;
    const char *messages;
};

/* From now on, prints each command before it runs. */
void print_commands(void);

/* From now on, the end of the process that started the wrapper is a SIGTERM. */
void end_with_parent(void);

struct outcome run(struct words command, enum run_mode mode);

/* Runs the command, and shows its messages and exits with its status only if it fails. */
void run_quietly(struct words command);

/* Starts standard input again for the next command. The first call must come before any has read it. */
void rewind_standard_input(void);

/* Becomes the command, or runs it and exits with its status if there are files to remove afterwards. */
_Noreturn void finish_with(struct words command);

/* A private folder, made on first use, and a name in it. */
const char *temporary_folder(void);
const char *temporary_path(const char *name);

#endif
