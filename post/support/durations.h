/* Lengths of time as people type them: "10s", "1.5h", "1m30s". They become nanoseconds, up to a century. */
#ifndef IFLAME_POST_SUPPORT_DURATIONS_H
#define IFLAME_POST_SUPPORT_DURATIONS_H

#include <stdbool.h>
#include <stdint.h>

/* Returns what follows the duration, or NULL if there is none. */
const char *scan_duration(const char *text, int64_t *ns);

/* For a text that is nothing else. */
bool parse_duration(const char *text, int64_t *ns);

#endif
