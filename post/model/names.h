/* Shorter spellings of function names. */
#ifndef IFLAME_POST_MODEL_NAMES_H
#define IFLAME_POST_MODEL_NAMES_H

#include "post/support/arena.h"

#include <stdbool.h>

/* Empties the lists of template arguments: "std::vector<int>::at" gives "std::vector<>::at".
 * Abbreviates Java's packages: "java.util.List.add" gives "j.u.List.add".
 * The result is `name` itself or belongs to the arena. */
const char *shorten_name(struct arena *arena, const char *name);

/* Whether a name is "operator()" with no scope, which is all that gcc tells of a lambda that it inlined. */
bool is_bare_call_operator(const char *name);

#endif
