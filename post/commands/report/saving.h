/* What --trace adds to the steps of a report. It saves the runs thread by thread, so the report's keeper
 * holds copies of their trees beside the one merged tree. That tree still checks the options, so they fail
 * and warn as for any other output. */
#ifndef IFLAME_POST_COMMANDS_REPORT_SAVING_H
#define IFLAME_POST_COMMANDS_REPORT_SAVING_H

#include "post/commands/report/steps.h"

/* Readies the keeper for the runs of so many files. Returns whether they may stay apart. */
bool saving_begin(struct report *report, size_t file_count);

void saving_end_reading(struct report *report);

/* Shapes the kept trees and timelines as the report's view was shaped. */
void saving_shape(struct report *report);

/* Returns what to pass to saved_write(). It owns nothing, and is valid until the next notice. */
struct profile saving_result(const struct report *report);

#endif
