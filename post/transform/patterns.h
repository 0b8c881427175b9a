/* Chooses frames by name, with POSIX extended regular expressions. One with a bracket that some name holds as
 * it is, is taken as it is. A list starts zeroed. */
#ifndef IFLAME_POST_TRANSFORM_PATTERNS_H
#define IFLAME_POST_TRANSFORM_PATTERNS_H

#include "post/model/paths/frame.h"
#include "post/support/error.h"

#include <regex.h>

struct pattern {
    struct pattern *next;
    const char *text;
    regex_t expression;
};

struct patterns {
    struct pattern *first;
};

/* `text` must outlive the list. `option` names it in the error. */
bool patterns_add(struct patterns *patterns, const char *text, const char *option, struct error *error);

/* Returns, for each frame, whether any pattern matches part of its name. The caller frees the array. */
bool *patterns_match(const struct patterns *patterns, const struct frames *frames, bool full_names);

bool pattern_matches_any(const struct pattern *pattern, const struct frames *frames, bool full_names);

void patterns_deinit(struct patterns *patterns);

#endif
