/* Builds the programs in tests/runtime/programs, and reads their traces through iflame-report.
 * `traces` is the rest of a report's command line, such as "trace.bin" or "--thread main *.bin". */
#ifndef IFLAME_TESTS_RUNS_H
#define IFLAME_TESTS_RUNS_H

#include "tests/support/harness.h"

#include <stdbool.h>

#define PROGRAMS "\"$SOURCE_ROOT\"/tests/runtime/programs/"
#define PROGRAM_FLAGS "-O2 -D_GNU_SOURCE -pthread -I\"$SOURCE_ROOT\""
#define AS_NOBODY "setpriv --reuid=65534 --regid=65534 --clear-groups "

#define MILLISECOND UINT64_C(1000000)

/* Makes ./app from a file below that folder, such as "recording/calls.c", which flags may follow. */
void build(const char *source);

/* The same, in one of several ways: with gcc, with clang, and linked statically. A test of what called hooks
 * do in their own way takes ALL_VARIANTS, of which the last has no pass. */
enum { BUILD_VARIANTS = 3, WITHOUT_PASS = BUILD_VARIANTS, ALL_VARIANTS };
void build_variant(int variant, const char *source);

/* Runs a command that must exit 0 and print nothing on standard error. Returns its output. */
const char *run_quietly(const char *command);

/* Runs a command that must exit 0 with one line of warning, which holds `cause`. Returns its output. */
const char *run_with_warning(const char *command, const char *cause);

/* Entries on each path, as folded stacks. */
const char *paths(const char *traces);

/* A column of the function's CSV row. As a number, it is 0 for a function that was never called. */
const char *field(const char *traces, const char *function, const char *column);
uint64_t number(const char *traces, const char *function, const char *column);

/* What --info prints, with its warnings. */
const char *info(const char *traces);

/* The report has no warning, but for that of a build without a pass, and those that a busy machine can cause
 * in any run: of lost samples, and of waits or CPU time without a path. */
void assert_no_warning(const char *traces);

/* `tally` has lines of a function's name and its calls, as the program itself counted them. */
void assert_tally(const char *traces, const char *tally);

/* The size that a trace had before it was packed. */
uint64_t recorded_size(const char *path);
int count_files(const char *pattern);

/* Whether commands can run AS_NOBODY, who is then allowed to enter the test's folder. */
bool can_become_nobody(void);

/* A kernel may give perf events to root alone. */
bool nobody_has_perf_events(void);

/* For `traces`: a sleep is then in the self time of the function that slept. */
#define WITHOUT_SLEEPS "trace.bin --hide 'sleep(_ms)?$'"

#endif
