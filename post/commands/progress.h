/* A line on standard error that says what is going on, once the work has taken long enough to wonder.
 * It appears only on a terminal. A timer draws it, so the work itself need not call in. */
#ifndef IFLAME_POST_COMMANDS_PROGRESS_H
#define IFLAME_POST_COMMANDS_PROGRESS_H

#include "post/support/memory.h"

/* Sets the line's text, and starts the timer if need be. */
PRINTF_FORMAT(1, 2) void progress_show(const char *format, ...);

/* Erases the line. Call it before printing anything else. */
void progress_hide(void);

#endif
