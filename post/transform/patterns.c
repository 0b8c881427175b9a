#include "post/transform/patterns.h"

#include <stdlib.h>

bool patterns_add(struct patterns *patterns, const char *text, const char *option, struct error *error)
{
    struct pattern *pattern = allocate(1, sizeof(*pattern));
    int status = regcomp(&pattern->expression, text, REG_EXTENDED | REG_NOSUB);
    if (status != 0) {
        char reason[128];
        regerror(status, &pattern->expression, reason, sizeof(reason));
        free(pattern);
        return fail(
            error,
            "Give a POSIX extended regular expression, with a backslash before a literal ( ) [ { * + ? or |.",
            "%s '%s': %s", option, text, reason);
    }
    pattern->text = text;
    pattern->next = patterns->first;
    patterns->first = pattern;
    return true;
}

/* Such as "solve [parallel]" or "[barrier]", which as expressions would match nothing or nearly everything.
 */
static bool is_literal(const struct pattern *pattern, const struct frames *frames)
{
    for (uint32_t i = 0; strchr(pattern->text, '[') && i < frames->count; i++)
        if (strstr(frames->items[i].name, pattern->text))
            return true;
    return false;
}

static bool matches_frame(const struct pattern *pattern, const struct frame *frame, bool full_names,
                          bool literally)
{
    if (frame->kind == FRAME_ROOT || frame_kind_is_heading(frame->kind))
        return false;
    if (literally)
        return strstr(frame->name, pattern->text) != NULL;
    return regexec(&pattern->expression, frame->name, 0, NULL, 0) == 0 ||
           (full_names && regexec(&pattern->expression, frame->full_name, 0, NULL, 0) == 0);
}

bool *patterns_match(const struct patterns *patterns, const struct frames *frames, bool full_names)
{
    bool *matches = allocate(frames->count, sizeof(*matches));
    for (const struct pattern *pattern = patterns->first; pattern; pattern = pattern->next) {
        bool literally = is_literal(pattern, frames);
        for (uint32_t i = 0; i < frames->count; i++)
            matches[i] =
                matches[i] || matches[frames_whole_function(frames, i)] ||
                (!frames->items[i].site && matches_frame(pattern, &frames->items[i], full_names, literally));
    }
    return matches;
}

bool pattern_matches_any(const struct pattern *pattern, const struct frames *frames, bool full_names)
{
    bool literally = is_literal(pattern, frames);
    for (uint32_t i = 0; i < frames->count; i++)
        if (matches_frame(pattern, &frames->items[i], full_names, literally))
            return true;
    return false;
}

void patterns_deinit(struct patterns *patterns)
{
    while (patterns->first) {
        SCOPED_FREE struct pattern *pattern = patterns->first;
        patterns->first = pattern->next;
        regfree(&pattern->expression);
    }
}
