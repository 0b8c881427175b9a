/* The functions that the user names after --callers, --callees, --slowest and --per-call. Where one of them
 * has no count, the report says why. */
#ifndef IFLAME_POST_COMMANDS_REPORT_SUBJECTS_H
#define IFLAME_POST_COMMANDS_REPORT_SUBJECTS_H

#include "post/commands/report/steps.h"

/* Fails if the writer's function is not in the view. If it is there but does not count its calls,
 * `why_uncounted` gets a sentence that belongs to the profile. */
bool check_subject(struct report *report, const char **why_uncounted, struct error *error);

/* Fills in the settings for --per-call, if it applies. It comes before the shaping, which may take the
 * function out. */
bool count_per_call(struct report *report, struct view_settings *settings, struct error *error);

/* Comes after the shaping, and notes whether the tree can still tell what was called inside those calls. */
void check_per_call_stays(const struct report *report, struct per_call *per_call);

#endif
