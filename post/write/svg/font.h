/* How wide text is in a fixed-width font. Unlike wcwidth this ignores the locale, so that the file is
 * the same everywhere, and a character counts as one column if xml.h replaces it. */
#ifndef IFLAME_POST_WRITE_SVG_FONT_H
#define IFLAME_POST_WRITE_SVG_FONT_H

#include "post/support/arena.h"

/* Longer texts are cut, so that a few huge template names cannot swell the file. */
enum { LONGEST_TEXT_COLUMNS = 1000 };

/* Errs on the wide side, since the reader's fonts are unknown. */
size_t font_columns(const char *text);

/* The size in bytes of the longest start of `text` that fits in `columns`. */
size_t font_start_within(const char *text, size_t columns);

/* The longest end of `text` that fits in `columns`. */
const char *font_end_within(const char *text, size_t columns);

/* Returns `text` if it fits in `columns`, which is not 0, and else its start and an ellipsis, in the arena.
 */
const char *font_cut(struct arena *arena, const char *text, size_t columns);

#endif
