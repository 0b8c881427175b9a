/* Sorts a pprof file's samples into threads, and into a part of its thread for each set of labels. */
#include "post/formats/pprof/reading.h"
#include "post/formats/pprof/vocabulary.h"
#include "post/support/hash.h"
#include "post/support/numbers.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

/* A label such as a request's id would otherwise give each sample a tree. The man page states these. */
enum { LABEL_SETS_MAX = 20000, SAMPLE_LABELS_MAX = 64 };

#define NAME_KEYS "@(" PPROF_THREAD_KEY "|thread[ ._]name|thread_comm)"
#define ID_KEYS "@(tid|thread[ ._]id)"

/* What a sample's labels say. */
struct owner {
    const char *name, *id; /* of the thread, or NULL */
    struct label labels[SAMPLE_LABELS_MAX];
    size_t label_count;
};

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
        else if (*key && *value &&
                 !label_set_value(&(struct label_set){owner->labels, owner->label_count}, key))
            labels_put(owner->labels, &owner->label_count, (struct label){key, value});
    }
}

static const struct label_set *copy_labels(struct arena *arena, const struct owner *owner)
{
    struct label *items = arena_allocate(arena, owner->label_count, sizeof(*items));
    for (size_t i = 0; i < owner->label_count; i++)
        items[i] = (struct label){arena_copy(arena, owner->labels[i].key),
                                  arena_copy(arena, owner->labels[i].value)};
    return arena_duplicate(arena, &(struct label_set){items, owner->label_count}, sizeof(struct label_set));
}

/* Takes apart a name that thread_label() made. */
static struct thread *add_thread(struct importer *importer, const struct owner *owner, uint64_t key)
{
    static const char id_opening[] = " (tid ";
    if (!owner->name && !owner->id)
        return importer_unknown_thread(importer);
    struct arena *arena = &importer->profile->arena;
    const char *bracket = owner->name && !owner->id ? strstr(owner->name, id_opening) : NULL;
    const char *id = bracket ? bracket + strlen(id_opening) : owner->id;
    struct thread *thread = importer_thread(importer, key, id ? strtoull(id, NULL, 10) : UINT64_MAX);
    if (!owner->name)
        return thread;
    thread->heading = owner->id ? arena_print(arena, "%s%s%s)", owner->name, id_opening, id)
                                : arena_copy(arena, owner->name);
    thread->name = bracket ? arena_print(arena, "%.*s", (int)(bracket - owner->name), owner->name)
                           : arena_copy(arena, owner->name);
    return thread;
}

/* The parts of a thread follow one another in the run's list. */
static struct thread *add_part(struct pprof_reading *reading, struct thread *thread,
                               const struct owner *owner)
{
    struct arena *arena = &reading->importer->profile->arena;
    void **last = pointer_map_slot(&reading->last_parts, (uintptr_t)thread);
    struct thread *previous = *last ? *last : thread, *part = arena_duplicate(arena, previous, sizeof(*part));
    part->labels = copy_labels(arena, owner);
    tree_init(&part->tree);
    if (!part->next)
        reading->importer->run->last_thread = part;
    return *last = previous->next = part;
}

static struct thread *find_part(struct pprof_reading *reading, const struct owner *owner)
{
    uint64_t key = hash_text(owner->name, hash_text(owner->id, 0));
    void **slot = pointer_map_slot(&reading->parts_by_content, key);
    struct thread *thread = *slot ? *slot : (*slot = add_thread(reading->importer, owner, key));
    for (size_t i = 0; i < owner->label_count; i++)
        key = hash_text(owner->labels[i].value, hash_text(owner->labels[i].key, key));
    slot = pointer_map_slot(&reading->parts_by_content, key);
    return *slot ? *slot : (*slot = add_part(reading, thread, owner));
}

struct thread *pprof_find_thread(struct pprof_reading *reading, const Pprof__Sample *sample)
{
    uint64_t key = 0;
    for (size_t i = 0; i < sample->n_labels; i++) {
        const Pprof__Label *label = sample->labels[i];
        const int64_t fields[] = {label->key_at, label->text_at, label->number};
        key = hash_bytes(fields, sizeof(fields), key);
    }
    struct thread *part = pointer_map_find(&reading->parts_by_labels, key);
    if (part)
        return part;

    struct owner owner = {0};
    if (reading->parts_by_labels.count >= LABEL_SETS_MAX || sample->n_labels > SAMPLE_LABELS_MAX) {
        reading->unlabelled_count += sample->n_labels != 0;
        return find_part(reading, &owner);
    }
    find_owner(reading->file, sample, &owner);
    return *pointer_map_slot(&reading->parts_by_labels, key) = find_part(reading, &owner);
}

void pprof_note_lost_labels(const struct pprof_reading *reading)
{
    if (reading->unlabelled_count)
        profile_notice(
            reading->importer->profile, NOTICE_WARNING,
            "%s: %s samples are read without their thread and labels, past the limit of %s sets of %d "
            "labels. pprof -proto with -taghide takes labels out.",
            reading->file->path, format_count(reading->unlabelled_count).text,
            format_count(LABEL_SETS_MAX).text, SAMPLE_LABELS_MAX);
}
