/* Marks, in gcc's preprocessed source, the functions that must have no hooks.
 *
 * gcc leaves out the hooks of a function whose name stands in a file that matches a pattern. Line markers
 * can put any token in any file, so a marked name or file gets a path that has FILE_MARK in it and still
 * leads to the same place. That works for every form of declaration, as an attribute would not. */
#ifndef IFLAME_WRAPPER_GCC_MARKS_H
#define IFLAME_WRAPPER_GCC_MARKS_H

#include "wrapper/exclusions.h"

#define FILE_MARK "/./././././."
#define ABSOLUTE_PATH_MARK FILE_MARK
#define RELATIVE_PATH_MARK "." FILE_MARK "/"

struct marks {
    struct exclusions *exclusions;
    struct words system_patterns;
    bool ends_system_status; /* of every header; see gcc_redefinitions.h */
    const char **names;      /* where names to mark stand in the source, in order and null-ended; or null */
};

/* Writes the marked source. Returns false if `system_patterns` alone give the same hooks. */
bool write_marked_source(const char *source, const struct marks *marks, const char *path);

/* Writes the source as one file with lines short enough for gcc to count their columns. Returns where each
 * of these lines starts in `source`. */
struct words write_flat_source(const char *source, const char *path);

#endif
