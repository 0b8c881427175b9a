/* Hands out the trace's records within the budget. Needs the process lock. Records never move. */
#ifndef IFLAME_RECORDS_H
#define IFLAME_RECORDS_H

#include "runtime/store/spans.h"

/* Paths give way first when room runs out, so that counts per function stay exact. Timelines and the
 * history have a share of their own, and being refused more of it is no failure. */
enum record_need { NEEDED_FOR_PATHS, NEEDED_FOR_COUNTS, WANTED_FOR_TIMELINE, WANTED_FOR_HISTORY };

/* How much of the room for paths and samples is in use, and what gives way from each level on. It only grows,
 * and may be read without the lock. */
enum fullness {
    FULLNESS_FOLDING = 8,           /* deep recursion; see record/rations.h */
    FULLNESS_RATIONING = 18,        /* paths beyond a ration, which halves with each level */
    FULLNESS_FIRST_PATHS_ONLY = 26, /* all paths but a function's first in each tree */
    FULLNESS_MAIN_SITES_ONLY = 27,  /* the sites of most paths; see sample/filing.h */
    FULLNESS_NEW_FUNCTIONS_ONLY =
        30, /* all paths but a function's first in the process, and a thread's first */
    FULLNESS_FULL = 32,
};
extern HIDDEN uint32_t iflame_records_fullness;
/* The flag for the budget that has filled that far: the process's own, or that of the run's children. */
enum trace_flag iflame_records_cause_of_fullness(void);

/* The most that a thread should take ahead of its needs, so that the levels come one by one. No lock. */
uint64_t iflame_records_step(void);

/* See iflame_store_open. */
bool iflame_records_open(struct trace_header *model);

/* Whether a record has been refused for want of disk, descriptors or memory. It may be read without the lock.
 * iflame_records_recover clears it, and returns true, if the trace can grow again. */
extern HIDDEN bool iflame_records_met_shortage;
bool iflame_records_recover(void);

/* A zeroed record with its type and size set, or NULL with the cause noted in the header.
 * Readers see it after iflame_records_publish, which must come before the next reservation. */
void *iflame_records_reserve(enum trace_record_type type, size_t size, enum record_need need, trace_ref *ref);
void iflame_records_publish(void);

/* Has the byte at `offset` of the next record start a cache line. Returns false if the budget has no room for
 * paths of that `size`. */
bool iflame_records_pad(size_t offset, size_t size);

/* Sets one of the header's flags. No lock. */
static inline void iflame_records_set_flag(enum trace_flag flag)
{
    if (!(iflame_header->flags & flag))
        __atomic_fetch_or(&iflame_header->flags, (uint32_t)flag, __ATOMIC_RELAXED);
}

/* The size of the records, without those of timelines and the history. */
uint64_t iflame_records_budget_used(void);

/* Whether a record that counts can do without leaves the file all that paths must leave. */
bool iflame_records_can_spare(size_t size);

/* The need for a record without which some function would have no time. Once room is short, it is as for
 * counts. */
enum record_need iflame_records_need_for_time(size_t size);

/* What is left of the timelines' share. */
uint64_t iflame_records_timeline_room(void);

/* The size up to which a timeline's ring may grow now. It leaves room for the rings that come later. */
uint64_t iflame_records_largest_ring(void);

/* Private memory that is spent on paths, and so counts against the budget. */
void *iflame_records_allocate_for_paths(size_t size);
/* The same for a fixed share of the budget, which leaves the paths less room but makes it no fuller. */
void *iflame_records_allocate_share(size_t size);

void iflame_records_note_out_of_memory(void);
void iflame_records_add_property(trace_ref module, const char *key, const char *value);
/* Returns 0 if there is no room, for which it gives way as paths do. */
trace_ref iflame_records_add_code(trace_ref module, uint64_t address, uint64_t size, const char *name);

/* Notes the process's files as they are now. */
void iflame_records_add_places(void);

/* For a forked child: keeps its writes out of its parent's records, and has no more made. Without `copy`,
 * which costs more, it may still see the parent's later writes. Returns whether this call made them all
 * private. */
bool iflame_records_make_private(bool copy);

#endif
