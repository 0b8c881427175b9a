/* What a report is asked to be. iflame-report fills this in from its command line, and the server of
 * iflame-ctl by hand. The steps of a report only read it. */
#ifndef IFLAME_POST_COMMANDS_REPORT_OPTIONS_H
#define IFLAME_POST_COMMANDS_REPORT_OPTIONS_H

#include "post/commands/writers.h"
#include "post/diff/gates.h"
#include "post/read/read.h"
#include "post/transform/folders.h"
#include "post/transform/gather.h"
#include "post/transform/patterns.h"

struct paths {
    const char **items;
    size_t count;
};

/* --from and --to. Each text is as it was typed, or NULL. */
struct range {
    const char *from, *to;
    uint64_t from_ns, to_ns;
};

static inline bool range_is_given(const struct range *range)
{
    return range->from || range->to;
}

struct inputs {
    struct paths paths;      /* of files or folders; at least one */
    struct paths times_from; /* of the runs whose times are joined to the counts of those */
    const char *since;       /* a snapshot of the one input, or NULL */
    struct range range;
};

/* It owns its patterns, gates and arena. Texts and lists are in the arena, or must outlive it, like argv. */
struct options {
    struct inputs inputs; /* for a diff, those of both sides */
    const char *event;    /* of imported profiles, or NULL for their first */
    bool is_live;         /* the program is expected to be running, and may have made no call yet */

    struct view_settings view; /* its weight is NULL if none was asked for */
    struct thread_choice threads;
    struct patterns focus;
    struct patterns hide;
    struct folders folders;
    bool lines;
    bool collapse_recursion;
    uint32_t max_depth; /* UINT32_MAX for any */

    const char *output; /* NULL if none was named */
    const struct writer *writer;
    struct write_options write;
    unsigned given;         /* the set of format options that were asked for */
    bool unknown_extension; /* the output's extension was all there was to go by, and it chose nothing */
    bool names_sources;     /* with --source-path or --source-map */

    bool is_diff;
    struct inputs sides[SIDE_COUNT];
    enum normalisation normalisation;
    const char *per_call;
    struct gates gates;

    /* The writer's own, or those of its diff. */
    unsigned takes;
    enum writer_needs needs;
    enum site_trees site_trees;

    bool help;
    bool version;
    struct arena arena;
};

void options_init(struct options *options);
void options_deinit(struct options *options);

/* Works out what follows from the choice of the writer. Call it once, when all else is filled in. */
void options_finish(struct options *options);

/* Whether self time is split by source line only to be added back. The page shows it beside the source, and
 * as frames only with --lines. A saved trace leaves the choice to its reader. */
bool lines_are_added_back(const struct options *options);

#endif
