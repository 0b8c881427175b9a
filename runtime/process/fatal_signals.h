/* Ends the trace when a signal is about to end the process, so that it is whole and under its own name.
 *
 * The runtime's handler stands in for the default action, and then lets that take its course. The program
 * must never see it, so every libc call that sets or gets an action has to come through here. */
#ifndef IFLAME_FATAL_SIGNALS_H
#define IFLAME_FATAL_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

void iflame_fatal_signals_start(void);
/* Before a seccomp filter, under which the handler might not be able to end the process. Returns whether they
 * were watched. */
bool iflame_fatal_signals_stop(void);

bool iflame_is_stand_in(sighandler_t handler);

#endif
