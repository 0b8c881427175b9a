/* Turns linkage names into the names that programmers wrote. Any string is safe to pass. */
#ifndef IFLAME_SYMBOLIZER_NAMES_DEMANGLE_H
#define IFLAME_SYMBOLIZER_NAMES_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

/* The length of a linkage name without what compilers and linkers add, such as ".isra.0",
 * ".lto_priv.1" or "@GLIBC_2.2.5". */
size_t linkage_name_length(const char *linkage_name);

/* Whether the suffix marks a part or variant of a function, rather than a renamed function. */
bool linkage_name_is_clone(const char *linkage_name);

/* Whether a compiler has made the function from the body of an OpenMP construct. If the name tells whose, it
 * demangles to that function's, with this label. */
bool linkage_name_is_outlined(const char *linkage_name);
#define OUTLINED_LABEL " [OpenMP]"

/* Whether the name shows that its function is private to one source file. */
bool linkage_name_is_private(const char *linkage_name);

/* Whether it is what `delete` calls for a virtual destructor. That calls the real one, and demangles to
 * the same text. */
bool linkage_name_is_deleting(const char *linkage_name);

/* gcc's DWARF can call an inlined constructor or destructor by a name that stands for all its variants,
 * and that no symbol has. This changes such a name into that of the base-object variant. */
void linkage_name_choose_variant(char *linkage_name);

/* A class with a virtual base has two copies of each constructor and destructor. This gives the copy for a
 * whole object the name of the copy for a base. */
void linkage_name_merge_variants(char *linkage_name);

/* Whether an STT_FILE symbol names a source file. */
bool unit_name_is_source(const char *name);

/* These return a string for the caller to free, or NULL if memory runs out. Neither has a suffix or
 * a return type. A name that cannot be demangled, like a C name, stays as it is. */
char *demangle_name(const char *linkage_name);      /* geo::Square::area */
char *demangle_full_name(const char *linkage_name); /* geo::Square::area(int) const */

#endif
