/* What a test needs of the machine, and what becomes of the test where that is missing.
 *
 * A test that has not checked all that it is meant to check is counted as skipped, never as passed. Each
 * `need` finishes the sentence "The test needs ...", and must live until the test ends.
 *
 * These are for what cannot be installed everywhere, such as root, a feature of the kernel or a processor. A
 * test that misses a package from scripts/setup.sh should simply fail. */
#ifndef IFLAME_TESTS_SUPPORT_NEEDS_H
#define IFLAME_TESTS_SUPPORT_NEEDS_H

#include <check.h>
#include <stdbool.h>

/* Unless the need is met, ends the test as skipped. A helper or a checked fixture may call it too. */
void skip_unless(bool is_met, const char *need);
void skip_unless_x86_64(void);

/* For a test that is worth running even so. Unless the need is met, the test goes on and can still fail, but
 * is counted as skipped where it would have passed. Returns `is_met`. */
bool incomplete_unless(bool is_met, const char *need);

/* Whether this user may open the perf events that the runtime asks for. */
bool has_perf_events(void);

/* Where they are refused, the runtime takes the timer instead, so a test of them is incomplete. */
void incomplete_without_perf_events(void);

/* "IFLAME_SAMPLER=perf" for an even index, after that check, and "IFLAME_SAMPLER=timer" for an odd one. */
enum { PERF_SAMPLER, TIMER_SAMPLER, SAMPLERS };
const char *sampler(int index);

/* For the runner: the last teardown of every test, and the need that a skipped test lacked, or else NULL. The
 * result owns that string. */
void skip_if_incomplete(void);
const char *unmet_need(TestResult *result);

#endif
