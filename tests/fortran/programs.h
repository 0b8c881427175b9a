/* The programs that the tests of Fortran share, and the calls that they make. */
#ifndef IFLAME_TESTS_FORTRAN_PROGRAMS_H
#define IFLAME_TESTS_FORTRAN_PROGRAMS_H

#include "tests/support/harness.h"

#define PROGRAMS "\"$SOURCE_ROOT\"/tests/fortran/programs/"

/* The sources of a program with every kind of procedure, in the order in which they must be compiled. */
#define HEAT PROGRAMS "solver.f90 " PROGRAMS "legacy.f " PROGRAMS "main.f90"
extern const char heat_calls[];

/* Writes a free-form program that makes the calls in SMALL_CALLS. */
void write_small_program(const char *path);
#define SMALL_CALLS "small 1\nsmall;tools::bump 2\n"

/* Runs a build, which must not say a word, and then ./a.out. Returns the calls on each path. */
const char *calls_after(const char *build);

#endif
