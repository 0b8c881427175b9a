/* The body of the fuzz target, which the seeded mutation test shares. */
#ifndef IFLAME_TESTS_READER_EXERCISE_H
#define IFLAME_TESTS_READER_EXERCISE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads the bytes as an input, and returns whether they opened. Aborts unless the result is a sound
 * profile or a refusal with a cause and a remedy. */
bool exercise_reader(const uint8_t *bytes, size_t size);

#endif
