#include "post/read/import/decimal.h"

#include "post/read/import/scan.h"
#include "post/support/numbers.h"

enum { EXPONENT_MAX = 400 };

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && is_digit(*at))
        at++;
    return at;
}

static bool parse_exponent(const char *at, const char *end, long *exponent)
{
    *exponent = 0;
    if (at == end)
        return true;
    if ((*at != 'e' && *at != 'E') || ++at == end)
        return false;
    bool is_negative = *at == '-';
    at += is_negative || *at == '+';
    if (at == end || skip_digits(at, end) != end)
        return false;
    for (; at < end && *exponent < EXPONENT_MAX; at++)
        *exponent = *exponent * 10 + (*at - '0');
    *exponent = is_negative ? -*exponent : *exponent;
    return true;
}

/* `place` is 0 for ones, 1 for tens and -1 for tenths. Digits come from the highest down. */
static void add_digit(struct decimal *number, uint32_t digit, long place)
{
    if (place >= 0)
        number->whole = saturating_add(saturating_multiply(number->whole, 10), digit);
    else if (place >= -DECIMAL_PLACES)
        number->fraction += digit * (uint32_t)power_of_ten((uint32_t)(DECIMAL_PLACES + place));
    else if (place == -DECIMAL_PLACES - 1 && digit >= 5)
        *number = decimal_add(*number, (struct decimal){0, 1});
}

bool decimal_parse(const char *text, const char *end, struct decimal *number)
{
    const char *point = skip_digits(text, end);
    bool has_point = point < end && *point == '.';
    const char *digits_end = has_point ? skip_digits(point + 1, end) : point;
    long exponent;
    if (digits_end - text == has_point || !parse_exponent(digits_end, end, &exponent))
        return false;
    *number = (struct decimal){0};
    long place = (point - text) - 1 + exponent;
    for (const char *at = text; at < digits_end; at++)
        if (at != point)
            add_digit(number, (uint32_t)(*at - '0'), place--);
    for (; place >= 0; place--)
        add_digit(number, 0, place);
    return number->whole != UINT64_MAX;
}

struct decimal decimal_add(struct decimal a, struct decimal b)
{
    uint32_t fraction = a.fraction + b.fraction;
    return (struct decimal){saturating_add(saturating_add(a.whole, b.whole), fraction / DECIMAL_ONE),
                            fraction % DECIMAL_ONE};
}

uint32_t decimal_places(struct decimal number)
{
    uint32_t places = number.fraction ? DECIMAL_PLACES : 0;
    for (uint32_t rest = number.fraction; rest && rest % 10 == 0; rest /= 10)
        places--;
    return places;
}

uint64_t decimal_scaled(struct decimal number, uint32_t places)
{
    uint64_t step = power_of_ten(DECIMAL_PLACES - places);
    return saturating_add(saturating_multiply(number.whole, power_of_ten(places)),
                          (number.fraction + step / 2) / step);
}
