#include "post/identity/regions.h"

#include "post/model/paths/openmp.h"
#include "post/support/hash.h"
#include "post/support/memory.h"
#include "post/support/text.h"

#include <stdlib.h>

/* Links are indexes, and lists end in MAP_ABSENT. */
struct edition {
    uint32_t next; /* of the same function */
    uint32_t first_region, count;
};

struct paired_region {
    uint64_t id; /* the one that it has been given, or 0 so far */
    uint32_t line;
    uint32_t edition, next;
    uint32_t next_in_file;
    /* Where the nearest functions above and below it start, and which the lower one is; or 0. */
    uint32_t start, end;
    uint64_t next_function;
};

static uint64_t function_key(const struct frame *frame)
{
    uint64_t place = hash_text(base_name(frame->file), hash_text(frame->module, 0));
    return hash_text(frame->full_name ? frame->full_name : frame->name, place);
}

static uint32_t find_edition(struct region_pairing *pairing, uint64_t function, uint64_t build)
{
    uint32_t next = (uint32_t)pairing->edition_count;
    uint32_t own = map_intern(&pairing->own_editions, hash_number(build, function), next);
    if (own != next)
        return own;
    APPEND_TO(pairing->editions, pairing->edition_count, pairing->edition_capacity,
              (struct edition){MAP_ABSENT, MAP_ABSENT, 0});
    uint32_t first = map_intern(&pairing->first_editions, function, own);
    if (first != own) {
        pairing->editions[own].next = pairing->editions[first].next;
        pairing->editions[first].next = own;
    }
    return own;
}

static bool can_pair(const struct frame *frame, uint64_t build)
{
    return build && frame->file && frame->line && frame_is_region(frame);
}

static uint64_t region_key(const struct frame *frame, uint64_t build)
{
    return hash_number(build, frame->id);
}

static uint64_t file_key(const struct frame *frame, uint64_t build)
{
    return hash_text(frame->file, build);
}

void region_pairing_note(struct region_pairing *pairing, const struct frame *frame, uint64_t build)
{
    uint32_t own = (uint32_t)pairing->region_count;
    if (!can_pair(frame, build) || map_intern(&pairing->own_ids, region_key(frame, build), own) != own)
        return;
    uint32_t index = find_edition(pairing, function_key(frame), build);
    struct edition *edition = &pairing->editions[index];
    APPEND_TO(
        pairing->regions, pairing->region_count, pairing->region_capacity,
        (struct paired_region){0, frame->line, index, edition->first_region, .next_in_file = MAP_ABSENT});
    edition->first_region = own;
    edition->count++;
    uint32_t first = map_intern(&pairing->first_in_file, file_key(frame, build), own);
    if (first != own) {
        pairing->regions[own].next_in_file = pairing->regions[first].next_in_file;
        pairing->regions[first].next_in_file = own;
    }
}

void region_pairing_note_function(struct region_pairing *pairing, const struct frame *frame, uint64_t build)
{
    if (!pairing->region_count || !frame->file)
        return;
    for (uint32_t at = map_find(&pairing->first_in_file, file_key(frame, build)); at != MAP_ABSENT;
         at = pairing->regions[at].next_in_file) {
        struct paired_region *region = &pairing->regions[at];
        if (frame->line <= region->line && frame->line > region->start)
            region->start = frame->line;
        if (frame->line > region->line && (!region->end || frame->line < region->end)) {
            region->end = frame->line;
            region->next_function = frame->id;
        }
    }
}

/* Whether they are at different places of a function that has kept its length. */
static bool are_apart(const struct paired_region *a, const struct paired_region *b)
{
    return a->end && a->next_function == b->next_function && a->end - a->start == b->end - b->start &&
           a->line - a->start != b->line - b->start;
}

static uint32_t regions_above(const struct region_pairing *pairing, const struct paired_region *region)
{
    uint32_t count = 0;
    for (uint32_t at = pairing->editions[region->edition].first_region; at != MAP_ABSENT;
         at = pairing->regions[at].next)
        count += pairing->regions[at].line < region->line;
    return count;
}

/* The id of the region in the same place among another edition's, or 0. */
static uint64_t id_by_order(const struct region_pairing *pairing, const struct paired_region *region,
                            uint32_t other)
{
    /* More than any function has. It bounds the time that a damaged input can take. */
    enum { REGIONS_MAX = 500 };
    const struct edition *edition = &pairing->editions[other];
    if (other == region->edition || edition->count != pairing->editions[region->edition].count ||
        edition->count > REGIONS_MAX)
        return 0;
    uint32_t place = regions_above(pairing, region);
    for (uint32_t at = edition->first_region; at != MAP_ABSENT; at = pairing->regions[at].next)
        if (regions_above(pairing, &pairing->regions[at]) == place)
            return are_apart(region, &pairing->regions[at]) ? 0 : pairing->regions[at].id;
    return 0;
}

uint64_t region_pairing_id(struct region_pairing *pairing, const struct frame *frame, uint64_t build)
{
    uint32_t index =
        can_pair(frame, build) ? map_find(&pairing->own_ids, region_key(frame, build)) : MAP_ABSENT;
    if (index == MAP_ABSENT)
        return frame->id;
    struct paired_region *region = &pairing->regions[index];
    if (region->id)
        return region->id;
    uint64_t id = 0;
    for (uint32_t at = map_find(&pairing->first_editions, function_key(frame)); at != MAP_ABSENT && !id;
         at = pairing->editions[at].next)
        id = id_by_order(pairing, region, at);
    /* Two regions of one build never become one. */
    for (id = id ? id : frame->id; !map_add(&pairing->given_ids, hash_number(build, id));)
        id = hash_number(frame->id, id);
    return region->id = id;
}

void region_pairing_deinit(struct region_pairing *pairing)
{
    free(pairing->editions);
    free(pairing->regions);
    map_deinit(&pairing->first_editions);
    map_deinit(&pairing->own_editions);
    map_deinit(&pairing->first_in_file);
    map_deinit(&pairing->own_ids);
    map_deinit(&pairing->given_ids);
}
