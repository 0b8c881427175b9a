#include "post/transform/join/alignment.h"

#include "post/transform/join/lambdas.h"
#include "post/transform/join/library_calls.h"

#include <stdlib.h>

enum {
    CANDIDATES_MAX = 6,
    LAMBDAS_MAX = 32,
    ANCESTORS_MAX = 1024, /* how far above a call a frame is looked for */
    /* A candidate pays for each level that it fills in, and this for taking a frame as a part of its
     * caller, as when the compiler splits a function. */
    SPLIT_COST = 1,
};

struct candidate {
    uint32_t node;
    uint32_t cost;
};

/* The counted nodes that a sampled path may have reached, best first. */
struct candidates {
    struct candidate items[CANDIDATES_MAX];
    uint8_t count;
    bool lacks_callers; /* the outer frames are unknown, so the path may be anywhere under `heading` */
    uint32_t heading;   /* the node of its thread or labels, or the root */
};

struct aligner {
    struct path_index index;
    struct lambdas lambdas;
    struct candidates *starts; /* remembered results of start_anywhere */
    size_t start_capacity;
    struct map starts_by_key;
};

static bool is_better(const struct path_index *index, struct candidate a, struct candidate b)
{
    return a.cost != b.cost ? a.cost < b.cost : path_is_busier(index, a.node, b.node);
}

static void offer(const struct path_index *index, struct candidates *candidates, struct candidate candidate)
{
    uint32_t at = 0;
    while (at < candidates->count && candidates->items[at].node != candidate.node)
        at++;
    if (at == CANDIDATES_MAX)
        at--;
    if (at == candidates->count)
        candidates->count++;
    else if (!is_better(index, candidate, candidates->items[at]))
        return;
    for (; at > 0 && is_better(index, candidate, candidates->items[at - 1]); at--)
        candidates->items[at] = candidates->items[at - 1];
    candidates->items[at] = candidate;
}

/* Offers `node` unless it is the root, at the cost of the levels between it and `from`. */
static void offer_below(const struct path_index *index, struct candidates *candidates, struct candidate from,
                        uint32_t node)
{
    uint32_t skipped = index->facts[node].depth - index->facts[from.node].depth - 1;
    if (node != ROOT_NODE)
        offer(index, candidates, (struct candidate){node, from.cost + skipped});
}

/* Returns the nearest node of this frame at or above `node`, or the root. */
static uint32_t find_above(const struct tree *tree, uint32_t node, uint32_t frame)
{
    for (uint32_t steps = 0; node != ROOT_NODE && steps < ANCESTORS_MAX; steps++) {
        if (tree->nodes[node].frame == frame)
            return node;
        node = tree->nodes[node].parent;
    }
    return ROOT_NODE;
}

static void step(const struct path_index *index, struct candidates *next, struct candidate from,
                 uint32_t frame)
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
    /* Deep recursive calls were counted on the path of an outer call. */
    const struct node *nodes = index->tree->nodes, *own = &nodes[from.node];
    bool is_child = nearest != ROOT_NODE && nodes[nearest].parent == from.node;
    uint32_t fold =
        !is_child && index->is_folded[frame] ? find_above(index->tree, from.node, frame) : ROOT_NODE;
    if (fold != ROOT_NODE && nodes[fold].measures.values[METRIC_FOLDED])
        offer(index, next, (struct candidate){fold, from.cost});
    /* Without hooks, a sample in a zone has its whole stack below the zone, the zone's own
     * callers included. */
    if (own->frame == frame || (index->frames->items[own->frame].kind == FRAME_ZONE &&
                                find_above(index->tree, own->parent, frame) != ROOT_NODE))
        offer(index, next, (struct candidate){from.node, from.cost + SPLIT_COST});
}

static struct candidates advance(const struct path_index *index, const struct candidates *candidates,
                                 uint32_t frame)
{
    struct candidates next = {.lacks_callers = candidates->lacks_callers, .heading = candidates->heading};
    for (uint32_t i = 0; i < candidates->count; i++)
        step(index, &next, candidates->items[i], frame);
    return next;
}

/* Takes the lambda that fits best, and among equals the one that starts nearest above the sampled line. */
static struct candidates advance_to_lambda(const struct aligner *aligner, const struct candidates *candidates,
                                           uint32_t frame)
{
    const uint32_t *lambdas = NULL;
    uint32_t count = lambdas_find(&aligner->lambdas, aligner->index.frames, frame, LAMBDAS_MAX, &lambdas);
    struct candidates best = {0};
    uint32_t best_line = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct candidates next = advance(&aligner->index, candidates, lambdas[i]);
        uint32_t line = aligner->index.frames->items[lambdas[i]].line;
        if (!next.count)
            continue;
        if (!best.count || next.items[0].cost < best.items[0].cost) {
            best = next;
            best_line = line;
        } else if (line == best_line) {
            offer(&aligner->index, &best, next.items[0]);
        }
    }
    return best;
}

/* The busiest nodes of a frame, anywhere under a heading. */
static struct candidates start_anywhere(struct aligner *aligner, uint32_t heading, uint32_t frame)
{
    uint32_t count = (uint32_t)aligner->starts_by_key.count;
    uint32_t slot = map_intern(&aligner->starts_by_key, pair_key(heading, frame), count);
    if (slot < count)
        return aligner->starts[slot];

    const struct path_index *index = &aligner->index;
    const struct path_facts *within = &index->facts[heading];
    struct candidates candidates = {.lacks_callers = true, .heading = heading};
    for (uint32_t i = index->frame_starts[frame]; i < index->frame_starts[frame + 1]; i++) {
        uint32_t number = index->facts[index->nodes[i]].first;
        if (number > within->first && number < within->end)
            offer(index, &candidates, (struct candidate){index->nodes[i], 0});
    }
    aligner->starts = grow(aligner->starts, &aligner->start_capacity, count + 1, sizeof(candidates));
    return aligner->starts[slot] = candidates;
}

/* Turns the candidates of a node's parent into its own. Those of a node that is not found stay as
 * they are. */
static struct match match_frame(struct aligner *aligner, struct candidates *candidates, uint32_t frame)
{
    const struct path_index *index = &aligner->index;
    enum frame_kind kind = aligner->index.frames->items[frame].kind;
    if (frame_kind_is_heading(kind)) {
        uint32_t heading = tree_find_child(index->tree, candidates->heading, frame);
        *candidates =
            (struct candidates){.items[0].node = heading, .count = heading != ROOT_NODE, .heading = heading};
    }
    if (kind == FRAME_UNPLACED && candidates->count && candidates->items[0].node == candidates->heading)
        *candidates = (struct candidates){.lacks_callers = true, .heading = candidates->heading};

    bool is_counted = index->is_counted[frame];
    struct candidates next =
        is_counted ? advance(index, candidates, frame) : advance_to_lambda(aligner, candidates, frame);
    if (is_counted && !next.count && next.lacks_callers)
        next = start_anywhere(aligner, next.heading, frame);
    if (!next.count)
        return (struct match){.kind = is_counted ? MATCH_NONE : MATCH_UNCOUNTED};
    *candidates = next;
    return (struct match){next.lacks_callers ? MATCH_GUESSED : MATCH_FOUND, next.items[0].node};
}

struct match *align_paths(const struct tree *counted, const struct tree *sampled, const struct frames *frames)
{
    struct aligner aligner = {0};
    path_index_init(&aligner.index, counted, frames);
    lambdas_init(&aligner.lambdas, frames, aligner.index.is_counted);
    struct match *matches = allocate(sampled->count, sizeof(*matches));
    struct candidates *candidates = allocate(sampled->count, sizeof(*candidates));
    candidates[ROOT_NODE].count = 1;
    for (uint32_t i = 1; i < sampled->count; i++) {
        candidates[i] = candidates[sampled->nodes[i].parent];
        matches[i] = match_frame(&aligner, &candidates[i], sampled->nodes[i].frame);
    }
    free(candidates);
    find_library_callers(&aligner.index, sampled, matches);
    free(aligner.starts);
    map_deinit(&aligner.starts_by_key);
    lambdas_deinit(&aligner.lambdas);
    path_index_deinit(&aligner.index);
    return matches;
}
