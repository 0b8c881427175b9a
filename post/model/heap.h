/* A heap is malloc's, or one that the program declared. This is what a process did with it as a whole; what
 * each path allocated is in that path's measures.
 *
 * Texts and arrays belong to the profile's arena. A text that is unknown is NULL. */
#ifndef IFLAME_POST_MODEL_HEAP_H
#define IFLAME_POST_MODEL_HEAP_H

#include "post/support/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct run;

/* For a greatest value that was reached before the snapshot of --since, and for the time of the peak. */
#define HEAP_UNKNOWN UINT64_MAX

enum { HEAP_SIZE_CLASSES = 48 };

/* Under --since, the first two are of the later part alone. Each greatest value has its own moment. */
struct heap_counts {
    uint64_t allocations, bytes;
    uint64_t live_blocks, live_bytes; /* at the end */
    uint64_t greatest_blocks, greatest_bytes;
};

enum heap_observation {
    HEAP_OBSERVED,
    HEAP_PARTLY_OBSERVED, /* some allocations or frees are missing */
    HEAP_UNOBSERVED,      /* its counts are unknown, and not zero */
};

extern const char *const heap_observation_names[]; /* "full", "partial", "none" */

struct heap_losses {
    uint64_t untracked_blocks, untracked_bytes; /* allocated, but in no live count or peak */
    uint64_t paused_allocations;                /* in no other count */
    uint64_t unknown_frees;                     /* of blocks that were not seen to be allocated */
    uint64_t missed_frees;                      /* blocks that count as freed when their address was reused */
};

/* A step of time, from the run's start, in which live bytes changed. Between steps they stay at `last`. */
struct heap_step {
    uint64_t start_ns, end_ns;
    uint64_t greatest, last;
};

struct heap {
    struct heap *next;
    const char *name; /* "malloc", or what the program called it */
    bool is_declared; /* by iflame_heap_*, so its blocks may lie within another heap's */
    bool is_on_paths; /* it is the one heap of its run that the heap metrics are of */
    bool is_late;     /* blocks from before the trace began are unknown, as after a fork */
    enum heap_observation observation;
    const char *allocator; /* the path of the module that holds it */
    const char *obstacle;  /* why it was not observed in full, as a phrase */
    const char *remedy;    /* a sentence */

    struct heap_counts counts;
    struct heap_counts classes[HEAP_SIZE_CLASSES];
    struct heap_losses losses;
    uint64_t peak_ns;     /* when the greatest bytes were first reached, from the run's start */
    uint64_t recorded_ns; /* the run's duration, minus its pauses; 0 if unknown */
    uint32_t run_count;   /* 1, unless it comes from heaps_merge */

    bool knows_growth;           /* a snapshot has just been subtracted; a saved trace forgets this */
    uint64_t earlier_live_bytes; /* at that snapshot */

    struct heap_step *steps; /* in order, and apart */
    size_t step_count;
    bool steps_are_cut; /* there was no room for later ones */
};

/* The least and the greatest size in a class, in bytes. The last class has no greatest: HEAP_UNKNOWN. */
uint64_t heap_class_least(uint32_t index);
uint64_t heap_class_most(uint32_t index);

/* The run's heap that the heap metrics are of, or NULL. */
const struct heap *heap_on_paths(const struct run *run);

bool heaps_are_namesakes(const struct heap *one, const struct heap *other);

/* Lists one heap for each name in these runs, without steps. Counts add up. Processes do not peak together,
 * so a greatest value is that of the greatest run. It is partly observed if only some runs observed it. */
struct heap *heaps_merge(struct arena *arena, const struct run *runs);

#endif
