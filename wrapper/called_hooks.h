/* Counts calls where no pass fits, with the compiler's own -finstrument-functions.
 *
 * The compiler's options cannot select functions exactly, so more is counted than with a pass, and never
 * less: system headers keep their hooks, but for gcc's C++ library. Each object gets a note, from which the
 * report says how it was built. */
#ifndef IFLAME_WRAPPER_CALLED_HOOKS_H
#define IFLAME_WRAPPER_CALLED_HOOKS_H

#include "wrapper/compiler.h"
#include "wrapper/settings/settings.h"

/* What goes with that option, after the user's options. Ends the wrapper if the command cannot do without a
 * pass. */
struct words called_hooks_options(const struct compiler *compiler, const struct command *command,
                                  const struct settings *settings);

/* How to get a pass for this command, as the end of a message. */
const char *pass_remedy(const struct compiler *compiler, const struct command *command,
                        const struct settings *settings);

#endif
