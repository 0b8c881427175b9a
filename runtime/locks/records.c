#include "runtime/locks/records.h"

#include "runtime/trace/modules.h"
#include "runtime/trace/records.h"

enum {
    MOST_APART = 256, /* of variables, and again of other locks */
    MOST_APART_FROM_ONE_PATH = 16,
    MOST_LOCKS = 2048,
    MOST_ACCOUNTS = 65536,
    VITAL_RECORDS = 128,
    CHAINS = 4096,
};

static struct lock_records {
    struct lock_entry **chains; /* or NULL until the first entry */
    uint32_t locks, variables, others_apart, accounts;
    bool refused; /* there was no room, so that a path without an account costs no system call */
    struct lock_entry rest;
} records;

const struct lock_entry *iflame_lock_records_start(void)
{
    trace_ref ref;
    struct trace_lock *lock =
        iflame_records_reserve(TRACE_RECORD_LOCK, sizeof *lock, NEEDED_FOR_COUNTS, &ref);
    if (!lock)
        return NULL;
    lock->flags = TRACE_LOCK_OTHERS | TRACE_LOCK_MERGED;
    iflame_records_publish();
    records = (struct lock_records){.rest = {.tally = &lock->unplaced, .lock = lock, .ref = ref}};
    return &records.rest;
}

/* The acquires pair with the releases in reserve and publish. */
static const struct lock_entry *find(uint64_t key, bool is_lock)
{
    struct lock_entry **chains = __atomic_load_n(&records.chains, __ATOMIC_ACQUIRE);
    const struct lock_entry *entry =
        chains ? __atomic_load_n(&chains[iflame_lock_hash(key) % CHAINS], __ATOMIC_ACQUIRE) : NULL;
    while (entry && (entry->key != key || (entry->lock != NULL) != is_lock))
        entry = entry->next;
    return entry;
}

/* Returns a record, and its entry. The first few get room even when paths get none. */
static void *reserve(enum trace_record_type type, size_t size, struct lock_entry **entry)
{
    if (!records.chains && !records.refused)
        __atomic_store_n(&records.chains, iflame_allocate(CHAINS * sizeof(uintptr_t)), __ATOMIC_RELEASE);
    *entry = records.chains && !records.refused ? iflame_allocate(sizeof **entry) : NULL;
    enum record_need need = records.locks + records.accounts < VITAL_RECORDS
                                ? iflame_records_need_for_time(size)
                                : NEEDED_FOR_PATHS;
    void *record = *entry ? iflame_records_reserve(type, size, need, &(*entry)->ref) : NULL;
    records.refused = !record;
    return record;
}

static const struct lock_entry *publish(struct lock_entry *entry, uint64_t key,
                                        struct trace_lock_tally *tally)
{
    iflame_records_publish();
    struct lock_entry **chain = &records.chains[iflame_lock_hash(key) % CHAINS];
    entry->tally = tally;
    entry->key = key;
    entry->next = *chain;
    __atomic_store_n(chain, entry, __ATOMIC_RELEASE);
    return entry;
}

static const struct lock_entry *add_lock(uint64_t key, struct trace_lock model)
{
    struct lock_entry *entry;
    struct trace_lock *lock =
        records.locks < MOST_LOCKS ? reserve(TRACE_RECORD_LOCK, sizeof *lock, &entry) : NULL;
    if (!lock)
        return &records.rest;
    records.locks++;
    model.record = lock->record;
    *lock = model;
    entry->lock = lock;
    return publish(entry, key, &lock->unplaced);
}

/* The same for the nodes that different threads have for one path. */
static uint64_t key_of_path(const struct node *node, uint32_t flags)
{
    uint64_t key = flags;
    for (; node && node->details->depth > 0; node = node->parent)
        key = (key << 7 | key >> 57) * 31 + node->address;
    return key * (MOST_APART_FROM_ONE_PATH + 1);
}

const struct lock_entry *iflame_lock_record(uintptr_t address, uint32_t flags, struct lock_place origin)
{
    bool has_room = records.accounts < MOST_ACCOUNTS / 2;
    const struct module *module = iflame_module_at(address);
    if (module) {
        uint64_t key = ~((uint64_t)module->ref << 32 ^ (address - module->bias));
        const struct lock_entry *known = find(key, true);
        if (known)
            return known;
        if (has_room && records.variables < MOST_APART) {
            records.variables++;
            return add_lock(key, (struct trace_lock){.flags = flags & TRACE_LOCK_READ_WRITE,
                                                     .module = module->ref,
                                                     .address = address - module->bias});
        }
    }
    struct trace_lock model = {.flags = flags,
                               .thread = (trace_ref)(origin.path >> 32),
                               .node = (trace_ref)origin.path,
                               .ordinal = 1};
    uint64_t key = key_of_path(origin.node, flags);
    const struct lock_entry *merged = find(key, true);
    if (merged)
        return merged;
    while (model.ordinal <= MOST_APART_FROM_ONE_PATH && find(key + model.ordinal, true))
        model.ordinal++;
    if (!module && has_room && model.ordinal <= MOST_APART_FROM_ONE_PATH &&
        records.others_apart < MOST_APART) {
        records.others_apart++;
        return add_lock(key + model.ordinal, model);
    }
    model.flags |= TRACE_LOCK_MERGED;
    model.ordinal = 0;
    return add_lock(key, model);
}

__attribute__((noinline)) static const struct lock_entry *add_account(const struct lock_entry *lock,
                                                                      uint64_t path, uint64_t key)
{
    struct lock_work work;
    iflame_lock_work_begin(&work);
    iflame_lock();
    const struct lock_entry *found = find(key, false);
    struct lock_entry *entry;
    struct trace_lock_account *account =
        found ? NULL : reserve(TRACE_RECORD_LOCK_ACCOUNT, sizeof *account, &entry);
    if (account) {
        records.accounts++;
        account->lock = lock->ref;
        account->thread = (trace_ref)(path >> 32);
        account->node = (trace_ref)path;
        found = publish(entry, key, &account->tally);
    }
    iflame_unlock();
    iflame_lock_work_end(&work);
    return found ? found : lock;
}

const struct lock_entry *iflame_lock_account(const struct lock_entry *lock, uint64_t path)
{
    /* A node tells its thread, which stands in where there is no node. */
    trace_ref node = (trace_ref)path;
    uint64_t key =
        (uint64_t)lock->ref << 32 | (node > TRACE_LOCK_PATH_TRUNCATED ? node : (path >> 32) + node);
    const struct lock_entry *account = path ? find(key, false) : lock;
    if (account)
        return account;
    return records.refused || records.accounts >= MOST_ACCOUNTS ? lock : add_account(lock, path, key);
}
