/* Rewrites a C++ linkage name as compilers mangled it before 2023, which is all that libiberty reads.
 *
 * Since clang 18 and gcc 14, a name also holds its function's constraints, the declarations of some
 * template parameters, and marks for explicit object parameters and constrained friends. None of these
 * is part of the name that a report shows, so they are left out. A function then has the same name under
 * old and new compilers. */
#ifndef IFLAME_SYMBOLIZER_NAMES_PLAIN_MANGLING_H
#define IFLAME_SYMBOLIZER_NAMES_PLAIN_MANGLING_H

#include <stdbool.h>

/* Templates do reach several thousand bytes. The stack that parsing takes grows with the length. */
enum { LONGEST_MANGLED = 8192 };

/* Any string is safe to pass. Returns false if it is not a linkage name, or is too long. Unless
 * `with_parameters`, whatever follows the function's own name is neither read nor written. */
bool write_plain_mangling(char plain[static LONGEST_MANGLED + 1], const char *mangled, bool with_parameters);

#endif
