/* A profile is everything that was read: the one model that every reader fills in and every output is made
 * from. It has a list of runs (run.h), each run has threads, and each thread has a call tree (tree.h). A node
 * of a tree is one call path. It names a frame (frame.h), and holds what was measured there (measures.h).
 *
 * The threads' trees are then gathered, which is to say merged into one tree, and that becomes a view
 * (view/view.h) for the writers. The profile owns all that it points to. */
#ifndef IFLAME_POST_MODEL_PROFILE_H
#define IFLAME_POST_MODEL_PROFILE_H

#include "post/model/paths/frame.h"
#include "post/model/run.h"

/* A notice is a line for the user about the report, which is printed beside it. */
enum notice_kind {
    NOTICE_WARNING, /* something is missing from the numbers, or doubtful */
    NOTICE_HINT,    /* how to get a better report */
};

extern const char *const notice_kind_names[]; /* "warning", "hint" */

struct notice {
    enum notice_kind kind;
    const char *text;
    const char *format; /* its printf format, by whose address similar notices are known */
};

/* With --times-from, other runs give the times for the paths that the profile's own runs counted. */
struct times_source {
    struct run *runs; /* NULL if there is no such source */
    size_t run_count;
    double scale; /* what their times were multiplied by, to stand for as many runs as were counted */
    bool preemption_by_samples; /* samples divided preempted time as well as running time */

    /* What became of the time that they had on paths, or of their amount if they have a unit. */
    uint64_t matched_ns;
    uint64_t guessed_ns; /* of incomplete stacks, put on the likeliest path */
    uint64_t unmatched_ns;
};

uint64_t times_on_paths_ns(const struct times_source *source);

struct profile {
    struct frames frames; /* shared by all runs */
    struct arena arena;   /* for runs and what they point to */

    struct run *runs; /* in the order they were added */
    struct run *last_run;
    size_t run_count;
    struct times_source times;
    size_t unreadable_count;     /* of the traces in folders */
    struct stability *stability; /* owned; NULL unless --info has several runs */
    struct spread *spread;       /* owned; NULL unless processes were compared */
    bool compares_teams;         /* as its runs are gathered */
    struct team *teams;          /* the result */

    struct notice *notices;
    uint32_t notice_count;
    size_t notice_capacity;
    struct map notices_by_hash;
};

void profile_init(struct profile *profile);
void profile_deinit(struct profile *profile);

/* These return objects for the caller to fill in, which stay in place as long as the profile does.
 * They copy their texts. A new thread has a thread count of 1 and a tree with only its root. */
struct run *profile_add_run(struct profile *profile, const char *input);
struct thread *profile_add_thread(struct profile *profile, struct run *run, const char *name, uint32_t tid);

/* Takes the runs from `first` to `last` out of the list, and frees their trees. */
void profile_drop_runs(struct profile *profile, struct run *first, struct run *last);

/* Makes the runs after `last_counted`, of which there are some, the source of times. */
void profile_take_times_after(struct profile *profile, struct run *last_counted);

/* The runs that the times come from. */
static inline const struct run *profile_timed_runs(const struct profile *profile)
{
    return profile->times.runs ? profile->times.runs : profile->runs;
}

static inline const char *profile_title(const struct profile *profile)
{
    return profile->runs ? run_title(profile->runs) : "profile";
}

/* Adds a one-line notice, unless the same text is there already. The command prints each. */
PRINTF_FORMAT(3, 4)
void profile_notice(struct profile *profile, enum notice_kind kind, const char *format, ...);

#endif
