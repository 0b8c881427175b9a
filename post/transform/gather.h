/* Merges the chosen threads of each run into the one tree that a report is made from.
 *
 * A thread has one *part*, with a tree of its own, for each set of labels that it ran under. A *heading* is a
 * frame above the paths that is no function: it names a process, a thread or a label, to keep that apart. */
#ifndef IFLAME_POST_TRANSFORM_GATHER_H
#define IFLAME_POST_TRANSFORM_GATHER_H

#include "post/model/profile.h"

/* It borrows its arrays and texts. Zeroed, it merges all threads. */
struct thread_choice {
    const char **globs; /* for a thread's name, its id, or "main"; with none, every thread is chosen */
    size_t glob_count;
    bool keep_processes_apart; /* give each process a heading */
    bool keep_apart;           /* give each thread a heading */
    bool keep_each;            /* instead, give each part a heading whose id is its thread_identity() */
    bool under_creators;       /* put each thread's paths below the path that created it */

    /* A thread's part is chosen if it has one of these values for each of their keys. An empty value
     * also matches a part without the key. */
    struct label *labels;
    size_t label_count;
    const char **heading_keys; /* give each value of these labels a heading */
    size_t heading_key_count;

    bool counts_library_calls; /* as calls like any other */
};

/* Frees the run's own trees, so that many runs need only the memory of their merged tree. */
void gather_run(struct tree *into, struct profile *profile, struct run *run,
                const struct thread_choice *choice);

/* The two halves of that. The first fills in each thread's `sums` and `selected`. A thread with a
 * counterpart is selected as that one is, and gets the same headings. */
void gather_sums(struct run *run, const struct thread_choice *choice);
void gather_trees(struct tree *into, struct profile *profile, struct run *run,
                  const struct thread_choice *choice);

/* The node of `tree` that the thread's paths go under. */
uint32_t gather_heading(struct tree *tree, struct profile *profile, const struct thread *thread,
                        const struct thread_choice *choice);

bool glob_matches_any_thread(const char *glob, const struct profile *profile);

#endif
