/* Messages to the user, by say() and say_error(), and the user's wish to stop. */
#ifndef IFLAME_POST_COMMANDS_FLEET_SUPPORT_CONSOLE_H
#define IFLAME_POST_COMMANDS_FLEET_SUPPORT_CONSOLE_H

#include "post/commands/command.h"

#include <stdint.h>

/* From now on the first SIGINT or SIGTERM only asks to stop. A second one ends the process. */
void catch_stop_signals(void);
bool stop_is_requested(void);

/* Takes a time from monotonic_ns(). Returns early once a stop is requested. */
void sleep_until(int64_t deadline_ns);

#endif
