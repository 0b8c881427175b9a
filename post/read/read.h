/* Turns an input of any known format into the profile model. A *reader* holds what the inputs of one report
 * share, such as opened modules and the ids of functions. It copies its options, but borrows their texts and
 * the table of formats. */
#ifndef IFLAME_POST_READ_READ_H
#define IFLAME_POST_READ_READ_H

#include "post/model/profile.h"
#include "post/support/error.h"

/* Whether a thread that knows its call sites gets a site tree, and whether in the place of its plain one. */
enum site_trees { SITE_TREES_NONE, SITE_TREES_BESIDE, SITE_TREES_INSTEAD };

struct read_options {
    bool raw_times;             /* leave the profiler's own cost in self times and durations */
    bool lines;                 /* split each function's self time among FRAME_LINE children */
    bool lines_are_added_back;  /* the caller will add those back, so a function's self time stays exact */
    bool split_callers_by_line; /* even then, split an imported profile's callers by the line of the call */
    bool without_durations;     /* leave out how long single calls took, which saves a quarter of the time */
    bool keep_symbols;    /* keep each frame's symbol, by which a saved trace is matched with others later */
    bool expects_running; /* give no notice that the program is still running */
    bool match_trace_names; /* spell an imported profile's names as a trace does, for --times-from */
    bool history;           /* give the paths their spells */
    enum timeline_detail timeline;
    enum site_trees site_trees;
    const char *heap;  /* whose allocations go on the paths; NULL for that of malloc */
    const char *event; /* which of an imported profile's events to read; NULL for its first */
};

static inline bool read_splits_callers_by_line(const struct read_options *options)
{
    return options->lines && (!options->lines_are_added_back || options->split_callers_by_line);
}

struct reader;
struct format;

/* `formats` ends with NULL. The first that recognizes an input reads it. */
struct reader *reader_create(const struct format *const *formats, const struct read_options *options);
void reader_destroy(struct reader *reader);

/* Adds one run to the profile, or all those of a saved trace, with its frames, threads and trees, and a
 * notice for whatever is missing from it: damage, truncated paths, lost calls, modules that cannot be used.
 * An input with no calls is no failure. After a failure the profile is only fit to be freed.
 *
 * Time in paths that were truncated is a `[truncated]` leaf with no count. Their counts are in a thread
 * with a thread count of 0, as children of a `[truncated]` node, with no time. */
bool reader_read(struct reader *reader, const char *path, struct profile *profile, struct error *error);

/* The same for what happened after `snapshot`, which is an earlier copy of the same run's trace, or NULL
 * for the whole run. Calls that were open then have their later time and no count. */
bool reader_read_since(struct reader *reader, const char *path, const char *snapshot, struct profile *profile,
                       struct error *error);

/* From now on, an input's executable counts as the first input's, whatever it is called. To join two builds,
 * read the counted one, call this, and read the other with the same reader: only so can it recognize the
 * functions that a build without hooks has merely inlined. */
void reader_pair_executables(struct reader *reader);

/* Whether the regular file at `path` starts like a trace. */
bool file_is_trace(const char *path);

#endif
