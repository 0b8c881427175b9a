/* The values of folded stacks can have fractions. Floating point would round their sums, so they are read and
 * added up in fixed point. */
#ifndef IFLAME_POST_READ_IMPORT_DECIMAL_H
#define IFLAME_POST_READ_IMPORT_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

enum { DECIMAL_PLACES = 9, DECIMAL_ONE = 1000 * 1000 * 1000 };

struct decimal {
    uint64_t whole;
    uint32_t fraction; /* in parts of DECIMAL_ONE */
};

/* Reads all of the text up to `end` as "12", "1.5", ".5" or "1.5e+06". Further places are rounded. Returns
 * false for anything else, and for a number that is too large. */
bool decimal_parse(const char *text, const char *end, struct decimal *number);

/* Stops at the greatest whole number. */
struct decimal decimal_add(struct decimal a, struct decimal b);

/* How many places it takes to write. */
uint32_t decimal_places(struct decimal number);

/* Times ten to the power of `places`, rounded, or UINT64_MAX if that is too large. */
uint64_t decimal_scaled(struct decimal number, uint32_t places);

#endif
