/* Takes the lines of folded stacks apart, and tells them from other text. The format has no header, and any
 * line that ends in a number would fit it, so it takes a look at the names. */
#ifndef IFLAME_POST_READ_IMPORT_FOLDED_LINES_H
#define IFLAME_POST_READ_IMPORT_FOLDED_LINES_H

#include "post/read/import/decimal.h"
#include "post/read/import/lines.h"

/* What the values are called, as a unit and for --event, unless the file says otherwise. */
#define FOLDED_UNIT "samples"

enum folded_kind {
    FOLDED_NO_VALUE,
    FOLDED_OTHER_TEXT, /* "Connected to port 80" */
    FOLDED_NAME,       /* "main 5" */
    FOLDED_PATH,       /* "main;read line 5" */
    FOLDED_KIND_COUNT
};

enum folded_kind folded_kind_of(struct span line);

/* Takes a number and the blanks before it off the end of a line. */
bool take_last_number(struct span *line, struct decimal *number);

/* A comment, but for a stack whose first frame has a name such as "#0 worker". */
bool is_folded_comment(struct span line);

struct folded_counts {
    uint64_t with_values; /* the lines that end in a value */
    uint64_t stacks;      /* the same if they are stacks on the whole, and otherwise 0 */
    uint64_t paths;       /* the lines that are plainly stacks of several frames */
};

struct folded_counts count_folded_lines(const struct preview *preview);

#endif
