/* The text on a frame: "parse ×1.2M". viewer/label.js does the same for the script. */
#ifndef IFLAME_POST_WRITE_SVG_LABEL_H
#define IFLAME_POST_WRITE_SVG_LABEL_H

#include "post/support/arena.h"

#include <stdint.h>

/* Fits a name and a count (NULL for none) into `columns`. A name that is too wide loses its template
 * arguments, then its outer scopes, then its first words or its middle; the count goes last. The result may
 * be empty. It is not escaped, and lives as long as the arena and `name` do. */
const char *fit_label(struct arena *arena, const char *name, const uint64_t *calls, size_t columns);

#endif
