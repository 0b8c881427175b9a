/* Clocks, and times as users write them. All are in nanoseconds; a moment counts from 1970. */
#ifndef IFLAME_POST_COMMANDS_FLEET_SUPPORT_TIMES_H
#define IFLAME_POST_COMMANDS_FLEET_SUPPORT_TIMES_H

#include "post/support/durations.h"
#include "post/support/numbers.h"

#include <stdbool.h>

#define NS_PER_SECOND INT64_C(1000000000)
/* Early in 2255, which leaves room to add to it below InfluxDB's own limit. */
#define LATEST_MOMENT (INT64_C(9000000000) * NS_PER_SECOND)

int64_t monotonic_ns(void);
int64_t unix_ns(void);

/* How long to wait after one more than this many failures in a row. It is partly random, so that a fleet
 * does not come back all at once. */
int64_t back_off_ns(unsigned earlier_failures);

/* "now"; "2h", "-2h", "now-2h" or "2h ago"; "2024-05-01", with or without a time of day and a zone; or a
 * Unix time in seconds. */
bool parse_moment(const char *text, int64_t now, int64_t *moment);

/* "2024-05-01T12:00:00Z", rounded down. */
struct number format_moment(int64_t moment);

#endif
