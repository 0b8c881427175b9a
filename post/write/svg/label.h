/* The text on a frame: "parse ×1.2M". A label depends on the frame's width, so the scripts need the same
 * rules for what they draw: post/viewer/core/label.js has them. */
#ifndef IFLAME_POST_WRITE_SVG_LABEL_H
#define IFLAME_POST_WRITE_SVG_LABEL_H

#include "post/support/arena.h"

#include <stdint.h>

/* Fits a name and a count (NULL for none) into `columns`. A name that is too wide loses its template
 * arguments, then its outer scopes, then its first words or its middle. The count is left out where too
 * little of the name would remain. The result may be empty. It is not escaped, and belongs to the arena. */
const char *fit_label(struct arena *arena, const char *name, const uint64_t *calls, size_t columns);

/* What a diff puts around a name. Each may be empty. */
struct change_tags {
    const char *sign;   /* "▲" */
    const char *count;  /* "×10→400" */
    const char *weight; /* "total +35%" */
};

/* The same for a frame of a diff. The weight goes first, then the count, and the sign last. */
const char *fit_change_label(struct arena *arena, const char *name, struct change_tags tags, size_t columns);

#endif
