/* Nothing here recurses, as it may run on a small signal stack. */
#include "runtime/code/ranges.h"

#include "runtime/support/text.h"
#include "runtime/trace/records.h"

enum { BUDGET_DIVISOR = 8 };

static uint64_t priority_of(const struct named_range *range)
{
    uint64_t mixed = (uintptr_t)range * HASH_FACTOR;
    return (mixed ^ mixed >> 32) * HASH_FACTOR;
}

static size_t lines_for(size_t name_length)
{
    return iflame_round_up(sizeof(struct named_range) + name_length + 1, CACHE_LINE) / CACHE_LINE;
}

static struct named_range *take_room(struct ranges *ranges, size_t lines)
{
    struct named_range *range = ranges->unused[lines];
    if (range) {
        ranges->unused[lines] = range->above;
        return range;
    }
    if (ranges->memory + lines * CACHE_LINE > iflame_header->budget / BUDGET_DIVISOR)
        return NULL;
    range = iflame_records_allocate_for_paths(lines * CACHE_LINE);
    ranges->memory += range ? lines * CACHE_LINE : 0;
    return range;
}

static void link_in(struct ranges *ranges, struct named_range *range)
{
    struct named_range **link = &ranges->root;
    while (*link && priority_of(*link) > priority_of(range))
        link = range->start < (*link)->start ? &(*link)->below : &(*link)->above;
    struct named_range **below = &range->below, **above = &range->above;
    for (struct named_range *rest = *link; rest;) {
        if (rest->start < range->start) {
            *below = rest;
            below = &rest->above;
            rest = rest->above;
        } else {
            *above = rest;
            above = &rest->below;
            rest = rest->below;
        }
    }
    *below = *above = NULL;
    *link = range;
}

static bool add(struct ranges *ranges, uint64_t start, uint64_t end, const char *name)
{
    size_t length = 0;
    while (length < LONGEST_RANGE_NAME && name[length])
        length++;
    struct named_range *range = take_room(ranges, lines_for(length));
    if (!range)
        return false;
    *range = (struct named_range){.start = start, .end = end};
    iflame_copy(range->name, name, length);
    range->name[length] = '\0';
    link_in(ranges, range);
    return true;
}

static void discard(struct ranges *ranges, struct named_range *range)
{
    struct named_range **link = &ranges->root;
    while (*link && *link != range)
        link = range->start < (*link)->start ? &(*link)->below : &(*link)->above;
    struct named_range *below = range->below, *above = range->above;
    while (below && above) {
        if (priority_of(below) > priority_of(above)) {
            *link = below;
            link = &below->above;
            below = below->above;
        } else {
            *link = above;
            link = &above->below;
            above = above->below;
        }
    }
    *link = below ? below : above;

    struct named_range **unused = &ranges->unused[lines_for(iflame_length(range->name))];
    range->above = *unused;
    *unused = range;
}

struct named_range *iflame_ranges_find(const struct ranges *ranges, uint64_t start, uint64_t end)
{
    struct named_range *lowest = NULL;
    for (struct named_range *range = ranges->root; range;) {
        if (range->end > start)
            lowest = range;
        range = range->end > start ? range->below : range->above;
    }
    return lowest && lowest->start < end && start < end ? lowest : NULL;
}

void iflame_ranges_erase(struct ranges *ranges, uint64_t start, uint64_t end)
{
    for (struct named_range *range; (range = iflame_ranges_find(ranges, start, end));) {
        uint64_t old_end = range->end;
        if (range->start < start) {
            range->end = start;
            if (old_end > end)
                add(ranges, end, old_end, range->name);
        } else if (old_end > end) {
            range->start = end;
        } else {
            discard(ranges, range);
        }
    }
}

bool iflame_ranges_set(struct ranges *ranges, uint64_t start, uint64_t end, const char *name)
{
    iflame_ranges_erase(ranges, start, end);
    return start >= end || add(ranges, start, end, name);
}
