/* A thread's call tree, with all else that it has in the trace. Only that thread changes it. */
#ifndef IFLAME_STATE_TREE_H
#define IFLAME_STATE_TREE_H

#include "runtime/state/block.h"
#include "runtime/state/breakdowns.h"
#include "runtime/state/children.h"
#include "runtime/state/timeline.h"

/* Starts zeroed. */
struct site_table {
    struct site_slot *slots; /* open addressing, at most half full */
    uint32_t capacity, count;
    /* What is left of the latest record. */
    struct trace_site *next;
    trace_ref next_ref;
    uint32_t room;
    uint16_t tries_to_skip[2]; /* for other sites and for vital ones, since the file last could not grow */
    /* The parents of the latest samples at new instructions, and how many such there were; see
     * sites/sites.c. */
    trace_ref recent_parents[4];
    uint32_t rare_samples;
    struct trace_spell *last_spells[3]; /* of its chains; see timeline/history.h */
};

/* See record/rations.h. */
struct ration {
    uintptr_t key; /* 0 in a free slot */
    uint64_t spent;
};

struct node_block;
struct rations;

struct tree {
    struct node root; /* private: the parent of the paths' first nodes */
    struct details root_details;
    struct trace_thread *record; /* private as well if there was no room for it */
    struct trace_thread spare_record;
    trace_ref ref;
    uint32_t generation; /* of the trace that it is in; a fork starts a new one */
    uint32_t node_count;
    uint32_t refusals;   /* calls without a node since one last could not be made */
    uint32_t recoveries; /* that it has heard of; see process/recovery.h */
    bool may_adopt_truncated;
    struct node_block *blocks;
    struct rations *rations;
    struct ration root_ration;
    struct blocks counting;
    struct table_arena arena;
    struct site_table sites;
    uintptr_t first_function;
    struct tree *next, *next_idle;
    struct ring ring;
    struct sightings sightings;
    struct breakdowns breakdowns;
};

/* Goes up in a forked child, which has a trace of its own. */
extern HIDDEN uint32_t iflame_trace_generation;

static inline bool iflame_tree_is_current(const struct tree *tree)
{
    return tree && tree->generation == iflame_trace_generation;
}

#endif
