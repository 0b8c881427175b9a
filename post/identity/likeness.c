#include "post/identity/likeness.h"

#include "post/model/names.h"
#include "post/support/hash.h"
#include "post/support/text.h"

#include <stdlib.h>
#include <string.h>

enum clue {
    CLUE_ID = 1 << 0,
    CLUE_MODULE = 1 << 1,
    CLUE_FULL_NAME = 1 << 2,
    CLUE_NAME = 1 << 3,
    CLUE_LOOSE_NAME = 1 << 4,
    CLUE_PATH = 1 << 5, /* within the checkout */
    CLUE_LINE = 1 << 6,
    CLUE_CALLERS = 1 << 7,
    /* These two are conditions. */
    IF_OTHER_BUILD = 1 << 8,
    IF_FILE_UNKNOWN = 1 << 9,
};

/* Two functions are paired by the first rule whose clues they share with each other and with nobody else. */
static const unsigned rules[] = {
    CLUE_MODULE | CLUE_FULL_NAME | CLUE_PATH,
    CLUE_ID,
    IF_OTHER_BUILD | CLUE_MODULE | CLUE_FULL_NAME | CLUE_PATH | CLUE_CALLERS,
    IF_OTHER_BUILD | CLUE_FULL_NAME | CLUE_PATH,                            /* in another module */
    IF_OTHER_BUILD | CLUE_MODULE | CLUE_NAME | CLUE_PATH,                   /* with other parameters */
    IF_OTHER_BUILD | CLUE_MODULE | CLUE_LOOSE_NAME | CLUE_PATH | CLUE_LINE, /* from another compiler */
    IF_OTHER_BUILD | CLUE_MODULE | CLUE_LOOSE_NAME | CLUE_PATH | CLUE_CALLERS,
    IF_OTHER_BUILD | CLUE_FULL_NAME | CLUE_CALLERS, /* in another file */
    IF_OTHER_BUILD | IF_FILE_UNKNOWN | CLUE_MODULE | CLUE_FULL_NAME,
    IF_OTHER_BUILD | IF_FILE_UNKNOWN | CLUE_NAME | CLUE_CALLERS,
    IF_OTHER_BUILD | IF_FILE_UNKNOWN | CLUE_NAME,
};

enum { KNOWN, NEW, LIST_COUNT };

/* The folder of a checkout, as the start of a path in it. */
struct root {
    const char *path;
    size_t length;
};

struct pairing {
    const struct candidates *lists[LIST_COUNT];
    struct root roots[LIST_COUNT];
};

/* The candidates that share a key. */
struct group {
    struct candidate *members[LIST_COUNT]; /* the last of each list */
    size_t counts[LIST_COUNT];
};

/* gcc's "f::{lambda(int)#1}::operator()" is clang's "f::$_0::operator()", also among template arguments. */
uint64_t hash_loose_name(const struct frame *frame)
{
    struct arena arena = {0};
    const char *name = shorten_name(&arena, frame->name);
    bool is_lambda = is_bare_call_operator(name) || strstr(name, "{lambda") || strstr(name, "$_");
    const char *last = strrchr(name, ':');
    uint64_t hash = is_lambda ? hash_text(last ? last + 1 : name, 1) : hash_text(name, 0);
    arena_deinit(&arena);
    return hash;
}

/* "libz.so.1.3" is "libz.so". */
static uint64_t hash_module(uint64_t seed, const struct candidate *candidate)
{
    const char *module = candidate->frame->module;
    if (!module || candidate->trait->is_main)
        return hash_number(module != NULL, seed);
    const char *version = strstr(module, ".so.");
    return hash_bytes(module, version ? (size_t)(version - module) + strlen(".so") : strlen(module), seed);
}

static const char *path_within(const struct root *root, const char *path)
{
    return root->length && strncmp(path, root->path, root->length) == 0 ? path + root->length : path;
}

static uint64_t key_of(const struct candidate *candidate, const struct root *root, unsigned rule)
{
    const struct frame *frame = candidate->frame;
    uint64_t key = hash_number(rule & CLUE_ID ? candidate->trait->id : 0, frame->kind);
    if (rule & CLUE_MODULE)
        key = hash_module(key, candidate);
    if (rule & (CLUE_FULL_NAME | CLUE_NAME))
        key = hash_text(rule & CLUE_NAME ? frame->name : frame->full_name, key);
    if (rule & CLUE_LOOSE_NAME)
        key = hash_number(hash_loose_name(frame), key);
    if (rule & CLUE_PATH)
        key = hash_text(path_within(root, frame->file), key);
    if (rule & CLUE_LINE)
        key = hash_number(frame->line, key);
    return rule & CLUE_CALLERS ? hash_number(candidate->trait->callers, key) : key;
}

/* Groups those without a partner. The caller frees the array. */
static struct group *find_groups(const struct pairing *pairing, unsigned rule, size_t *count)
{
    struct group *groups =
        allocate(pairing->lists[KNOWN]->count + pairing->lists[NEW]->count, sizeof(*groups));
    struct map indexes = {0};
    for (int list = 0; list < LIST_COUNT; list++) {
        for (size_t i = 0; i < pairing->lists[list]->count; i++) {
            struct candidate *candidate = &pairing->lists[list]->items[i];
            /* An offset in a module means nothing in another build. */
            if (candidate->partner || ((rule & CLUE_PATH) && !candidate->frame->file) ||
                (candidate->frame->kind == FRAME_UNNAMED && rule != CLUE_ID))
                continue;
            uint64_t key = key_of(candidate, &pairing->roots[list], rule);
            struct group *group = &groups[map_intern(&indexes, key, (uint32_t)indexes.count)];
            group->members[list] = candidate;
            group->counts[list]++;
        }
    }
    *count = indexes.count;
    map_deinit(&indexes);
    return groups;
}

static bool is_pair(const struct group *group, unsigned rule)
{
    if (group->counts[KNOWN] != 1 || group->counts[NEW] != 1)
        return false;
    const struct candidate *known = group->members[KNOWN], *new = group->members[NEW];
    if ((rule & IF_OTHER_BUILD) && new->trait->build && known->trait->build == new->trait->build)
        return false;
    return !(rule & IF_FILE_UNKNOWN) || !known->frame->file || !new->frame->file;
}

/* What is left of two paths without the whole components that they end in. Returns false if that is all. */
static bool propose_roots(const struct group *group, struct root *roots)
{
    const char *known = group->members[KNOWN]->frame->file, *new = group->members[NEW]->frame->file;
    if (!known || !new || strcmp(base_name(known), base_name(new)) != 0 || strcmp(known, new) == 0)
        return false;
    size_t known_at = strlen(known), new_at = strlen(new);
    while (known_at && new_at && known[known_at - 1] == new[new_at - 1]) {
        known_at--, new_at--;
        if ((!known_at || known[known_at - 1] == '/') && (!new_at || new[new_at - 1] == '/')) {
            roots[KNOWN] = (struct root){known, known_at};
            roots[NEW] = (struct root){new, new_at};
        }
    }
    return true;
}

/* Each function with a name of its own votes on which folders the two builds were made in. There is no
 * such move if main has stayed where it was. */
static void find_roots(struct pairing *pairing)
{
    size_t count, most = 0, unmoved = 0;
    struct group *groups = find_groups(pairing, CLUE_FULL_NAME, &count);
    size_t *votes = allocate(count, sizeof(*votes));
    struct map ballots = {0};
    struct root best[LIST_COUNT] = {0};
    for (const struct group *group = groups; group < groups + count; group++) {
        struct root roots[LIST_COUNT] = {0};
        if (!is_pair(group, 0))
            continue;
        if (!propose_roots(group, roots)) {
            const struct frame *known = group->members[KNOWN]->frame, *new = group->members[NEW]->frame;
            unmoved += strcmp(new->name, "main") == 0 && known->file &&
                       new->file &&strcmp(known->file, new->file) == 0;
            continue;
        }
        uint64_t ballot = hash_bytes(roots[KNOWN].path, roots[KNOWN].length,
                                     hash_bytes(roots[NEW].path, roots[NEW].length, 0));
        size_t *tally = &votes[map_intern(&ballots, ballot, (uint32_t)ballots.count)];
        if (++*tally > most) {
            most = *tally;
            memcpy(best, roots, sizeof(best));
        }
    }
    if (!unmoved)
        memcpy(pairing->roots, best, sizeof(best));
    map_deinit(&ballots);
    free(votes);
    free(groups);
}

void pair_candidates(const struct candidates *known, const struct candidates *new)
{
    struct pairing pairing = {.lists = {known, new}};
    find_roots(&pairing);
    for (const unsigned *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        size_t count;
        struct group *groups = find_groups(&pairing, *rule, &count);
        for (const struct group *group = groups; group < groups + count; group++) {
            if (is_pair(group, *rule)) {
                group->members[KNOWN]->partner = group->members[NEW];
                group->members[NEW]->partner = group->members[KNOWN];
            }
        }
        free(groups);
    }
}
