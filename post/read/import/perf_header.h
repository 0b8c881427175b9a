/* 'perf script --header' prints the command line as it was typed. It can hold secrets, and since an argument
 * can have newlines, it can go on over lines that look like anything, samples included. These functions take
 * such lines out of the input before any reader sees them. */
#ifndef IFLAME_POST_READ_IMPORT_PERF_HEADER_H
#define IFLAME_POST_READ_IMPORT_PERF_HEADER_H

#include "post/read/import/lines.h"

/* Hides the command lines that start within the next `size` bytes. */
void hide_perf_command_lines(struct lines *lines, size_t size);

/* Hides the rest of the command line, if the line that was taken last starts one. That ends its life. */
void hide_perf_command_line_after(struct lines *lines, struct span line);

#endif
