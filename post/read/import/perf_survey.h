/* Looks at the first lines of a text before it is read, to tell whether 'perf script' printed it, and with
 * which fields. */
#ifndef IFLAME_POST_READ_IMPORT_PERF_SURVEY_H
#define IFLAME_POST_READ_IMPORT_PERF_SURVEY_H

#include "post/read/import/lines.h"
#include "post/read/import/perf_lines.h"

enum { HEAD_TID = 1 << 0, HEAD_EVENT = 1 << 1, HEAD_TIME = 1 << 2, HEAD_FIELD_SETS = 1 << 3 };

unsigned perf_head_fields(const struct perf_head *head);

/* The fields that most heads have. A title, or a pasted "perf script | head -n 99", passes for a head too. */
unsigned find_perf_head_fields(const struct preview *preview);

/* How many lines of a preview are perf's.  */
uint64_t count_perf_lines(const struct preview *preview);

#endif
