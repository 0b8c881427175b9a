/* Merges the chosen threads of each run into the one tree that a report is made from. */
#ifndef IFLAME_POST_TRANSFORM_GATHER_H
#define IFLAME_POST_TRANSFORM_GATHER_H

#include "post/model/profile.h"

struct thread_choice {
    const char **globs; /* for a thread's name, its id, or "main"; with none, every thread is chosen */
    size_t glob_count;
    bool keep_processes_apart; /* head each process's paths with a frame of its own */
    bool keep_apart;           /* head each thread's paths with a frame of its own */
    bool keep_each; /* instead, head those of each part of a thread with a frame of its thread_identity */

    /* A thread's part is chosen if it has one of these values for each of their keys. An empty value
     * also matches a part without the key. */
    struct label *labels;
    size_t label_count;
    const char **heading_keys; /* head paths with a frame for their value of each of these */
    size_t heading_key_count;

    /* Unless it is NULL, gather_run shows it each run, with its selection made and its trees still there. */
    void (*observe)(const struct run *run, void *observer);
    void *observer;
};

/* Frees the run's own trees, so that many runs need only the memory of their merged tree. */
void gather_run(struct tree *into, struct profile *profile, struct run *run,
                const struct thread_choice *choice);

/* The two halves of that. The first fills in each thread's `sums` and `selected`. A thread with a
 * counterpart is selected and headed as that one is. */
void gather_sums(struct run *run, const struct thread_choice *choice);
void gather_trees(struct tree *into, struct profile *profile, struct run *run,
                  const struct thread_choice *choice);

/* The node of `tree` that the thread's paths go under. */
uint32_t gather_heading(struct tree *tree, struct profile *profile, const struct thread *thread,
                        const struct thread_choice *choice);

bool glob_matches_any_thread(const char *glob, const struct profile *profile);

#endif
