/* Pairs the threads of the runs that give times with the counted threads that did the same work. */
#include "post/transform/join/steps.h"

#include <stdlib.h>

/* What speaks for a pair, weakest first. Each outweighs all before it. A counted thread has room while it
 * stands for more threads than it has been paired with. */
enum { HAS_ROOM = 1, SAME_START = 2, SAME_NAME = 4, BOTH_FIRST = 8 };

struct candidate {
    const struct thread *thread;
    uint32_t start; /* the frame of its busiest outermost call */
    uint64_t paired_count;
};

struct candidates {
    struct candidate *items;
    size_t count;
    size_t capacity;
};

static uint32_t find_start(const struct tree *tree)
{
    SCOPED_FREE uint32_t *sizes = allocate(tree->count, sizeof(*sizes));
    uint32_t best = ROOT_NODE;
    for (uint32_t i = tree->count - 1; i > 0; i--) {
        const struct node *node = &tree->nodes[i];
        sizes[i] += measures_know(&node->measures, METRIC_CALLS);
        if (node->parent != ROOT_NODE)
            sizes[node->parent] += sizes[i];
        else if (sizes[i] >= sizes[best])
            best = i;
    }
    return tree->nodes[best].frame;
}

static void list_candidates(struct candidates *list, const struct run *runs)
{
    FOR_EACH_THREAD (run, thread, runs) {
        if (!thread->thread_count)
            continue;
        APPEND(list, (struct candidate){thread, find_start(&thread->tree), 0});
    }
}

/* A name that ends in '*' stands for several. */
static bool names_agree(const char *a, const char *b)
{
    size_t at = 0;
    while (a[at] && a[at] == b[at])
        at++;
    return a[at] == b[at] || a[at] == '*' || b[at] == '*';
}

/* Returns 0 for threads that cannot be a pair. */
static unsigned score_pair(const struct candidate *candidate, const struct thread *thread,
                           const bool *has_frame)
{
    bool is_first = thread->tid == thread->run->pid;
    if (is_first != (candidate->thread->tid == candidate->thread->run->pid) ||
        !label_sets_equal(thread->labels, candidate->thread->labels))
        return 0;
    bool unnamed = thread_has_default_name(thread);
    bool names_alike = unnamed == thread_has_default_name(candidate->thread) &&
                       (unnamed || names_agree(thread->name, candidate->thread->name));
    bool same_start = has_frame[candidate->start];
    unsigned score = (is_first ? BOTH_FIRST : 0) | (names_alike && !unnamed ? SAME_NAME : 0) |
                     (same_start ? SAME_START : 0);
    if (!score && !names_alike)
        return 0;
    return 1 + (score | (candidate->paired_count < candidate->thread->thread_count ? HAS_ROOM : 0));
}

static void pair_thread(struct candidates *list, struct thread *thread, const bool *has_frame)
{
    struct candidate *best = NULL;
    unsigned most = 0;
    for (struct candidate *candidate = list->items; candidate < list->items + list->count; candidate++) {
        unsigned score = score_pair(candidate, thread, has_frame);
        /* Repeated runs take their turns among equals. */
        if (score > most || (best && score == most && !((score - 1) & HAS_ROOM) &&
                             candidate->paired_count < best->paired_count)) {
            best = candidate;
            most = score;
        }
    }
    if (best) {
        thread->counterpart = best->thread;
        best->paired_count += thread->thread_count;
    }
}

static void set_frames(bool *has_frame, const struct tree *tree, bool value)
{
    for (uint32_t i = 1; i < tree->count; i++)
        has_frame[tree->nodes[i].frame] = value;
}

static bool has_any_start(const struct candidates *list, const bool *has_frame)
{
    for (size_t i = 0; i < list->count; i++)
        if (has_frame[list->items[i].start])
            return true;
    return false;
}

void pair_threads(struct profile *profile)
{
    struct candidates list = {0};
    list_candidates(&list, profile->runs);
    SCOPED_FREE bool *has_frame = allocate(profile->frames.count, sizeof(*has_frame));

    /* Threads whose samples show where they start choose before those that only waited. */
    for (int known_start = 1; known_start >= 0; known_start--) {
        FOR_EACH_THREAD (run, thread, profile->times.runs) {
            set_frames(has_frame, &thread->tree, true);
            if (thread->thread_count && has_any_start(&list, has_frame) == known_start)
                pair_thread(&list, thread, has_frame);
            set_frames(has_frame, &thread->tree, false);
        }
    }
    free(list.items);
}
