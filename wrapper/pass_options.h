/* Finds the compiler pass that fits a compiler, and tells it what to count. */
#ifndef IFLAME_WRAPPER_PASS_OPTIONS_H
#define IFLAME_WRAPPER_PASS_OPTIONS_H

#include "wrapper/compiler.h"
#include "wrapper/settings.h"

/* The option that loads it, or null if there is none for this very compiler and processor. */
const char *pass_option(const struct compiler *compiler, const struct command *command);

/* The options that a compile needs beside that one. */
struct words pass_arguments(const struct compiler *compiler, const struct command *command,
                            const struct settings *settings);

/* In their place, for a link whose own sources are not to have the pass. */
const char *pass_link_only_argument(void);

#endif
