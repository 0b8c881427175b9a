#include "post/support/durations.h"

#include "post/support/memory.h"
#include "post/support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define CENTURY_NS (100.0 * 365 * 86400 * 1e9)

const char *scan_duration(const char *text, int64_t *ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1},   {"us", 1e3},   {"ms", 1e6},    {"s", 1e9},     {"min", 60e9},
                 {"m", 60e9}, {"h", 3600e9}, {"d", 86400e9}, {"w", 604800e9}};
    double sum = 0;
    do {
        char *end;
        double count = strtod(text, &end);
        size_t i = 0;
        while (i < COUNT_OF(units) && !starts_with(end, units[i].name))
            i++;
        if (end == text || end != text + strspn(text, "0123456789.") || i == COUNT_OF(units))
            return NULL;
        sum += count * units[i].ns;
        text = end + strlen(units[i].name);
    } while (isdigit((unsigned char)*text));
    if (sum > CENTURY_NS)
        return NULL;
    *ns = (int64_t)(sum + 0.5);
    return text;
}

bool parse_duration(const char *text, int64_t *ns)
{
    const char *end = scan_duration(text, ns);
    return end && !*end;
}
