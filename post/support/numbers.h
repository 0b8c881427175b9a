/* Numbers as people read them, the same in every locale.
 *
 * Results are returned by value, and live to the end of the full expression:
 *     printf("%s", format_count(calls).text); */
#ifndef IFLAME_POST_SUPPORT_NUMBERS_H
#define IFLAME_POST_SUPPORT_NUMBERS_H

#include "post/support/memory.h"

#include <stdbool.h>
#include <stdint.h>

struct number {
    char text[32];
};

PRINTF_FORMAT(1, 2) struct number print_number(const char *format, ...);

struct number format_count(uint64_t count);                 /* "1,234,567" */
struct number format_short_count(uint64_t count);           /* "999", "1.2k", "12k", "1.2M" */
struct number format_duration(double ns);                   /* "12 ns", "1.23 us", "45.6 ms", "789 s" */
struct number format_size(uint64_t bytes);                  /* "512 B", "256 MiB" */
struct number format_real_size(double bytes);               /* the same, and "2.5 B" */
struct number format_share(uint64_t part, uint64_t whole);  /* "12.3%", "<0.1%" */
struct number format_fraction(double fraction);             /* the same */
struct number format_interval(unsigned low, unsigned high); /* from thousandths: "9.8-12.3%", "<0.1%" */

/* A fraction from 0 to 1, to the nearest thousandth. */
unsigned thousandths(double fraction);

struct number format_id(uint64_t id); /* 16 hexadecimal digits */

/* The ending of a noun that follows this count. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* What goes before a figure that is not exact: ">" for a lower bound, and "~" for an estimate. */
static inline const char *inexact_signs(bool is_lower_bound, bool is_estimate)
{
    return is_lower_bound ? (is_estimate ? ">~" : ">") : (is_estimate ? "~" : "");
}

static inline uint64_t greatest_number(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Sums stop at the greatest value, so that a damaged input cannot make a child exceed its parent. */
static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline void saturating_add_to(uint64_t *sum, uint64_t value)
{
    *sum = saturating_add(*sum, value);
}

/* A difference stops at 0: the counters of a live or killed process can be a little out of step. */
static inline uint64_t saturating_subtract(uint64_t value, uint64_t taken)
{
    return value > taken ? value - taken : 0;
}

static inline uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
    return b && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

/* Rounds to the nearest. `factor` is not negative. */
static inline uint64_t scale_number(uint64_t number, double factor)
{
    double scaled = (double)number * factor + 0.5;
    return factor == 1 ? number : scaled < 0x1p64 ? (uint64_t)scaled : UINT64_MAX;
}

/* `exponent` is at most 19. */
static inline uint64_t power_of_ten(uint32_t exponent)
{
    uint64_t power = 1;
    while (exponent--)
        power *= 10;
    return power;
}

static inline uint64_t least_number(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* How many of `count` things a limit lets through, where 0 is no limit. */
static inline size_t within_limit(size_t count, size_t limit)
{
    return limit && limit < count ? limit : count;
}

/* Negative, zero or positive, for sorting. */
static inline int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static inline int compare_reals(double a, double b)
{
    return (a > b) - (a < b);
}

#endif
