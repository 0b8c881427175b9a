#include "post/commands/fleet/support/times.h"

#include "post/support/memory.h"
#include "post/support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DIGITS "0123456789"

static int64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int64_t monotonic_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

int64_t unix_ns(void)
{
    return clock_ns(CLOCK_REALTIME);
}

int64_t back_off_ns(unsigned earlier_failures)
{
    enum { DOUBLINGS_MAX = 7 };
    int64_t half = NS_PER_SECOND / 16 << least_number(earlier_failures, DOUBLINGS_MAX);
    return half + unix_ns() % half;
}

static bool parse_relative(const char *text, int64_t now, int64_t *moment)
{
    int64_t ns = 0;
    if (starts_with(text, "now")) {
        text += strlen(strncmp(text, "now()", strlen("now()")) == 0 ? "now()" : "now");
        text += strspn(text, " ");
        if (*text && *text != '-' && *text != '+')
            return false;
    } else if (!*text) {
        return false;
    }
    bool is_ahead = *text == '+';
    if (*text) {
        text += *text == '-' || is_ahead;
        text = scan_duration(text + strspn(text, " "), &ns);
    }
    *moment = is_ahead ? now + ns : now - ns;
    return text && (!*text || (!is_ahead && strcmp(text, " ago") == 0));
}

static int64_t scan_fraction(const char **text)
{
    int64_t ns = 0;
    if (**text == '.' || **text == ',')
        for (int64_t worth = NS_PER_SECOND / 10; isdigit((unsigned char)*++*text); worth /= 10)
            ns += worth * (**text - '0');
    return ns;
}

static bool join_moment(int64_t seconds, int64_t ns, int64_t *moment)
{
    if (llabs(seconds) >= LATEST_MOMENT / NS_PER_SECOND)
        return false;
    *moment = seconds * NS_PER_SECOND + ns;
    return true;
}

/* It is in seconds. Without its '@' it has at least nine digits, so that a year or a date is not taken for
 * one. */
static bool parse_unix_time(const char *text, int64_t *moment)
{
    enum { DIGITS_MIN = 9, DIGITS_MAX = 10 };
    bool is_marked = *text == '@';
    text += is_marked;
    size_t digits = strspn(text, DIGITS);
    if (digits == 0 || digits > DIGITS_MAX || (!is_marked && digits < DIGITS_MIN && strcmp(text, "0") != 0))
        return false;
    int64_t seconds = strtoll(text, NULL, 10);
    text += digits;
    return join_moment(seconds, scan_fraction(&text), moment) && !*text;
}

static bool parse_date(const char *text, int64_t *moment)
{
    struct tm fields = {.tm_isdst = -1};
    int64_t ns = 0;
    if (strspn(text, DIGITS) != strlen("2024") || !(text = strptime(text, "%Y-%m-%d", &fields)))
        return false;
    if (*text && strchr("Tt ", *text) && !(text = strptime(text + 1, "%H:%M", &fields)))
        return false;
    if (*text == ':') {
        if (!(text = strptime(text, ":%S", &fields)))
            return false;
        ns = scan_fraction(&text);
    }
    struct tm in_utc = fields, zone = {0};
    int64_t seconds = timegm(&in_utc);
    if (in_utc.tm_mon != fields.tm_mon)
        return false;
    if (!*text)
        return join_moment(mktime(&fields), ns, moment);
    const char *end = strcmp(text, " UTC") == 0 ? "" : strptime(text, "%z", &zone);
    return end && !*end && join_moment(seconds - zone.tm_gmtoff, ns, moment);
}

bool parse_moment(const char *text, int64_t now, int64_t *moment)
{
    return parse_relative(text, now, moment) || parse_unix_time(text, moment) || parse_date(text, moment);
}

struct number format_moment(int64_t moment)
{
    struct number number = {0};
    struct tm fields;
    time_t seconds = moment / NS_PER_SECOND;
    if (gmtime_r(&seconds, &fields))
        strftime(number.text, sizeof(number.text), "%Y-%m-%dT%H:%M:%SZ", &fields);
    return number;
}
