/* Finds the subject of an option such as --callers: the function that the user named after it. */
#ifndef IFLAME_POST_VIEW_SUBJECT_H
#define IFLAME_POST_VIEW_SUBJECT_H

#include "post/support/error.h"
#include "post/view/view.h"

/* Returns, for each frame, whether it is in the view and has this name or id. The caller frees the array.
 * A name that a table has shortened will do, if it stands for one function or its template instances.
 * If none is found, returns NULL with an error that names `option`. Its remedy offers similar names, if
 * there are any. */
bool *find_subject(const struct view *view, const char *option, const char *wanted, struct error *error);

/* Whether `wanted` is `name`, with or without its template arguments and its outer scopes. */
bool is_short_for(const char *wanted, const char *name);

#endif
