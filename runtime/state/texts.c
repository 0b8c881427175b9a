#include "runtime/state/texts.h"

#include "runtime/state/upcalls.h"
#include "runtime/support/text.h"
#include "runtime/system/lock.h"
#include "runtime/system/memory.h"
#include "runtime/trace/records.h"

enum { UNNAMED, OTHER, FIRST_OF_PROGRAM, SLOT_COUNT = 2 * MOST_TEXTS };

static const struct {
    uint32_t most;
    enum trace_misuse_kind excess;
} bounds[TEXT_USE_COUNT] = {
    [TEXT_ZONE] = {TRACE_MOST_NAMES, TRACE_MISUSE_ZONE_NAMES},
    [TEXT_MARK] = {TRACE_MOST_NAMES, TRACE_MISUSE_MARK_NAMES},
    [TEXT_LABEL_KEY] = {TRACE_MOST_LABEL_KEYS, TRACE_MISUSE_LABEL_KEYS},
    [TEXT_LABEL_VALUE] = {TRACE_MOST_LABEL_KEYS * TRACE_MOST_LABEL_VALUES, TRACE_MISUSE_LABEL_VALUES},
    [TEXT_HEAP] = {TRACE_MOST_HEAPS, TRACE_MISUSE_HEAP_NAMES},
    [TEXT_TYPE] = {TRACE_MOST_TYPES, TRACE_MISUSE_TYPE_NAMES},
};

_Static_assert(FIRST_OF_PROGRAM + 2 * TRACE_MOST_NAMES + TRACE_MOST_HEAPS + TRACE_MOST_TYPES +
                       TRACE_MOST_LABEL_KEYS * (1 + TRACE_MOST_LABEL_VALUES) <=
                   MOST_TEXTS,
               "the bounds keep the table from filling");

struct user_text iflame_texts[MOST_TEXTS];

static uint16_t slots[SLOT_COUNT]; /* open addressing, of indexes; 0 is free */
static uint32_t counts[TEXT_USE_COUNT], program_texts;
static struct trace_misuse *misuse;

/* A string that is being looked for. */
struct query {
    struct user_text *key;
    const char *string;
    size_t length;
    uint32_t hash;
    enum text_use use;
};

static struct user_text *stand_in(int index)
{
    __atomic_store_n(&iflame_texts[index].string, index == OTHER ? TRACE_OTHER_TEXT : "[unnamed]",
                     __ATOMIC_RELAXED);
    return &iflame_texts[index];
}

struct user_text *iflame_text_other(void)
{
    return iflame_texts[OTHER].string ? &iflame_texts[OTHER] : stand_in(OTHER);
}

/* Returns NULL with `slot` at the free one where the text belongs. The acquire pairs with add's release. */
static struct user_text *find(const struct query *query, uint32_t *slot)
{
    for (*slot = query->hash % SLOT_COUNT;; *slot = (*slot + 1) % SLOT_COUNT) {
        uint16_t index = __atomic_load_n(&slots[*slot], __ATOMIC_ACQUIRE);
        struct user_text *text = &iflame_texts[index];
        if (!index)
            return NULL;
        if (text->hash == query->hash && text->use == query->use && text->key == query->key &&
            text->length == query->length && iflame_same_bytes(text->string, query->string, query->length))
            return text;
    }
}

/* Also read without the lock, so that endless strings cost no system call. */
static bool has_room(const struct query *query)
{
    return __atomic_load_n(&counts[query->use], __ATOMIC_RELAXED) < bounds[query->use].most &&
           (!query->key ||
            __atomic_load_n(&query->key->value_count, __ATOMIC_RELAXED) < TRACE_MOST_LABEL_VALUES);
}

/* With the process lock. */
static struct user_text *add(const struct query *query)
{
    uint32_t slot;
    struct user_text *text = find(query, &slot);
    char *copy = !text && has_room(query) ? iflame_allocate(query->length + 1) : NULL;
    if (!copy)
        return text;
    iflame_copy(copy, query->string, query->length);
    counts[query->use]++;
    if (query->key)
        query->key->value_count++;
    uint16_t index = (uint16_t)(FIRST_OF_PROGRAM + program_texts++);
    iflame_texts[index] = (struct user_text){.string = copy,
                                             .key = query->key,
                                             .hash = query->hash,
                                             .length = (uint16_t)query->length,
                                             .use = (uint16_t)query->use};
    __atomic_store_n(&slots[slot], index, __ATOMIC_RELEASE);
    return &iflame_texts[index];
}

/* Does not end within a character of UTF-8. */
static size_t cut_length(const char *string)
{
    size_t length = TRACE_LONGEST_TEXT;
    while (length > TRACE_LONGEST_TEXT - 3 && ((uint8_t)string[length] & 0xC0) == 0x80)
        length--;
    return length;
}

static void measure(struct query *query)
{
    while (query->length < TRACE_LONGEST_TEXT && query->string[query->length])
        query->length++;
    if (query->string[query->length]) {
        query->length = cut_length(query->string);
        iflame_misuse(TRACE_MISUSE_LONG_TEXT);
    }
    uint32_t hash = (uint32_t)(uintptr_t)query->key + query->use;
    for (size_t i = 0; i < query->length; i++)
        hash = hash * 33 + (uint8_t)query->string[i];
    query->hash = (uint32_t)(hash * HASH_FACTOR >> 32);
}

static struct user_text *intern(struct query *query)
{
    if (!query->string || (!query->string[0] && !query->key)) {
        iflame_misuse(TRACE_MISUSE_NO_NAME);
        return stand_in(UNNAMED);
    }
    measure(query);
    struct user_text *text = find(query, &(uint32_t){0});
    if (LIKELY(text))
        return text;
    if (has_room(query)) {
        struct bookkeeping work;
        iflame_bookkeeping_begin(&work);
        iflame_lock();
        text = add(query);
        iflame_unlock();
        iflame_bookkeeping_end(&work);
    }
    if (!text)
        iflame_misuse(bounds[query->use].excess);
    return text ? text : iflame_text_other();
}

struct user_text *iflame_text_intern(enum text_use use, const char *string)
{
    return intern(&(struct query){.string = string, .use = use});
}

struct user_text *iflame_text_intern_value(struct user_text *key, const char *string)
{
    return intern(&(struct query){.key = key, .string = string, .use = TEXT_LABEL_VALUE});
}

/* With the process lock. */
static void record_text(struct user_text *text)
{
    size_t size = iflame_length(text->string) + 1;
    trace_ref ref;
    struct trace_text *record =
        iflame_records_reserve(TRACE_RECORD_TEXT, sizeof *record + size, NEEDED_FOR_COUNTS, &ref);
    if (!record)
        return;
    record->text_at = sizeof *record;
    iflame_copy(record + 1, text->string, size);
    iflame_records_publish();
    __atomic_store_n(&text->ref, ref, __ATOMIC_RELEASE);
}

trace_ref iflame_text_ref(struct user_text *text)
{
    /* Pairs with the release in record_text. */
    if (UNLIKELY(!__atomic_load_n(&text->ref, __ATOMIC_ACQUIRE))) {
        struct bookkeeping work;
        iflame_bookkeeping_begin(&work);
        iflame_lock();
        if (!text->ref)
            record_text(text);
        iflame_unlock();
        iflame_bookkeeping_end(&work);
    }
    return text->ref;
}

static void record_misuse(void)
{
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_lock();
    if (!misuse) {
        __atomic_store_n(&misuse,
                         iflame_records_reserve(TRACE_RECORD_MISUSE, sizeof *misuse, NEEDED_FOR_COUNTS, NULL),
                         __ATOMIC_RELEASE);
        iflame_records_publish();
    }
    iflame_unlock();
    iflame_bookkeeping_end(&work);
}

void iflame_misuse(enum trace_misuse_kind kind)
{
    /* Pairs with the release in record_misuse. */
    if (!__atomic_load_n(&misuse, __ATOMIC_ACQUIRE))
        record_misuse();
    if (misuse)
        SHARED_ADD(&misuse->counts[kind], 1);
}

void iflame_texts_restart(void)
{
    misuse = NULL;
    for (uint32_t i = 0; i < FIRST_OF_PROGRAM + program_texts; i++)
        iflame_texts[i].ref = 0;
}
