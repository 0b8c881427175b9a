/* The part of the fuzz target that is for saved traces, which the seeded mutation test shares. */
#ifndef IFLAME_TESTS_SAVED_EXERCISE_H
#define IFLAME_TESTS_SAVED_EXERCISE_H

#include "post/read/read.h"

enum { END_RECORD_SIZE = 10 };

/* Replaces the last bytes by a right END record, so that damage gets past the checksum. */
void seal_saved(uint8_t *bytes, size_t size);

/* Reads the bytes into a profile that it has initialized. */
bool read_bytes(struct profile *profile, const void *bytes, size_t size, const struct read_options *options,
                struct error *error);

/* Seals and reads a copy of the bytes if they start like a saved trace, and returns whether they do. Aborts
 * unless it is refused with a cause and a remedy, or can be saved and read again. */
bool exercise_saved(const uint8_t *bytes, size_t size);

#endif
