/* Words with quotes and backslashes, as in a compiler's response files. */
#ifndef IFLAME_WRAPPER_SUPPORT_QUOTING_H
#define IFLAME_WRAPPER_SUPPORT_QUOTING_H

#include "wrapper/support/text.h"

/* `text` may be null. */
struct words split_quoted(const char *text);

/* One line that split_quoted() and a shell both read back as `words`. */
const char *join_quoted(const char *const *words);

/* Replaces each @FILE by its words. One that cannot be read stays, for the compiler to complain about. */
struct words expand_response_files(const char *const *words);

#endif
