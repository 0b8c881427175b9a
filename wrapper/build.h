/* Carries out a compiler command with instrumentation added. */
#ifndef IFLAME_WRAPPER_BUILD_H
#define IFLAME_WRAPPER_BUILD_H

#include "wrapper/compiler.h"
#include "wrapper/settings.h"

/* The wrapper's first argument when ccache calls it. What follows only tells compilers apart. */
#define CACHED_OPTION "--iflame-internal-cached="

/* Exits as the compiler does. */
_Noreturn void build(const struct compiler *compiler, const struct command *command,
                     const struct settings *settings);

#endif
