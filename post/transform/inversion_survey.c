#include "post/transform/inversion_survey.h"

#include "post/support/memory.h"
#include "post/support/numbers.h"

#include <stdlib.h>

enum {
    INVERTED_NODES_MAX = 16 * 1000 * 1000,
    INVERTED_STEPS_MAX = 200 * 1000 * 1000,
    UNCUT_NODES_MAX = 300 * 1000, /* so few are kept whole, for outputs to count them */
};

struct walker {
    uint32_t origin;
    uint32_t next; /* the node whose frame it passes next */
    uint32_t key;  /* what decides its next group */
};

struct group {
    uint64_t weight;
    uint32_t depth;
    uint32_t first, count; /* of the walkers */
};

struct survey {
    const struct tree *tree;
    const struct inversion_needs *needs;
    uint32_t *lengths;
    struct walker *walkers;
    struct group *queue; /* a binary heap */
    size_t queued;
    uint64_t steps, node_count;
};

static bool ranks_before(const struct group *a, const struct group *b)
{
    return a->weight != b->weight ? a->weight > b->weight : a->depth < b->depth;
}

static void enqueue(struct survey *survey, struct group group)
{
    size_t at = survey->queued++;
    for (; at && ranks_before(&group, &survey->queue[(at - 1) / 2]); at = (at - 1) / 2)
        survey->queue[at] = survey->queue[(at - 1) / 2];
    survey->queue[at] = group;
}

static struct group dequeue(struct survey *survey)
{
    struct group *queue = survey->queue;
    struct group first = queue[0], last = queue[--survey->queued];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < survey->queued; at = child) {
        child += child + 1 < survey->queued && ranks_before(&queue[child + 1], &queue[child]);
        if (!ranks_before(&queue[child], &last))
            break;
        queue[at] = queue[child];
    }
    queue[at] = last;
    return first;
}

static int compare_walkers(const void *left, const void *right)
{
    return compare_numbers(((const struct walker *)left)->key, ((const struct walker *)right)->key);
}

/* Queues a group at `depth` for each key among `count` walkers. */
static void divide(struct survey *survey, uint32_t first, uint32_t count, uint32_t depth)
{
    struct walker *walkers = survey->walkers + first;
    uint32_t alike = 1;
    while (alike < count && walkers[alike].key == walkers[0].key)
        alike++;
    if (alike < count)
        qsort(walkers, count, sizeof(*walkers), compare_walkers);
    for (uint32_t i = 0; i < count;) {
        struct group group = {.depth = depth, .first = first + i};
        for (uint32_t key = walkers[i].key; i < count && walkers[i].key == key; i++, group.count++)
            saturating_add_to(&group.weight,
                              survey->tree->nodes[walkers[i].origin].measures.values[survey->needs->metric]);
        enqueue(survey, group);
        survey->node_count++;
    }
    survey->steps += count;
}

static void follow_callers(struct survey *survey, struct group group)
{
    struct walker *walkers = survey->walkers + group.first;
    if (group.count == 1 && !survey->needs->path_count) {
        survey->node_count += survey->lengths[walkers->origin] - group.depth;
        return;
    }
    uint32_t going = 0;
    for (uint32_t i = 0; i < group.count; i++) {
        const struct node *next = &survey->tree->nodes[walkers[i].next];
        if (survey->lengths[walkers[i].origin] > group.depth)
            walkers[going++] = (struct walker){walkers[i].origin, next->parent, next->frame};
    }
    divide(survey, group.first, going, group.depth + 1);
}

/* Ends the paths of a group where it stands. Returns whether any of them went further. */
static bool stop(struct survey *survey, struct group group)
{
    bool is_cut = false;
    for (uint32_t i = group.first; i < group.first + group.count; i++) {
        uint32_t *length = &survey->lengths[survey->walkers[i].origin];
        is_cut |= *length > group.depth;
        *length = group.depth;
    }
    return is_cut;
}

/* Shortens the paths to what is needed. Groups that rank alike are treated alike, since a writer breaks
 * their tie by name. */
static enum inversion run_survey(struct survey *survey, uint64_t most_nodes)
{
    const struct inversion_needs *needs = survey->needs;
    enum inversion outcome = INVERSION_WHOLE;
    struct group last = {0};
    for (uint64_t followed = 0; survey->queued;) {
        struct group group = dequeue(survey);
        bool is_late = needs->path_count && followed >= needs->path_count && ranks_before(&last, &group);
        if (group.depth && needs->skips_weightless && !group.weight) {
            stop(survey, group);
        } else if (group.depth && is_late) {
            outcome = stop(survey, group) ? INVERSION_CUT : outcome;
        } else {
            follow_callers(survey, group);
            followed += group.depth > 0;
            last = is_late ? last : group;
        }
        if (survey->steps > INVERTED_STEPS_MAX || survey->node_count > most_nodes)
            return INVERSION_TOO_LARGE;
    }
    return outcome;
}

static enum inversion survey_within(const struct tree *tree, const uint32_t *headings, uint32_t *lengths,
                                    const struct inversion_needs *needs, uint64_t most_nodes)
{
    uint64_t all_steps = 0;
    for (uint32_t i = 1; i < tree->count; i++)
        all_steps += lengths[i];
    if (all_steps > INVERTED_STEPS_MAX && !needs->path_count && !needs->skips_weightless)
        return INVERSION_TOO_LARGE;

    struct survey survey = {.tree = tree,
                            .needs = needs,
                            .walkers = allocate(tree->count, sizeof(struct walker)),
                            .queue = allocate(tree->count, sizeof(struct group))};
    survey.lengths = lengths;
    uint32_t count = 0;
    for (uint32_t i = 1; i < tree->count; i++)
        if (lengths[i])
            survey.walkers[count++] = (struct walker){.origin = i, .next = i, .key = headings[i]};
    divide(&survey, 0, count, 0);
    enum inversion outcome = run_survey(&survey, most_nodes);
    free(survey.queue);
    free(survey.walkers);
    return outcome;
}

enum inversion survey_inversion(const struct tree *tree, const uint32_t *headings, uint32_t *lengths,
                                const struct inversion_needs *needs)
{
    struct inversion_needs uncut = {.metric = needs->metric, .skips_weightless = needs->skips_weightless};
    enum inversion outcome = survey_within(tree, headings, lengths, &uncut,
                                           needs->path_count ? UNCUT_NODES_MAX : INVERTED_NODES_MAX);
    if (outcome == INVERSION_TOO_LARGE && needs->path_count)
        outcome = survey_within(tree, headings, lengths, needs, INVERTED_NODES_MAX);
    return outcome;
}
