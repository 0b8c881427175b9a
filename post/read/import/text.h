/* The formats that are text: folded stacks, 'perf script' and HPROF. To the table of readers they are one
 * format, since they can be told apart only by their first lines, once those are decoded. */
#ifndef IFLAME_POST_READ_IMPORT_TEXT_H
#define IFLAME_POST_READ_IMPORT_TEXT_H

#include "post/read/import/importer.h"
#include "post/read/import/lines.h"

struct text_format {
    const char *name;     /* for people */
    const char *expected; /* what a bad line is not */

    /* Takes all lines, and fills in the importer's run. */
    bool (*read)(struct importer *importer, struct lines *lines, struct error *error);
};

extern const struct text_format folded_format, hprof_format, perf_script_format;

extern const struct format text_format;

bool is_hprof_text(const struct preview *preview);

#endif
