/* Finds the subject of an option such as --callers: the function that the user named after it. */
#ifndef IFLAME_POST_VIEW_SUBJECT_H
#define IFLAME_POST_VIEW_SUBJECT_H

#include "post/support/error.h"
#include "post/view/view.h"

/* Returns, for each frame, whether it is in the view and has this name or id. The caller frees the array.
 * If none is, returns NULL with an error that names `option` and offers similar names. */
bool *find_subject(const struct view *view, const char *option, const char *wanted, struct error *error);

#endif
