/* Carries out a compiler command with instrumentation added. */
#ifndef IFLAME_WRAPPER_BUILD_H
#define IFLAME_WRAPPER_BUILD_H

#include "wrapper/compiler.h"
#include "wrapper/settings/settings.h"

/* Exits as the compiler does. */
_Noreturn void build(const struct compiler *compiler, const struct command *command,
                     const struct settings *settings);

#endif
