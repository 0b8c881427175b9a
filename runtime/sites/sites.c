#include "runtime/sites/sites.h"

#include "runtime/state/tree.h"
#include "runtime/system/lock.h"
#include "runtime/timeline/history.h"
#include "runtime/timeline/journal.h"
#include "runtime/trace/records.h"

enum { SMALLEST_TABLE = 16, SMALLEST_BLOCK = 4, LARGEST_BLOCK = 1024, SKIPPED_TRIES = 512 };

/* Of the process's sites for instructions; see site_for_sample. */
enum { FREE_INSTRUCTIONS = 32768, INSTRUCTIONS_PER_HALVING = 2048, MOST_HALVINGS = 24 };
static struct {
    uint32_t generation, count;
} instructions;

struct site_slot {
    struct trace_site *site;
    trace_ref ref;
    uint32_t hash;
};

static uint32_t hash_of(struct site_key key)
{
    uint64_t mixed = ((uint64_t)key.parent << 32 | (key.code ^ key.call)) * HASH_FACTOR;
    return (uint32_t)((mixed ^ mixed >> 32 ^ (key.address * 8 + key.kind)) * HASH_FACTOR >> 32);
}

static bool has_key(const struct trace_site *site, struct site_key key)
{
    return site->parent == key.parent && site->address == key.address && site->code == key.code &&
           site->kind == key.kind && site->call == key.call;
}

static const struct site_slot *find(const struct site_table *table, struct site_key key, uint32_t hash)
{
    for (uint32_t at = hash; table->capacity; at++) {
        const struct site_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->site)
            break;
        if (slot->hash == hash && has_key(slot->site, key))
            return slot;
    }
    return NULL;
}

static const struct site_slot *insert(struct site_table *table, struct site_slot slot)
{
    uint32_t at = slot.hash & (table->capacity - 1);
    while (table->slots[at].site)
        at = (at + 1) & (table->capacity - 1);
    table->slots[at] = slot;
    return &table->slots[at];
}

static bool grow_table(struct tree *tree, enum site_rank rank)
{
    struct site_table *table = &tree->sites;
    const struct site_slot *old = table->slots;
    uint32_t old_capacity = table->capacity;
    uint32_t capacity = old_capacity ? old_capacity * 2 : SMALLEST_TABLE;
    struct site_slot *slots =
        iflame_arena_take_or_exceed(&tree->arena, capacity * sizeof *slots, rank == SITE_VITAL);
    if (!slots)
        return false;
    table->slots = slots;
    table->capacity = capacity;
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i].site)
            insert(table, old[i]);
    return true;
}

static bool add_block(struct tree *tree, enum site_rank rank)
{
    struct site_table *table = &tree->sites;
    uint32_t capacity = table->count / 4 + SMALLEST_BLOCK;
    uint64_t largest = iflame_smaller(iflame_records_step() / sizeof *table->next, LARGEST_BLOCK);
    bool is_short = iflame_records_fullness >= FULLNESS_NEW_FUNCTIONS_ONLY;
    capacity = (uint32_t)iflame_smaller(capacity, is_short ? SMALLEST_BLOCK : largest);
    size_t size = sizeof(struct trace_sites) + capacity * sizeof *table->next;
    trace_ref ref;
    iflame_lock();
    enum record_need need = rank == SITE_VITAL ? iflame_records_need_for_time(size) : NEEDED_FOR_PATHS;
    struct trace_sites *record = iflame_records_reserve(TRACE_RECORD_SITES, size, need, &ref);
    if (record) {
        record->thread = tree->ref;
        record->capacity = table->room = capacity;
        record->sites_at = sizeof *record;
        record->site_stride = sizeof *table->next;
        iflame_records_publish();
        table->next = (struct trace_site *)(record + 1);
        table->next_ref = ref + (trace_ref)(sizeof *record / TRACE_ALIGNMENT);
    }
    iflame_unlock();
    return record != NULL;
}

/* A sample may ask for a site under each of its callers, and each refusal by the disk takes system calls. */
static bool try_block(struct tree *tree, enum site_rank rank)
{
    uint16_t *tries_to_skip = &tree->sites.tries_to_skip[rank == SITE_VITAL];
    if (*tries_to_skip && iflame_records_met_shortage) {
        --*tries_to_skip;
        return false;
    }
    bool is_added = add_block(tree, rank);
    *tries_to_skip = is_added ? 0 : SKIPPED_TRIES;
    return is_added;
}

static const struct site_slot *add(struct tree *tree, struct site_key key, uint32_t hash)
{
    struct site_table *table = &tree->sites;
    uint32_t limit = key.rank == SITE_MAIN ? FULLNESS_NEW_FUNCTIONS_ONLY : FULLNESS_MAIN_SITES_ONLY;
    if (!tree->ref || (key.rank != SITE_VITAL && iflame_records_fullness >= limit) ||
        (!table->room && !try_block(tree, key.rank)) ||
        (table->count >= table->capacity / 2 && !grow_table(tree, key.rank)))
        return NULL;
    struct site_slot slot = {table->next++, table->next_ref, hash};
    table->next_ref += (trace_ref)(sizeof *slot.site / TRACE_ALIGNMENT);
    table->room--;
    table->count++;
    slot.site->parent = key.parent;
    slot.site->code = key.code;
    slot.site->address = key.address;
    slot.site->call = key.call;
    /* Pairs with a reader of the live file, which skips a site without a kind. */
    __atomic_store_n(&slot.site->kind, key.kind, __ATOMIC_RELEASE);
    return insert(table, slot);
}

struct trace_site *iflame_site(struct tree *tree, struct site_key key, trace_ref *ref)
{
    uint32_t hash = hash_of(key);
    const struct site_slot *slot = find(&tree->sites, key, hash);
    if (!slot && !(slot = add(tree, key, hash)))
        return NULL;
    *ref = slot->ref;
    return slot->site;
}

/* A second slot for the newest site of a parent's instructions, under a hash of its own. NULL if it has none.
 */
static struct site_slot *find_stand_in(const struct site_table *table, trace_ref parent, uint32_t hash)
{
    for (uint32_t at = hash; table->capacity; at++) {
        struct site_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->site)
            break;
        if (slot->hash == hash && slot->site->parent == parent && slot->site->kind == TRACE_SITE_SAMPLE)
            return slot;
    }
    return NULL;
}

/* Whether a new instruction gets a site: if its path has just had another, as when it has turned hot, and
 * else ever more seldom. */
static bool earns_site(struct site_table *table, trace_ref parent, uint32_t beyond_free)
{
    enum { RECENT = sizeof table->recent_parents / sizeof *table->recent_parents };
    unsigned hits = 0;
    for (size_t i = 0; i < RECENT; i++)
        hits += table->recent_parents[i] == parent;
    table->recent_parents[table->rare_samples++ % RECENT] = parent;
    uint64_t halvings = iflame_smaller(1 + beyond_free / INSTRUCTIONS_PER_HALVING, MOST_HALVINGS);
    return hits >= RECENT / 2 || table->rare_samples % (1U << halvings) == 0;
}

/* A long run would meet ever more rare instructions on its paths. So once there are many sites, most samples
 * at new instructions go to the site that their path got last. That was itself a sample at a new instruction,
 * so it stands for them without bias, and each path keeps its time. */
static const struct site_slot *site_for_sample(struct tree *tree, struct site_key key, uint32_t hash)
{
    if (instructions.generation != iflame_trace_generation) {
        instructions.count = 0;
        instructions.generation = iflame_trace_generation;
    }
    struct site_table *table = &tree->sites;
    uint32_t count = __atomic_load_n(&instructions.count, __ATOMIC_RELAXED);
    uint32_t stand_in_hash = hash_of((struct site_key){.parent = key.parent});
    struct site_slot *stand_in = find_stand_in(table, key.parent, stand_in_hash);
    if (stand_in && !earns_site(table, key.parent, count - FREE_INSTRUCTIONS))
        return stand_in;
    const struct site_slot *added = add(tree, key, hash);
    if (!added)
        return NULL;
    SHARED_ADD(&instructions.count, 1);
    if (count < FREE_INSTRUCTIONS)
        return added;
    struct site_slot second = {added->site, added->ref, stand_in_hash};
    if ((stand_in = find_stand_in(table, key.parent, stand_in_hash))) { /* the table may have grown */
        *stand_in = second;
    } else {
        insert(table, second);
        table->count++;
    }
    return added;
}

/* A signal handler may replace the table with a larger one, and the old one stays readable. */
struct trace_site *iflame_site_find(const struct tree *tree, struct site_key key, trace_ref *ref)
{
    struct site_table table = {.capacity = tree->sites.capacity};
    SIGNAL_FENCE();
    table.slots = tree->sites.slots;
    const struct site_slot *slot = find(&table, key, hash_of(key));
    if (slot && ref)
        *ref = slot->ref;
    return slot ? slot->site : NULL;
}

bool iflame_site_add(struct tree *tree, struct site_key key, uint64_t count, uint64_t ns)
{
    uint32_t hash = hash_of(key);
    const struct site_slot *slot = find(&tree->sites, key, hash);
    if (!slot &&
        !(slot = key.kind == TRACE_SITE_SAMPLE ? site_for_sample(tree, key, hash) : add(tree, key, hash)))
        return false;
    slot->site->count += count;
    slot->site->ns += ns;
    iflame_history_add(tree, slot->ref, key.kind, ns);
    iflame_journal_add(slot->site, slot->ref, ns);
    return true;
}
