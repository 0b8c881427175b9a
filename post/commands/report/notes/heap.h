/* What a user must know about a report that is weighted by memory. */
#ifndef IFLAME_POST_COMMANDS_REPORT_NOTES_HEAP_H
#define IFLAME_POST_COMMANDS_REPORT_NOTES_HEAP_H

#include "post/support/error.h"
#include "post/view/view.h"

/* Fails unless the heap on some run's paths has this name. */
bool check_heap_name(const char *name, struct profile *profile, struct error *error);

/* Says why the first run has nothing for this weight, and returns false. */
bool refuse_heap_weight(const struct weight *weight, struct profile *profile, struct error *error);

/* Fails if the runs have different heaps on their paths, as saved traces can. */
bool check_heaps_agree(const struct profile *profile, struct error *error);

/* Adds a notice for whatever could make the weight mislead. */
void note_heap_weight(const struct view_settings *settings, struct profile *profile);

#endif
