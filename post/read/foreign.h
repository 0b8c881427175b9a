/* Files that people give to iflame by mistake. Refusing one by its name lets the error say what to do. */
#ifndef IFLAME_POST_READ_FOREIGN_H
#define IFLAME_POST_READ_FOREIGN_H

#include "post/read/input.h"
#include "post/support/cursor.h"

struct foreign_format {
    const char *name; /* fits "this is ..." */
    const char *remedy;
};

/* Knows a binary file by its first bytes, which no profile starts with. Returns NULL for any other. */
const struct foreign_format *foreign_binary_format(struct cursor start);

/* Knows a text by one of its first lines, without the indent. Returns NULL for a line that tells nothing.
 * The marks are loose, so this is only for a text that is not plainly a profile. */
const struct foreign_format *foreign_text_format(const char *line);

/* Where no line tells, the very first may still show JSON, XML or a table. */
const struct foreign_format *foreign_text_family(const char *line);

/* Fills in the error and returns false. `format` is NULL if the file is of no known kind. */
bool refuse_foreign(const struct input *input, const struct foreign_format *format, struct error *error);

#endif
