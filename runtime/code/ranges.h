/* Named address ranges that do not overlap, in a treap. Needs the process lock. */
#ifndef IFLAME_RUNTIME_CODE_RANGES_H
#define IFLAME_RUNTIME_CODE_RANGES_H

#include "runtime/system/memory.h"
#include "runtime/trace_format.h"

#include <stdbool.h>

enum { LONGEST_RANGE_NAME = 2000, RANGE_SIZES = LONGEST_RANGE_NAME / CACHE_LINE + 3 };

struct named_range {
    struct named_range *below, *above;
    uint64_t start, end;
    trace_ref ref;  /* the caller's; 0 at first */
    uint32_t epoch; /* the caller's */
    char name[];
};

/* Starts zeroed. Its memory counts against the budget, of which it takes at most an eighth. */
struct ranges {
    struct named_range *root;
    struct named_range *unused[RANGE_SIZES]; /* by size in cache lines, linked by `above` */
    uint64_t memory;
};

/* The lowest range that has a part between `start` and `end`, or NULL. */
struct named_range *iflame_ranges_find(const struct ranges *ranges, uint64_t start, uint64_t end);

/* What other ranges have outside of this one stays. */
void iflame_ranges_erase(struct ranges *ranges, uint64_t start, uint64_t end);

/* Erases, and then adds a range with a copy of the name, cut to fit. Returns false if there is no room. */
bool iflame_ranges_set(struct ranges *ranges, uint64_t start, uint64_t end, const char *name);

#endif
