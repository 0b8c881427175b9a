/* Where a report goes. A regular file is replaced in one step, once the whole report is on disk, so a
 * failure or an interruption leaves the old one as it was. One output can be open at a time. */
#ifndef IFLAME_POST_COMMANDS_OUTPUT_H
#define IFLAME_POST_COMMANDS_OUTPUT_H

#include "post/support/error.h"

#include <stdio.h>

struct output {
    FILE *stream;
    const char *name; /* for messages; borrowed */
    char *target;     /* owned: the file to replace, or NULL if the stream goes straight to its place */
};

/* Fails if the output is the input's file. A NULL path means standard output, here and below. */
bool output_check_spares(const char *path, const char *input, struct error *error);

/* Fails if the file is a trace, as after "-o *.bin". */
bool output_check_spares_trace(const char *path, bool may_replace_saved, struct error *error);

bool output_open(struct output *output, const char *path, struct error *error);

/* Follows each successful output_open. What was put out replaces the old file only if `written` is true, and
 * the result is whether it did. */
bool output_close(struct output *output, bool written, struct error *error);

/* The width of the terminal that the stream goes to, or 0 if it goes elsewhere. COLUMNS overrides it. */
size_t terminal_columns(FILE *stream);

#endif
