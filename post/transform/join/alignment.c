#include "post/transform/join/alignment.h"

#include "post/transform/join/lambdas.h"
#include "post/transform/join/library_calls.h"

#include <stdlib.h>

enum {
    READINGS_MAX = 6,
    LAMBDAS_MAX = 32,
    FOLD_REACH = 1024, /* how far above a call its fold is looked for */
    /* A reading pays for each level that it fills in, and this for taking a frame as a part of its
     * caller, as when the compiler splits a function. */
    SPLIT_COST = 1,
};

struct reading {
    uint32_t node;
    uint32_t cost;
};

/* The counted nodes that a sampled path may have reached, best first. */
struct readings {
    struct reading items[READINGS_MAX];
    uint8_t count;
    bool adrift; /* the outer frames are unknown, so the path may be anywhere under `heading` */
    uint32_t heading;
};

struct matcher {
    struct path_index index;
    const struct frames *frames;
    struct lambdas lambdas;
    struct readings *starts; /* remembered results of start_anywhere */
    size_t start_capacity;
    struct map starts_by_key;
};

static bool is_better(const struct path_index *index, struct reading a, struct reading b)
{
    return a.cost != b.cost ? a.cost < b.cost : path_is_busier(index, a.node, b.node);
}

static void offer(const struct path_index *index, struct readings *readings, struct reading reading)
{
    uint32_t at = 0;
    while (at < readings->count && readings->items[at].node != reading.node)
        at++;
    if (at == READINGS_MAX)
        at--;
    if (at == readings->count)
        readings->count++;
    else if (!is_better(index, reading, readings->items[at]))
        return;
    for (; at > 0 && is_better(index, reading, readings->items[at - 1]); at--)
        readings->items[at] = readings->items[at - 1];
    readings->items[at] = reading;
}

static void offer_below(const struct path_index *index, struct readings *readings, struct reading from,
                        uint32_t node)
{
    if (node != ROOT_NODE)
        offer(
            index, readings,
            (struct reading){node, from.cost + index->facts[node].depth - index->facts[from.node].depth - 1});
}

/* Returns the node at or above `node` that calls of this frame were folded onto, or the root. */
static uint32_t find_fold(const struct path_index *index, uint32_t node, uint32_t frame)
{
    const struct node *nodes = index->tree->nodes;
    for (uint32_t steps = 0; index->is_folded[frame] && node != ROOT_NODE && steps < FOLD_REACH; steps++) {
        if (nodes[node].frame == frame)
            return nodes[node].measures.values[METRIC_FOLDED] ? node : ROOT_NODE;
        node = nodes[node].parent;
    }
    return ROOT_NODE;
}

/* Without hooks, a sample in a zone has its whole stack below the zone, the zone's own callers included. */
static bool leads_to_zone(const struct path_index *index, uint32_t node, uint32_t frame)
{
    const struct node *nodes = index->tree->nodes;
    if (index->frames->items[nodes[node].frame].kind != FRAME_ZONE)
        return false;
    for (uint32_t steps = 0; node != ROOT_NODE && steps < FOLD_REACH; steps++) {
        node = nodes[node].parent;
        if (nodes[node].frame == frame)
            return true;
    }
    return false;
}

static void step(const struct path_index *index, struct readings *next, struct reading from, uint32_t frame)
{
    const struct path_facts *facts = index->facts;
    uint32_t first = facts[from.node].first + 1;
    uint32_t end = facts[from.node].end;
    uint32_t nearest = path_index_find(index, frame, first, end);
    if (nearest != ROOT_NODE) {
        offer_below(index, next, from, nearest);
        offer_below(index, next, from, path_index_find(index, frame, first, facts[nearest].first));
        offer_below(index, next, from, path_index_find(index, frame, facts[nearest].end, end));
    }
    bool is_child = nearest != ROOT_NODE && index->tree->nodes[nearest].parent == from.node;
    uint32_t fold = is_child ? ROOT_NODE : find_fold(index, from.node, frame);
    if (fold != ROOT_NODE)
        offer(index, next, (struct reading){fold, from.cost});
    if (index->tree->nodes[from.node].frame == frame || leads_to_zone(index, from.node, frame))
        offer(index, next, (struct reading){from.node, from.cost + SPLIT_COST});
}

static struct readings advance(const struct path_index *index, const struct readings *readings,
                               uint32_t frame)
{
    struct readings next = {.adrift = readings->adrift, .heading = readings->heading};
    for (uint32_t i = 0; i < readings->count; i++)
        step(index, &next, readings->items[i], frame);
    return next;
}

/* Takes the lambda that fits best, and among equals the one that starts nearest above the sampled line. */
static struct readings advance_to_lambda(const struct matcher *matcher, const struct readings *readings,
                                         uint32_t frame)
{
    const uint32_t *lambdas = NULL;
    uint32_t count = lambdas_find(&matcher->lambdas, matcher->frames, frame, LAMBDAS_MAX, &lambdas);
    struct readings best = {0};
    uint32_t best_line = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct readings next = advance(&matcher->index, readings, lambdas[i]);
        uint32_t line = matcher->frames->items[lambdas[i]].line;
        if (!next.count)
            continue;
        if (!best.count || next.items[0].cost < best.items[0].cost) {
            best = next;
            best_line = line;
        } else if (line == best_line) {
            offer(&matcher->index, &best, next.items[0]);
        }
    }
    return best;
}

/* The busiest nodes of a frame, anywhere under a heading. */
static struct readings start_anywhere(struct matcher *matcher, uint32_t heading, uint32_t frame)
{
    uint32_t count = (uint32_t)matcher->starts_by_key.count;
    uint32_t slot = map_intern(&matcher->starts_by_key, pair_key(heading, frame), count);
    if (slot < count)
        return matcher->starts[slot];

    const struct path_index *index = &matcher->index;
    const struct path_facts *within = &index->facts[heading];
    struct readings readings = {.adrift = true, .heading = heading};
    for (uint32_t i = index->frame_starts[frame]; i < index->frame_starts[frame + 1]; i++) {
        uint32_t number = index->facts[index->nodes[i]].first;
        if (number > within->first && number < within->end)
            offer(index, &readings, (struct reading){index->nodes[i], 0});
    }
    matcher->starts = grow(matcher->starts, &matcher->start_capacity, count + 1, sizeof(readings));
    return matcher->starts[slot] = readings;
}

/* Turns the readings of a node's parent into its own. Those of a node that is not found stay as they are. */
static struct match match_frame(struct matcher *matcher, struct readings *readings, uint32_t frame)
{
    const struct path_index *index = &matcher->index;
    enum frame_kind kind = matcher->frames->items[frame].kind;
    if (frame_kind_is_heading(kind)) {
        uint32_t heading = tree_find_child(index->tree, readings->heading, frame);
        *readings =
            (struct readings){.items[0].node = heading, .count = heading != ROOT_NODE, .heading = heading};
    }
    if (kind == FRAME_UNPLACED && readings->count && readings->items[0].node == readings->heading)
        *readings = (struct readings){.adrift = true, .heading = readings->heading};

    bool is_counted = index->is_counted[frame];
    struct readings next =
        is_counted ? advance(index, readings, frame) : advance_to_lambda(matcher, readings, frame);
    if (is_counted && !next.count && next.adrift)
        next = start_anywhere(matcher, next.heading, frame);
    if (!next.count)
        return (struct match){.kind = is_counted ? MATCH_NONE : MATCH_UNCOUNTED};
    *readings = next;
    return (struct match){next.adrift ? MATCH_GUESSED : MATCH_FOUND, next.items[0].node};
}

struct match *match_paths(const struct tree *counted, const struct tree *sampled, const struct frames *frames)
{
    struct matcher matcher = {.frames = frames};
    path_index_init(&matcher.index, counted, frames);
    lambdas_init(&matcher.lambdas, frames, matcher.index.is_counted);
    struct match *matches = allocate(sampled->count, sizeof(*matches));
    struct readings *readings = allocate(sampled->count, sizeof(*readings));
    readings[ROOT_NODE].count = 1;
    for (uint32_t i = 1; i < sampled->count; i++) {
        readings[i] = readings[sampled->nodes[i].parent];
        matches[i] = match_frame(&matcher, &readings[i], sampled->nodes[i].frame);
    }
    free(readings);
    find_library_callers(&matcher.index, sampled, matches);
    free(matcher.starts);
    map_deinit(&matcher.starts_by_key);
    lambdas_deinit(&matcher.lambdas);
    path_index_deinit(&matcher.index);
    return matches;
}
