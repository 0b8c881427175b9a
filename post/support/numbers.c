#include "post/support/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

struct number print_number(const char *format, ...)
{
    struct number number;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(number.text, sizeof(number.text), format, arguments);
    va_end(arguments);
    return number;
}

struct number format_count(uint64_t count)
{
    struct number digits = print_number("%" PRIu64, count);
    size_t length = strlen(digits.text);
    struct number number = {{0}};
    for (size_t from = 0, to = 0; from < length; from++) {
        if (from && (length - from) % 3 == 0)
            number.text[to++] = ',';
        number.text[to++] = digits.text[from];
    }
    return number;
}

/* Divides `value` by `step` until it no longer rounds to `step`. Returns how often it did. */
static size_t scale_down(double *value, double step, size_t unit_count)
{
    size_t unit = 0;
    for (; *value >= step - 0.5 && unit + 1 < unit_count; unit++)
        *value /= step;
    return unit;
}

struct number format_short_count(uint64_t count)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    double value = (double)count;
    size_t unit = scale_down(&value, 1000, COUNT_OF(units));
    return print_number("%.*f%s", unit && value < 9.95, value, units[unit]);
}

struct number format_duration(double ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    if (ns > 0 && ns < 0.05)
        return print_number("<0.1 ns");
    size_t unit = scale_down(&ns, 1000, COUNT_OF(units));
    int decimals = (ns < 99.95) + (ns < 9.995);
    if (unit == 0)
        decimals = ns < 9.95 && ns != (double)(int)ns;
    return print_number("%.*f %s", decimals, ns, units[unit]);
}

struct number format_real_size(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = scale_down(&bytes, 1024, COUNT_OF(units));
    return print_number("%.4g %s", bytes, units[unit]);
}

struct number format_size(uint64_t bytes)
{
    return format_real_size((double)bytes);
}

static struct number format_percent(double percent)
{
    if (percent > 0 && percent < 0.05)
        return print_number("<0.1%%");
    return print_number("%.1f%%", percent);
}

struct number format_share(uint64_t part, uint64_t whole)
{
    return format_percent(whole ? 100.0 * (double)part / (double)whole : 0);
}

struct number format_fraction(double fraction)
{
    return format_percent(100 * fraction);
}

struct number format_interval(unsigned low, unsigned high)
{
    return high ? print_number("%u.%u-%u.%u%%", low / 10, low % 10, high / 10, high % 10)
                : print_number("<0.1%%");
}

unsigned thousandths(double fraction)
{
    return (unsigned)lrint(1000 * fraction);
}

struct number format_id(uint64_t id)
{
    return print_number("%016" PRIx64, id);
}
