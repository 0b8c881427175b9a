/* The part of the command line that only `iflame-report diff` has. */
#ifndef IFLAME_POST_COMMANDS_REPORT_DIFF_OPTIONS_H
#define IFLAME_POST_COMMANDS_REPORT_DIFF_OPTIONS_H

#include "post/diff/gates.h"
#include "post/write/diff/writer.h"

struct options;

/* Starts zeroed. The options' lists of inputs hold those of both sides, BEFORE first. */
struct diff_options {
    bool is_wanted;
    bool has_vs;
    size_t before_count;       /* of the inputs */
    size_t before_times_count; /* of those of --times-from */
    const char *since[SIDE_COUNT];
    enum normalisation normalisation;
    const char *per_call;
    struct gates gates;
    const struct diff_writer *writer;
};

/* The side of the command line that is being read. */
enum side current_side(const struct options *options);

/* For the table of settings. */
bool read_vs(struct options *options, const char *unused, struct error *error);
bool read_gate(struct options *options, const char *text, struct error *error);
bool read_normalisation(struct options *options, const char *name, struct error *error);
bool read_per_call(struct options *options, const char *function, struct error *error);

/* Checks a diff's command line once all of it is read and its writer is chosen. */
bool finish_diff_options(struct options *options, struct error *error);

#endif
