/* Compares the processes of a profile that has a spread. */
#ifndef IFLAME_POST_WRITE_TEXT_IMBALANCE_H
#define IFLAME_POST_WRITE_TEXT_IMBALANCE_H

#include "post/write/text/listing.h"

/* Says which of several processes worked the longest, and in what. Prints nothing without a spread. */
void print_imbalance(struct listing *listing);

/* The table of --by-process. */
void write_imbalance_table(FILE *out, const struct view *view, const struct write_options *options);

#endif
