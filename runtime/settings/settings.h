/* The IFLAME_* variables and the command line, read once at start-up. */
#ifndef IFLAME_RUNTIME_SETTINGS_SETTINGS_H
#define IFLAME_RUNTIME_SETTINGS_SETTINGS_H

#include "runtime/support/job.h"
#include "runtime/system/arch.h"
#include "runtime/trace_format.h"

#include <linux/limits.h>
#include <stddef.h>

#define DEFAULT_OUTPUT "trace.bin"

enum sampler_choice { SAMPLER_AUTO, SAMPLER_PERF, SAMPLER_TIMER };

struct settings {
    char output[PATH_MAX]; /* a pattern; empty for no trace */
    char folder[PATH_MAX]; /* what a relative output is relative to: ends in '/', or is empty */
    struct job job;
    uint32_t timing; /* enum trace_timing */
    uint32_t clock;  /* enum trace_clock: the best one allowed */
    uint32_t live;
    uint32_t starts_paused;
    uint32_t records_allocations;
    char threads[1024]; /* patterns of the names to record; empty for all */
    char tags[2048];    /* "key=value,key=value" */
    uint64_t budget;
    uint64_t timeline_size;      /* of each thread's ring, or 0 */
    bool timeline_beyond_budget; /* the user has chosen that size */
    bool without_hooks;          /* set before the rest is read, since defaults follow it */
    bool watches_end;            /* libc tells the runtime of every way to end; set before the rest too */
    uint32_t sample_hz;          /* or 0 */
    uint32_t sampler;            /* enum sampler_choice */
    uint32_t unwind;             /* enum trace_unwind */
    /* A copy of argv, each string ended by a zero byte: programs write over theirs. */
    char arguments[4096];
    size_t arguments_size;
};

extern HIDDEN struct settings iflame_settings;

/* Warns once about each bad value, and takes its default. */
void iflame_settings_read(int argc, char **argv, char **environment);

/* Samples tell their time by function, and at far less cost. */
static inline bool iflame_truncated_calls_are_timed(void)
{
    return iflame_settings.timing != TRACE_TIMING_OFF && !iflame_settings.sample_hz;
}

static inline bool iflame_timing_is_on(void)
{
    return iflame_settings.timing != TRACE_TIMING_OFF;
}

#endif
