#include "tests/support/needs.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Check knows no skipping, so a skip is a failure with this message. Whatever else ends a test stays a
 * failure. */
#define SKIP_PREFIX "skipped, as it needs "

static const char *missing;

void skip_unless(bool is_met, const char *need)
{
    if (!is_met)
        ck_abort_msg(SKIP_PREFIX "%s", need);
}

void skip_unless_x86_64(void)
{
#ifndef __x86_64__
    skip_unless(false, "an x86-64 processor");
#endif
}

bool incomplete_unless(bool is_met, const char *need)
{
    if (!is_met && !missing)
        missing = need;
    return is_met;
}

/* This asks the kernel and not the runtime, so that a fault in the runtime cannot turn into a skip. */
bool has_perf_events(void)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof event,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    int descriptor = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    return descriptor >= 0 && close(descriptor) == 0;
}

void incomplete_without_perf_events(void)
{
    incomplete_unless(has_perf_events(), "perf events");
}

const char *sampler(int index)
{
    if (index % SAMPLERS == TIMER_SAMPLER)
        return "IFLAME_SAMPLER=timer";
    incomplete_without_perf_events();
    return "IFLAME_SAMPLER=perf";
}

void skip_if_incomplete(void)
{
    skip_unless(!missing, missing);
}

const char *unmet_need(TestResult *result)
{
    bool is_skip = tr_rtype(result) == CK_FAILURE && strcmp(tr_lfile(result), __FILE__) == 0 &&
                   strncmp(tr_msg(result), SKIP_PREFIX, strlen(SKIP_PREFIX)) == 0;
    return is_skip ? tr_msg(result) + strlen(SKIP_PREFIX) : NULL;
}
