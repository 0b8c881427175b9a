/* A failure on its way to main, which prints it. Functions that can fail return false and fill one in. */
#ifndef IFLAME_POST_SUPPORT_ERROR_H
#define IFLAME_POST_SUPPORT_ERROR_H

#include "post/support/memory.h"

#include <stdbool.h>

/* Starts zeroed. The texts may hold anything: whoever prints them escapes them. */
struct error {
    char *cause;  /* "trace.bin: the file is cut short at byte 4096" */
    char *remedy; /* a sentence, or NULL */
};

/* Replaces the error's texts. Always returns false, for `return fail(...)`. */
PRINTF_FORMAT(3, 4) bool fail(struct error *error, const char *remedy, const char *cause_format, ...);

void error_deinit(struct error *error);

#endif
