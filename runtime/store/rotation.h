/* Passes the wanted name from one run to the next. Nothing but a trace whose process has ended is ever
 * moved or replaced. Needs the process lock. */
#ifndef IFLAME_ROTATION_H
#define IFLAME_ROTATION_H

#include "runtime/trace_format.h"

enum occupant { NOBODY, LIVE_RUN, USERS_FILE };

/* Moves the file at `from` to the wanted name, after the trace that is there has become NAME.old. Sets the
 * header's `name_holder` and `burst`. Returns who keeps the name instead, if anyone. */
enum occupant iflame_rotation_claim(struct trace_header *own, const char *from);

/* Renames without replacing anything. Returns 0 or a negated errno. */
int iflame_rename_unless_taken(const char *from, const char *to);

#endif
