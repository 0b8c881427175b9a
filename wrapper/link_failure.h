/* Explains a link that failed because of the instrumentation. */
#ifndef IFLAME_WRAPPER_LINK_FAILURE_H
#define IFLAME_WRAPPER_LINK_FAILURE_H

#include "wrapper/compiler.h"
#include "wrapper/settings/settings.h"

/* Adds a note to the linker's messages, if they show a likely cause. */
void explain_link_failure(const struct compiler *compiler, const struct command *command,
                          const struct settings *settings, const char *messages);

#endif
