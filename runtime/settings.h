/* The IFLAME_* variables and the command line, read once at start-up. */
#ifndef IFLAME_SETTINGS_H
#define IFLAME_SETTINGS_H

#include "runtime/system/arch.h"
#include "runtime/trace_format.h"

#include <linux/limits.h>
#include <stddef.h>

#define DEFAULT_OUTPUT "trace.bin"

struct settings {
    char output[PATH_MAX]; /* a pattern; empty for no trace */
    char folder[PATH_MAX]; /* what a relative output is relative to: ends in '/', or is empty */
    char rank[24];
    uint32_t timing; /* enum trace_timing */
    uint32_t clock;  /* enum trace_clock: the best one allowed */
    uint32_t live;
    uint64_t budget;
    /* A copy of argv, each string ended by a zero byte: programs write over theirs. */
    char arguments[4096];
    size_t arguments_size;
};

extern HIDDEN struct settings iflame_settings;

/* Warns once about each bad value, and takes its default. */
void iflame_settings_read(int argc, char **argv, char **environment);

#endif
