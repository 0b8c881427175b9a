/* The compiler options that load a pass and tell it what to count. Both lists are empty if no pass fits. */
#ifndef IFLAME_WRAPPER_PASS_OPTIONS_H
#define IFLAME_WRAPPER_PASS_OPTIONS_H

#include "wrapper/compiler.h"
#include "wrapper/settings/settings.h"

struct words pass_compile_options(const struct compiler *compiler, const struct command *command,
                                  const struct settings *settings);

/* For a link that does not have those options. Under gcc, any object may hold code for link-time
 * optimization, whose markers are lowered only now. */
struct words pass_link_options(const struct compiler *compiler, const struct command *command);

#endif
