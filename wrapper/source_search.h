/* Searches the user's sources as plain text, for what a message should name. Nothing is preprocessed, so a
 * match may be in a comment or in code that is not compiled. Patterns are extended regular expressions, in
 * which ^ and $ match at each line. */
#ifndef IFLAME_WRAPPER_SOURCE_SEARCH_H
#define IFLAME_WRAPPER_SOURCE_SEARCH_H

#include "wrapper/command.h"

/* The regular files among `sources`, and the headers that they include from the command's folders. */
struct words with_user_headers(struct words sources, const struct command *command);

/* The lines on which a match starts. There are none unless `path` is a regular file. */
struct words lines_matching(const char *path, const char *pattern);

/* Null if there is none. */
const char *first_file_matching(struct words files, const char *pattern);

#endif
