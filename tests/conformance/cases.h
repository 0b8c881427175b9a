/* Builds, runs and judges the programs in cases/, as README.md describes. */
#ifndef IFLAME_TESTS_CONFORMANCE_CASES_H
#define IFLAME_TESTS_CONFORMANCE_CASES_H

#include <stdbool.h>

struct target {
    const char *cc, *cxx; /* the real compilers */
    const char *runner;   /* what goes before a command to run a program: an emulator, or "" */
};

int case_count(void);
const char *case_name(int index);
bool case_has(const char *name, const char *file);

/* Fails the test unless the case gives the expected calls. Works in a new folder below the current. */
void check_case(const char *name, const struct target *target, int level);

#endif
