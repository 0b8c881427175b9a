/* What every test program shares: a main function, a scratch folder, a shell and ways to skip.
 *
 * Each test runs in its own process and in a new, empty folder, which is removed afterwards.
 * Strings that are returned live until the test ends. Commands find the tools under test on PATH,
 * the project in $SOURCE_ROOT and its build in $BUILD_ROOT. */
#ifndef IFLAME_TESTS_HARNESS_H
#define IFLAME_TESTS_HARNESS_H

#include "tests/support/needs.h"

#include <check.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/* Each test program defines one of these or both, and adds its tests and their fixtures to `tests`.
 *
 * A clock test is one that a busy machine could fail: it holds a time to an upper bound, holds a share of the
 * time or the samples to a tolerance, or expects one wait to outlast another. Such tests run while no other
 * does. It is no clock test to ask that a sleep took at least its length, or that a long stretch of CPU time
 * got samples. */
void add_tests(TCase *tests);
void add_clock_tests(TCase *tests);

/* Whether tests/run.sh was given --thorough. Otherwise a test with many costly variants, such as each
 * compiler with each linker, takes a few that cover every part. */
bool is_thorough(void);

/* Adds a test that runs with _i from 0 to below `count` if thorough, and else with the values that follow. */
#define add_variants(tests, test, count, ...)                                                                \
    add_listed_variants(tests, test, count, (const int[]){__VA_ARGS__, -1})
void add_listed_variants(TCase *tests, const TTest *test, int count, const int *usual);

/* A folder that all the tests of one program share. */
const char *shared_folder(void);

struct outcome {
    int status; /* the exit status, or 128 plus the signal */
    const char *out;
    const char *err;
};

/* Runs a command with sh. */
PRINTF_LIKE struct outcome shell(const char *format, ...);

/* Runs a command with sh, fails the test unless it exits 0, and returns its standard output. */
PRINTF_LIKE const char *run(const char *format, ...);

PRINTF_LIKE const char *text(const char *format, ...);
const char *read_file(const char *path);
void write_file(const char *path, const char *content);

/* The next number of a seeded sequence, for property tests. */
uint64_t next_random(uint64_t *state);

void check_contains(const char *haystack, const char *needle, int wanted, const char *file, int line);
#define assert_contains(haystack, needle) check_contains(haystack, needle, 1, __FILE__, __LINE__)
#define assert_lacks(haystack, needle) check_contains(haystack, needle, 0, __FILE__, __LINE__)

#endif
