/* Checks a list of who uses what against patterns of what is allowed. */
#ifndef IFLAME_TESTS_STRUCTURE_PERMISSIONS_H
#define IFLAME_TESTS_STRUCTURE_PERMISSIONS_H

#include "tests/support/harness.h"

/* Whoever matches the pattern `user` may use what matches `used`. */
struct permission {
    const char *user, *used;
};

/* `uses` has a line for each user and the thing that it uses. */
void assert_permitted(const char *uses, const struct permission *permissions, int count);

#endif
