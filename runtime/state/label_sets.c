#include "runtime/state/label_sets.h"

#include "runtime/state/upcalls.h"
#include "runtime/support/text.h"
#include "runtime/system/lock.h"
#include "runtime/system/memory.h"
#include "runtime/trace/records.h"

enum {
    /* Room is kept for sets that have "[other]" for some values, and then for those that have only that. */
    MOST_WITH_SOME_VALUES = TRACE_MOST_LABEL_SETS * 3 / 2,
    MOST_SETS = TRACE_MOST_LABEL_SETS * 2,
    SLOT_COUNT = MOST_SETS * 2,
    /* Each set repeats the paths, so new ones stop well before those would be truncated. */
    BUDGET_DIVISOR = 4,
};

static struct label_set *slots[SLOT_COUNT]; /* open addressing */
static uint32_t set_count;

static uint16_t index_of(const struct user_text *text)
{
    return (uint16_t)(text - iflame_texts);
}

void iflame_label_list_put(struct label_list *list, const struct user_text *key,
                           const struct user_text *value)
{
    uint32_t at = 0;
    while (at < list->count && list->pairs[at].key < index_of(key))
        at++;
    bool is_there = at < list->count && list->pairs[at].key == index_of(key);
    if (value && !is_there) {
        for (uint32_t i = list->count++; i > at; i--)
            list->pairs[i] = list->pairs[i - 1];
    } else if (!value && is_there) {
        list->count--;
        for (uint32_t i = at; i < list->count; i++)
            list->pairs[i] = list->pairs[i + 1];
    }
    if (value)
        list->pairs[at] = (struct label_pair){index_of(key), index_of(value)};
}

static uint32_t first_slot(const struct label_list *list)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < list->count; i++)
        hash = (hash + ((uint32_t)list->pairs[i].key << 16 | list->pairs[i].value)) * HASH_FACTOR;
    return (uint32_t)(hash >> 40) % SLOT_COUNT;
}

/* Returns NULL with `slot` at the free one where the set belongs. The acquire pairs with add's release. */
static struct label_set *find(const struct label_list *list, uint32_t *slot)
{
    for (*slot = first_slot(list);; *slot = (*slot + 1) % SLOT_COUNT) {
        struct label_set *set = __atomic_load_n(&slots[*slot], __ATOMIC_ACQUIRE);
        if (!set || (set->list.count == list->count &&
                     iflame_same_bytes(set->list.pairs, list->pairs, list->count * sizeof list->pairs[0])))
            return set;
    }
}

/* With the process lock. */
static struct label_set *add(const struct label_list *list, uint32_t most)
{
    uint32_t slot;
    struct label_set *set = find(list, &slot);
    if (set || set_count >= most || !(set = iflame_allocate(sizeof *set)))
        return set;
    iflame_copy(&set->list, list, sizeof *list);
    set->function.address = (uintptr_t)set;
    set_count++;
    __atomic_store_n(&slots[slot], set, __ATOMIC_RELEASE);
    return set;
}

static struct label_set *intern(const struct label_list *list, uint32_t most)
{
    struct label_set *set = find(list, &(uint32_t){0});
    if (LIKELY(set) || __atomic_load_n(&set_count, __ATOMIC_RELAXED) >= most ||
        (most < MOST_SETS && iflame_header->used > iflame_header->budget / BUDGET_DIVISOR))
        return set;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_lock();
    set = add(list, most);
    iflame_unlock();
    iflame_bookkeeping_end(&work);
    return set;
}

/* Gives up the value of the key that has had the most. Returns how many are left. */
static uint32_t give_up_a_value(struct label_list *list)
{
    uint16_t other = index_of(iflame_text_other());
    struct label_pair *worst = NULL;
    uint32_t left = 0;
    for (struct label_pair *pair = list->pairs; pair < list->pairs + list->count; pair++) {
        if (pair->value == other)
            continue;
        left += worst != NULL;
        if (!worst || iflame_texts[pair->key].value_count > iflame_texts[worst->key].value_count)
            worst = pair;
    }
    if (worst)
        worst->value = other;
    return left;
}

struct label_set *iflame_label_set_of(const struct label_list *list)
{
    struct label_set *set = intern(list, TRACE_MOST_LABEL_SETS);
    if (LIKELY(set))
        return set;
    struct label_list coarser;
    iflame_copy(&coarser, list, sizeof coarser);
    for (uint32_t left = list->count; !set && left > 0;) {
        left = give_up_a_value(&coarser);
        set = intern(&coarser, left ? MOST_WITH_SOME_VALUES : MOST_SETS);
    }
    iflame_misuse(set ? TRACE_MISUSE_LABEL_SETS : TRACE_MISUSE_LABEL_IGNORED);
    return set;
}

/* With the process lock. */
static void write_record(struct label_set *set, const struct trace_label *labels)
{
    size_t size = set->list.count * sizeof *labels;
    trace_ref ref;
    struct trace_labels *record =
        iflame_records_reserve(TRACE_RECORD_LABELS, sizeof *record + size, NEEDED_FOR_PATHS, &ref);
    if (!record)
        return;
    record->count = set->list.count;
    record->labels_at = sizeof *record;
    iflame_copy(record + 1, labels, size);
    iflame_records_publish();
    set->function.ref = ref;
}

bool iflame_label_set_record(struct label_set *set)
{
    struct trace_label labels[TRACE_MOST_LABEL_KEYS];
    for (uint32_t i = 0; i < set->list.count; i++) {
        labels[i].key = iflame_text_ref(&iflame_texts[set->list.pairs[i].key]);
        labels[i].value = iflame_text_ref(&iflame_texts[set->list.pairs[i].value]);
        if (!labels[i].key || !labels[i].value)
            return false;
    }
    iflame_lock();
    if (!set->function.ref)
        write_record(set, labels);
    bool recorded = set->function.ref != 0;
    iflame_unlock();
    return recorded;
}

void iflame_label_sets_restart(void)
{
    for (uint32_t i = 0; set_count && i < SLOT_COUNT; i++)
        if (slots[i])
            slots[i]->function.ref = 0;
}
