/* The formats that are text. They are told apart by their first lines, once those are decoded. */
#ifndef IFLAME_POST_READ_IMPORT_TEXT_H
#define IFLAME_POST_READ_IMPORT_TEXT_H

#include "post/read/import/importer.h"
#include "post/read/import/lines.h"

struct text_format {
    const char *name;     /* for people */
    const char *expected; /* what a bad line is not */

    /* How many of a preview's lines speak for this format. It may use the preview up. Folded stacks have
     * count_folded_lines() in its place, which tells more. */
    uint64_t (*count_good_lines)(char *preview);

    /* Takes all lines, and fills in the importer's run. */
    bool (*read)(struct importer *importer, struct lines *lines, struct error *error);
};

enum { PREVIEW_SIZE = 1 << 18 };

extern const struct text_format folded_format, hprof_format, perf_script_format;

extern const struct format text_format;

/* Returns what follows the '#' of a comment, or NULL for any other line. Ruby has "#<Class:File>#open". */
static inline char *comment_of(struct line line)
{
    char *text = skip_blanks(line.text);
    return *text == '#' && text[1] != '<' ? skip_blanks(text + 1) : NULL;
}

#endif
