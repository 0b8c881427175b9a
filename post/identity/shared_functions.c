#include "post/identity/shared_functions.h"

#include "post/identity/matcher.h"
#include "post/model/paths/openmp.h"
#include "post/support/hash.h"
#include "post/support/text.h"

#include <stdlib.h>

enum { KNOWN, NEW, LIST_COUNT };

/* What a frame does not say of its function. */
struct traits {
    uint64_t id;    /* in its own input */
    uint64_t build; /* of the last input that brought it as new; 0 for a frame that is no function in use */
    uint64_t callers;
    bool is_in_executable;
};

/* The functions that are to be paired: of the earlier inputs, or of the new one. */
struct list {
    struct function_description *items;
    size_t count, capacity;
    const struct function_description **partners; /* for each item, one of the other list, or NULL */
};

/* The folder of a checkout, as the start of a path in it. */
struct root {
    const char *path;
    size_t length;
};

static void list_add(struct list *list, const struct frames *frames, uint32_t frame,
                     const struct traits *traits)
{
    list->items = grow(list->items, &list->capacity, list->count + 1, sizeof(*list->items));
    struct function_description *function = &list->items[list->count++];
    *function = description_of_frame(frames, frame);
    function->id = traits->id;
    function->module_build = traits->build;
    function->callers = traits->callers;
    function->is_in_executable = traits->is_in_executable;
}

/* The regions of a function share a name. An edit moves their lines, but seldom changes their order. */
static void number_regions(struct list *list, const struct frames *frames)
{
    struct function_description *end = list->items + list->count;
    for (struct function_description *own = list->items; own < end; own++) {
        if (!frame_is_region(&frames->items[own->frame]) || !own->full_name || !own->symbol.file)
            continue;
        for (const struct function_description *other = list->items; other < end; other++) {
            if (other->full_name && other->symbol.file && strcmp(own->full_name, other->full_name) == 0 &&
                strcmp(own->symbol.file, other->symbol.file) == 0) {
                own->region_count++;
                own->regions_above += other->symbol.line < own->symbol.line;
            }
        }
    }
}

/* Of the functions without a partner, pairs those that find each other by this rule. */
static void pair_by_rule(struct list *lists, struct rule rule)
{
    const struct rule rules[] = {rule, {0}};
    struct function_matcher matchers[LIST_COUNT] = {0};
    for (int list = 0; list < LIST_COUNT; list++)
        for (size_t i = 0; i < lists[list].count; i++)
            if (!lists[list].partners[i])
                function_matcher_add(&matchers[list], rules, &lists[list].items[i]);
    for (size_t i = 0; i < lists[NEW].count; i++) {
        const struct function_description *new = &lists[NEW].items[i];
        const struct function_description *known =
            lists[NEW].partners[i] ? NULL : function_matcher_find(&matchers[KNOWN], rules, new);
        if (known && function_matcher_find(&matchers[NEW], rules, known)) {
            lists[NEW].partners[i] = known;
            lists[KNOWN].partners[known - lists[KNOWN].items] = new;
        }
    }
    function_matcher_deinit(&matchers[KNOWN]);
    function_matcher_deinit(&matchers[NEW]);
}

/* Gives what is left of two paths without the whole components that they end in. */
static void propose_roots(const char *known, const char *new, struct root *roots)
{
    for (size_t shared = common_suffix_length(known, new); shared > 0; shared--) {
        size_t known_at = strlen(known) - shared, new_at = strlen(new) - shared;
        if ((!known_at || known[known_at - 1] == '/') && (!new_at || new[new_at - 1] == '/')) {
            roots[KNOWN] = (struct root){known, known_at};
            roots[NEW] = (struct root){new, new_at};
            return;
        }
    }
}

/* Each function with a name of its own votes on which folders the two builds were made in. There is no
 * such move if main has stayed where it was. */
static void find_roots(struct list *lists, struct root *best)
{
    pair_by_rule(lists, (struct rule){CLUE_FULL_NAME, ALWAYS});
    SCOPED_FREE size_t *votes = allocate(lists[KNOWN].count, sizeof(*votes));
    size_t most = 0;
    SCOPED(map_deinit) struct map ballots = {0};
    for (size_t i = 0; i < lists[KNOWN].count; i++) {
        const struct function_description *partner = lists[KNOWN].partners[i];
        const char *known = lists[KNOWN].items[i].symbol.file, *new = partner ? partner->symbol.file : NULL;
        if (!known || !new || strcmp(base_name(known), base_name(new)) != 0)
            continue;
        if (strcmp(known, new) == 0) {
            if (strcmp(partner->name, "main") != 0)
                continue;
            best[KNOWN] = best[NEW] = (struct root){0};
            break;
        }
        struct root roots[LIST_COUNT] = {0};
        propose_roots(known, new, roots);
        uint64_t ballot = hash_bytes(roots[KNOWN].path, roots[KNOWN].length,
                                     hash_bytes(roots[NEW].path, roots[NEW].length, 0));
        size_t *tally = &votes[map_intern(&ballots, ballot, (uint32_t)ballots.count)];
        if (++*tally > most) {
            most = *tally;
            memcpy(best, roots, sizeof(roots));
        }
    }
}

/* Leaves each path as it is within its checkout. */
static void pair_lists(struct list *lists)
{
    for (int list = 0; list < LIST_COUNT; list++)
        lists[list].partners = allocate(lists[list].count, sizeof(const struct function_description *));
    struct root roots[LIST_COUNT] = {0};
    find_roots(lists, roots);
    for (int list = 0; list < LIST_COUNT; list++) {
        for (size_t i = 0; i < lists[list].count; i++) {
            const char **path = &lists[list].items[i].symbol.file;
            if (*path && roots[list].length && strncmp(*path, roots[list].path, roots[list].length) == 0)
                *path += roots[list].length;
            lists[list].partners[i] = NULL;
        }
    }
    for (const struct rule *rule = diff_rules; rule->clues; rule++)
        pair_by_rule(lists, *rule);
}

/* A run that does not tell of its modules counts as a build of its own. */
static uint64_t hash_build(struct shared_functions *shared, const struct run *run)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < run->module_count; i++)
        if (run->modules[i].build_id && run->modules[i].path)
            hash += hash_text(run->modules[i].path, hash_text(run->modules[i].build_id, 0));
    return hash ? hash : ++shared->unknown_builds;
}

/* Returns them for each frame. The caller frees the array. */
static struct traits *find_traits(const struct frames *frames, const struct tree *tree,
                                  const char *executable, uint64_t build)
{
    struct traits *traits = allocate(frames->count, sizeof(*traits));
    SCOPED_FREE uint64_t *names = allocate(frames->count, sizeof(*names));
    SCOPED(map_deinit) struct map edges = {0};
    for (uint32_t i = 1; i < tree->count; i++) {
        uint32_t index = frames_without_site(frames, tree->nodes[i].frame);
        const struct frame *frame = &frames->items[index];
        if (!traits[index].build && frame_is_function(frame)) {
            bool is_in_executable = executable && frame->module && strcmp(executable, frame->module) == 0;
            traits[index] = (struct traits){frame->id, build, 0, is_in_executable};
            names[index] = hash_loose_name(frame->name);
        }
        uint64_t caller = names[frames_without_site(frames, tree->nodes[tree->nodes[i].parent].frame)];
        if (map_intern(&edges, hash_number(index, caller), i) == i)
            traits[index].callers += caller;
    }
    return traits;
}

/* A region's id is made from its line, which may be its neighbour's in another build. */
static uint64_t fingerprint(const struct frame *frame, const struct traits *traits)
{
    uint64_t hash = hash_number(frame->line, hash_text(frame->file, frame->id));
    return frame_is_region(frame) ? hash_number(traits->build, hash) : hash;
}

static uint32_t add_function(struct shared_functions *shared, struct frames *frames, struct frame frame,
                             const struct traits *traits)
{
    /* Its id may be that of a namesake in the other build. */
    while (map_has(&frames->by_id, frame.id))
        frame.id = hash_number(0, frame.id);
    uint32_t index = frames_intern(frames, &frame);
    shared->traits = grow(shared->traits, &shared->capacity, index + 1, sizeof(*traits));
    shared->traits[index] = *traits;
    return index;
}

/* A library's function has a source only in the runs whose samples found it. */
static uint32_t complete_function(struct frames *frames, uint32_t index, const struct frame *again)
{
    struct frame frame = frames->items[index];
    frame.file = again->file;
    frame.line = again->line;
    return frames_intern(frames, &frame);
}

uint32_t *shared_functions_add(struct shared_functions *shared, struct frames *frames,
                               const struct frames *source, const struct tree *tree, const struct run *run)
{
    SCOPED_FREE struct traits *traits =
        find_traits(source, tree, run_executable(run), hash_build(shared, run));
    uint32_t *targets = allocate(source->count, sizeof(*targets));
    SCOPED_FREE bool *is_taken = allocate(frames->count, sizeof(*is_taken));
    struct list lists[LIST_COUNT] = {0};
    /* A function that an earlier input had just so needs no rule, and its frame is not free for another. */
    for (uint32_t i = 0; i < source->count; i++) {
        uint32_t seen = traits[i].build ? map_find(&shared->seen, fingerprint(&source->items[i], &traits[i]))
                                        : ROOT_FRAME;
        if (seen == MAP_ABSENT) {
            list_add(&lists[NEW], source, i, &traits[i]);
        } else {
            targets[i] = seen;
            is_taken[seen] = true;
        }
    }
    for (uint32_t i = 0; i < frames->count && lists[NEW].count; i++)
        if (!is_taken[i] && frame_is_function(&frames->items[i]) && !frames->items[i].site)
            list_add(&lists[KNOWN], frames, i, &shared->traits[i]);
    if (lists[KNOWN].count) {
        number_regions(&lists[KNOWN], frames);
        number_regions(&lists[NEW], source);
        pair_lists(lists);
    }

    for (size_t i = 0; i < lists[NEW].count; i++) {
        uint32_t own = lists[NEW].items[i].frame;
        const struct function_description *partner = lists[KNOWN].count ? lists[NEW].partners[i] : NULL;
        targets[own] = partner ? complete_function(frames, partner->frame, &source->items[own])
                               : add_function(shared, frames, source->items[own], &traits[own]);
        shared->traits[targets[own]].build = traits[own].build;
        map_intern(&shared->seen, fingerprint(&source->items[own], &traits[own]), targets[own]);
    }
    for (int list = 0; list < LIST_COUNT; list++) {
        free(lists[list].items);
        free(lists[list].partners);
    }
    return targets;
}

void shared_functions_deinit(struct shared_functions *shared)
{
    free(shared->traits);
    map_deinit(&shared->seen);
}
