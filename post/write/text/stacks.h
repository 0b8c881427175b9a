/* Spells out where a thread was when its run ended or was read. */
#ifndef IFLAME_POST_WRITE_TEXT_STACKS_H
#define IFLAME_POST_WRITE_TEXT_STACKS_H

#include "post/view/view.h"

#include <stdio.h>

/* Prints the innermost calls that the thread was in, on a line that starts with `prefix`. */
void print_stack(FILE *out, size_t columns, const char *prefix, const struct view *view,
                 const struct thread *thread, uint32_t max_frames);

#endif
