/* Shorter spellings of function names. */
#ifndef IFLAME_POST_MODEL_NAMES_H
#define IFLAME_POST_MODEL_NAMES_H

#include "post/support/arena.h"

#include <stdbool.h>

/* Empties the lists of template arguments: "std::vector<int>::at" gives "std::vector<>::at".
 * Abbreviates Java's packages: "java.util.List.add" gives "j.u.List.add".
 * The result is `name` itself or belongs to the arena. */
const char *shorten_name(struct arena *arena, const char *name);

/* Gives up the parts of a name that say least, one kind after another, until it fits `width` columns:
 * template arguments, namespaces, outer classes, and last the parameters. So "lib::detail::lexer<char>::add"
 * becomes "lexer<>::add". Nothing is cut in the middle of a word, so the result may still be too wide. The
 * text may hold several names with spaces between them, as a call path does. */
const char *trim_name(struct arena *arena, const char *name, size_t width);

/* Whether a name is "operator()" with no scope, which is all that gcc tells of a lambda that it inlined. */
bool is_bare_call_operator(const char *name);

#endif
