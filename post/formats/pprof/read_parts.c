#include "post/formats/pprof/read_parts.h"

#include "post/formats/pprof/vocabulary.h"
#include "post/support/hash.h"
#include "post/support/numbers.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

/* A label such as a request's id would otherwise give each sample a tree. docs/exporting.md states these. */
enum { LABEL_SETS_MAX = 20000, SAMPLE_LABELS_MAX = 64 };

#define NAME_KEYS "@(" PPROF_THREAD_KEY "|thread[ ._]name|thread_comm)"
#define ID_KEYS "@(tid|thread[ ._]id)"

struct owner {
    const char *name, *id; /* of the thread, or NULL */
    struct label labels[SAMPLE_LABELS_MAX];
    size_t label_count;
};

struct pprof_part {
    uint32_t index;
    uint32_t first; /* the index of its thread's part without labels */
    const char *name, *id;
    const struct label_set *labels;
    struct tree tree;
};

/* Keeps the keys sorted, and the first value of each. */
static void add_label(struct owner *owner, struct label label)
{
    size_t at = 0;
    while (at < owner->label_count && strcmp(owner->labels[at].key, label.key) < 0)
        at++;
    if (at < owner->label_count && strcmp(owner->labels[at].key, label.key) == 0)
        return;
    memmove(&owner->labels[at + 1], &owner->labels[at], (owner->label_count++ - at) * sizeof(label));
    owner->labels[at] = label;
}

static void find_owner(struct pprof_file *file, const Pprof__Sample *sample, struct owner *owner)
{
    for (size_t i = 0; i < sample->n_labels; i++) {
        const Pprof__Label *label = sample->labels[i];
        const char *key = pprof_string(file, label->key_at);
        const char *value = label->text_at ? pprof_string(file, label->text_at)
                                           : arena_print(&file->arena, "%" PRId64, label->number);
        if (fnmatch(NAME_KEYS, key, FNM_EXTMATCH) == 0)
            owner->name = value;
        else if (fnmatch(ID_KEYS, key, FNM_EXTMATCH) == 0)
            owner->id = value;
        else if (*key && *value)
            add_label(owner, (struct label){key, value});
    }
}

static const struct label_set *copy_labels(struct arena *arena, const struct owner *owner)
{
    struct label *items = arena_allocate(arena, owner->label_count, sizeof(*items));
    for (size_t i = 0; i < owner->label_count; i++)
        items[i] = (struct label){arena_copy(arena, owner->labels[i].key),
                                  arena_copy(arena, owner->labels[i].value)};
    struct label_set *set = arena_allocate(arena, 1, sizeof(*set));
    *set = (struct label_set){items, owner->label_count};
    return set;
}

/* `first` is MAP_ABSENT for a thread's part without labels. */
static uint32_t intern_part(struct pprof_parts *parts, const struct owner *owner, uint32_t first)
{
    uint64_t key = hash_text(owner->name, hash_text(owner->id, 0));
    for (size_t i = 0; first != MAP_ABSENT && i < owner->label_count; i++)
        key = hash_text(owner->labels[i].value, hash_text(owner->labels[i].key, key));
    uint32_t index = map_intern(&parts->by_owner, key, (uint32_t)parts->count);
    if (index < parts->count)
        return index;

    parts->items = grow(parts->items, &parts->capacity, ++parts->count, sizeof(*parts->items));
    struct pprof_part *part = &parts->items[index];
    *part = (struct pprof_part){
        .index = index, .first = first == MAP_ABSENT ? index : first, .name = owner->name, .id = owner->id};
    if (first != MAP_ABSENT)
        part->labels = copy_labels(&parts->importer->profile->arena, owner);
    tree_init(&part->tree);
    return index;
}

struct tree *pprof_parts_tree(struct pprof_parts *parts, const Pprof__Sample *sample)
{
    uint64_t key = 0;
    for (size_t i = 0; i < sample->n_labels; i++) {
        const int64_t fields[] = {sample->labels[i]->key_at, sample->labels[i]->text_at,
                                  sample->labels[i]->number};
        key = hash_bytes(fields, sizeof(fields), key);
    }
    uint32_t index = map_find(&parts->by_labels, key);
    if (index != MAP_ABSENT)
        return &parts->items[index].tree;

    struct owner owner = {0};
    bool has_room = parts->by_labels.count < LABEL_SETS_MAX && sample->n_labels <= SAMPLE_LABELS_MAX;
    if (has_room)
        find_owner(parts->file, sample, &owner);
    else
        parts->unlabelled_count += sample->n_labels != 0;
    index = intern_part(parts, &owner, MAP_ABSENT);
    index = intern_part(parts, &owner, index);
    if (has_room)
        map_intern(&parts->by_labels, key, index);
    return &parts->items[index].tree;
}

/* Takes apart a name that thread_label() made. */
static struct thread *add_thread(struct importer *importer, const struct pprof_part *part)
{
    static const char id_opening[] = " (tid ";
    if (!part->name && !part->id)
        return importer_unknown_thread(importer);
    struct arena *arena = &importer->profile->arena;
    const char *bracket = part->name && !part->id ? strstr(part->name, id_opening) : NULL;
    const char *id = bracket ? bracket + strlen(id_opening) : part->id;
    struct thread *thread = importer_thread(importer, part->first, id ? strtoull(id, NULL, 10) : UINT64_MAX);
    if (!part->name)
        return thread;
    thread->heading =
        part->id ? arena_print(arena, "%s%s%s)", part->name, id_opening, id) : arena_copy(arena, part->name);
    thread->name = bracket ? arena_print(arena, "%.*s", (int)(bracket - part->name), part->name)
                           : arena_copy(arena, part->name);
    return thread;
}

static int compare_parts(const void *left, const void *right)
{
    const struct pprof_part *a = left;
    const struct pprof_part *b = right;
    return a->first != b->first ? compare_numbers(a->first, b->first) : compare_numbers(a->index, b->index);
}

void pprof_parts_finish(struct pprof_parts *parts)
{
    struct importer *importer = parts->importer;
    if (parts->count)
        qsort(parts->items, parts->count, sizeof(*parts->items), compare_parts);
    for (size_t i = 0; i < parts->count; i++) {
        const struct pprof_part *part = &parts->items[i];
        const struct thread *previous = importer->run->last_thread;
        struct thread *thread =
            part->labels ? profile_add_thread(importer->profile, importer->run, previous->name, previous->tid)
                         : add_thread(importer, part);
        if (part->labels) {
            thread->labels = part->labels;
            thread->heading = previous->heading;
            thread->is_unknown = previous->is_unknown;
        }
        tree_deinit(&thread->tree);
        thread->tree = part->tree;
    }
    if (parts->unlabelled_count)
        profile_notice(
            importer->profile, NOTICE_WARNING,
            "%s: %s samples are read without their thread and labels, past the limit of %s sets of %d "
            "labels. pprof -proto with -taghide takes labels out.",
            parts->file->path, format_count(parts->unlabelled_count).text, format_count(LABEL_SETS_MAX).text,
            SAMPLE_LABELS_MAX);
    free(parts->items);
    map_deinit(&parts->by_labels);
    map_deinit(&parts->by_owner);
}
