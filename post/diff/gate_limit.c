#include "post/diff/gate_limit.h"

#include "post/support/durations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* 105 over 100 is a little more than 1.05 in binary. One call in a million million still counts. */
static const double rounding = 1e-14;

/* Reads a plain decimal number. Returns what follows it, or NULL if there is none. */
static const char *scan_number(const char *text, double *number)
{
    size_t length = strspn(text, "0123456789.");
    char *end;
    *number = strtod(text, &end);
    return length && end == text + length && isfinite(*number) ? end : NULL;
}

bool gate_limit_read(struct gate_limit *limit, const char *text)
{
    *limit = (struct gate_limit){0};
    if (*text != '+') {
        text = scan_number(text, &limit->fraction);
        limit->fraction /= 100;
        if (!text || *text++ != '%')
            return false;
        if (!*text)
            return true;
        if (*text++ != ',' || *text != '+')
            return false;
    }
    limit->amount_text = text + 1;
    return scan_number(limit->amount_text, &limit->amount) != NULL;
}

/* Returns how many bytes a unit stands for, or 0. */
static double size_of_unit(const char *unit)
{
    static const char *const units[][2] = {{"", "B"}, {"K", "KiB"}, {"M", "MiB"}, {"G", "GiB"}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcasecmp(unit, units[i][0]) == 0 || strcasecmp(unit, units[i][1]) == 0)
            return exp2(10 * (double)i);
    return 0;
}

const char *gate_limit_read_amount(struct gate_limit *limit, const struct weight *weight)
{
    if (!limit->amount_text)
        return NULL;
    const char *unit = scan_number(limit->amount_text, &limit->amount);
    if (weight->unit == UNIT_NANOSECONDS) {
        int64_t ns;
        if (!parse_duration(limit->amount_text, &ns))
            return "Give a time with its unit, such as +500us, +5ms or +2s.";
        limit->amount = (double)ns;
    } else if (weight->unit == UNIT_BYTES) {
        if (size_of_unit(unit) == 0)
            return "Give a size such as +512, +64K or +1M.";
        limit->amount *= size_of_unit(unit);
    } else if (*unit) {
        return "Give a plain number, such as +1000.";
    }
    limit->amount *= (double)weight_divisor(weight);
    return NULL;
}

double gate_limit_fraction(const struct gate_limit *limit, const struct change *change)
{
    return limit->amount > 0 ? fmax(limit->fraction, limit->amount / change->values[BEFORE])
                             : limit->fraction;
}

/* The ratio is judged and not the difference, since only the ratio leaves out the machine's speed. */
bool gate_limit_is_exceeded(const struct gate_limit *limit, const struct change *change)
{
    bool has_ratio = !change->is_bound && change->values[BEFORE] > 0;
    if (has_ratio)
        return change->ratio > (1 + gate_limit_fraction(limit, change)) * (1 + rounding);
    return change->ratio > (1 + limit->fraction) * (1 + rounding) &&
           change_difference(change) > limit->amount * (1 + rounding);
}
