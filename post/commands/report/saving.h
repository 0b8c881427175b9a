/* --trace: keeps what the options select, thread by thread, beside the one tree of a report. That tree
 * checks the options, so they fail and warn as for any other output. */
#ifndef IFLAME_POST_COMMANDS_REPORT_SAVING_H
#define IFLAME_POST_COMMANDS_REPORT_SAVING_H

#include "post/commands/report/options.h"
#include "post/formats/saved/keeper.h"

struct saving {
    struct keeper keeper;
    uint32_t notice_count;  /* those about the inputs, and not about this command */
    struct profile to_save; /* owns nothing */
};

/* Makes `options` pass each run to it. It must not move. */
void saving_init(struct saving *saving, struct profile *profile, struct options *options);
void saving_deinit(struct saving *saving, struct options *options);

/* `tree` is the one that the inputs were gathered into, before it is shaped. */
void saving_end_reading(struct saving *saving, const struct tree *tree, const struct options *options);

/* Returns what to pass to saved_write(). `keep_calls` is as for shape_hide(). */
const struct profile *saving_finish(struct saving *saving, const struct options *options, bool keep_calls);

#endif
