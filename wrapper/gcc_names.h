/* Finds the functions that are excluded by name in gcc's call graph of a source, and a way to take the hooks
 * off each.
 *
 * The exact way is a mark at the function's name (see gcc_marks.h). But some functions share that place, as
 * do the members that the compiler writes for a class. For those there is gcc's own list, which matches any
 * part of a name in a spelling of its own, and so is used only after a trial. If that fails, the others at
 * the place lose their hooks too, with a warning and a note for the report. */
#ifndef IFLAME_WRAPPER_GCC_NAMES_H
#define IFLAME_WRAPPER_GCC_NAMES_H

#include "wrapper/exclusions.h"

struct name_selection {
    struct words places;  /* to mark in the source, in order */
    struct words options; /* to add to the compile */
};

/* `compiler` is cc1 or cc1plus with its options, but no input or output. `source` is preprocessed. */
struct name_selection select_names(struct words compiler, const char *source, struct exclusions *exclusions);

#endif
