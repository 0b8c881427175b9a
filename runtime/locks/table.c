#include "runtime/locks/table.h"

#include "runtime/trace/records.h"

/* An address can be in any way of one set. */
enum { WAYS = 8, CONTENDED_SETS = 512, BIRTH_SETS = 1024 };

struct contended_set {
    uintptr_t addresses[WAYS]; /* 0 in a free way */
    struct contended_lock locks[WAYS];
};

/* Where locks were initialized. One that finds its set full is left out. */
struct birth_set {
    uintptr_t addresses[WAYS];
    struct lock_place places[WAYS];
};

uint32_t iflame_contended_counts[CONTENDED_COUNTS];

static struct lock_table {
    struct contended_lock spare;
    /* These two are NULL until they are needed. */
    struct contended_set *contended;
    struct birth_set *births;
    bool refused;
    uint32_t evictions;
} table;

bool iflame_lock_table_start(void)
{
    for (size_t i = 0; table.contended && i < CONTENDED_COUNTS; i++)
        if (iflame_contended_counts[i]) /* or a forked child would copy every page */
            iflame_contended_counts[i] = 0;
    table = (struct lock_table){.spare = {.entry = iflame_lock_records_start(), .has_unseen_holders = true}};
    return table.spare.entry != NULL;
}

/* WAYS if it is not there. Pairs with the release in fill_way. */
static uint32_t way_of(const uintptr_t *addresses, uintptr_t address)
{
    uint32_t way = 0;
    while (way < WAYS && __atomic_load_n(&addresses[way], __ATOMIC_ACQUIRE) != address)
        way++;
    return way;
}

static struct contended_set *contended_set(uintptr_t address)
{
    struct contended_set *sets = __atomic_load_n(&table.contended, __ATOMIC_ACQUIRE);
    return sets ? &sets[iflame_lock_hash(address) % CONTENDED_SETS] : NULL;
}

static struct birth_set *birth_set(uintptr_t address)
{
    struct birth_set *sets = __atomic_load_n(&table.births, __ATOMIC_ACQUIRE);
    return sets ? &sets[iflame_lock_hash(address) % BIRTH_SETS] : NULL;
}

/* With the process lock. */
static void *allocate(size_t size)
{
    void *memory = table.refused ? NULL : iflame_allocate(size);
    table.refused = !memory;
    return memory;
}

struct contended_lock *iflame_contended_find(uintptr_t address)
{
    struct contended_set *set = contended_set(address);
    uint32_t way = set ? way_of(set->addresses, address) : WAYS;
    return way < WAYS ? &set->locks[way] : NULL;
}

static void set_watched(struct contended_lock *lock, uintptr_t address, bool is_watched)
{
    if (lock != &table.spare &&
        __atomic_exchange_n(&lock->is_watched, is_watched, __ATOMIC_SEQ_CST) != is_watched)
        __atomic_fetch_add(iflame_contended_count(address), is_watched ? 1 : UINT32_MAX, __ATOMIC_SEQ_CST);
}

void iflame_contended_watch(struct contended_lock *lock, uintptr_t address)
{
    lock->quiet_takes = 0;
    set_watched(lock, address, true);
}

/* A waiter that comes meanwhile has either added to the debt, or has yet to watch the lock once more. */
void iflame_contended_note_quiet(struct contended_lock *lock, uintptr_t address)
{
    if (LIKELY(++lock->quiet_takes != 0) || lock->debt || lock->reader_debt_ns)
        return;
    lock->last_holder = lock->reader_share_ns = 0;
    set_watched(lock, address, false);
    if (__atomic_load_n(&lock->debt, __ATOMIC_SEQ_CST))
        set_watched(lock, address, true);
}

static void empty_way(struct contended_set *set, uint32_t way)
{
    uintptr_t address = __atomic_exchange_n(&set->addresses[way], 0, __ATOMIC_RELAXED);
    if (address)
        set_watched(&set->locks[way], address, false);
}

/* A thread that has just found the way's earlier lock may still add to its debt, so that stays. */
static void fill_way(struct contended_set *set, uint32_t way, uintptr_t address,
                     const struct lock_entry *entry, bool has_unseen_holders)
{
    struct contended_lock *lock = &set->locks[way];
    empty_way(set, way);
    lock->entry = entry;
    lock->last_holder = lock->reader_share_ns = 0;
    lock->has_unseen_holders = has_unseen_holders;
    __atomic_store_n(&set->addresses[way], address, __ATOMIC_RELEASE);
    lock->is_watched = false;
    iflame_contended_watch(lock, address);
}

/* A lock with an ordinal would come back under another. */
static uint32_t choose_way(const struct contended_set *set)
{
    uint32_t chosen = WAYS;
    table.evictions++;
    for (uint32_t i = 0; i < WAYS; i++) {
        uint32_t way = (table.evictions + i) % WAYS;
        const struct contended_lock *lock = &set->locks[way];
        if (lock->debt || lock->reader_debt_ns)
            continue;
        if (!set->addresses[way])
            return way;
        if (!lock->entry->lock->ordinal)
            chosen = way;
    }
    return chosen;
}

struct contended_lock *iflame_contended_add(uintptr_t address, uint32_t flags, bool has_unseen_holders)
{
    const struct birth_set *births = birth_set(address);
    uint32_t birth = births ? way_of(births->addresses, address) : WAYS;
    const struct lock_place origin = birth < WAYS ? births->places[birth] : iflame_lock_place();
    flags |= birth < WAYS ? TRACE_LOCK_MADE : 0;

    struct lock_work work;
    iflame_lock_work_begin(&work);
    iflame_lock();
    if (!table.contended)
        __atomic_store_n(&table.contended, allocate(CONTENDED_SETS * sizeof *table.contended),
                         __ATOMIC_RELEASE);
    struct contended_set *set = contended_set(address);
    uint32_t way = set ? way_of(set->addresses, address) : WAYS;
    if (set && way == WAYS && (way = choose_way(set)) < WAYS)
        fill_way(set, way, address, iflame_lock_record(address, flags, origin), has_unseen_holders);
    iflame_unlock();
    iflame_lock_work_end(&work);
    return way < WAYS ? &set->locks[way] : &table.spare;
}

void iflame_lock_table_note_death(uintptr_t address)
{
    struct contended_set *set = contended_set(address);
    uint32_t way = set ? way_of(set->addresses, address) : WAYS;
    if (way < WAYS)
        empty_way(set, way);
    struct birth_set *births = birth_set(address);
    way = births ? way_of(births->addresses, address) : WAYS;
    if (way < WAYS)
        __atomic_store_n(&births->addresses[way], 0, __ATOMIC_RELAXED);
}

__attribute__((noinline)) static void start_births(void)
{
    struct lock_work work;
    iflame_lock_work_begin(&work);
    iflame_lock();
    if (!table.births)
        __atomic_store_n(&table.births, allocate(BIRTH_SETS * sizeof *table.births), __ATOMIC_RELEASE);
    iflame_unlock();
    iflame_lock_work_end(&work);
}

/* No other thread may use the lock yet, and so none reads its place meanwhile. */
void iflame_lock_table_note_birth(uintptr_t address)
{
    iflame_lock_table_note_death(address);
    const struct lock_place place = iflame_local.thread ? iflame_lock_place() : (struct lock_place){0};
    if (!place.node || place.node->details->depth == 0)
        return;
    if (!table.births && !table.refused)
        start_births();
    struct birth_set *births = birth_set(address);
    uint32_t way = births ? way_of(births->addresses, 0) : WAYS;
    if (way < WAYS && __atomic_compare_exchange_n(&births->addresses[way], &(uintptr_t){0}, address, false,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        births->places[way] = place;
}
