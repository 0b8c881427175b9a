/* Runs a clang command with an edit of the IR between the front end and the optimizer.
 *
 * clang's driver is asked which jobs it would run, so it still names every output and side file. Each job
 * that compiles C or C++ is then split in two around the edit, and the others run as they are. */
#ifndef IFLAME_WRAPPER_CLANG_JOBS_H
#define IFLAME_WRAPPER_CLANG_JOBS_H

#include "wrapper/compiler.h"
#include "wrapper/process.h"
#include "wrapper/settings.h"

/* `arguments` are those of `command` with the wrapper's own. The messages returned are the linker's. */
struct outcome run_clang_jobs(const struct compiler *compiler, const struct command *command,
                              struct words arguments, const struct settings *settings);

#endif
