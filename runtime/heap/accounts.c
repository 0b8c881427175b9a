#include "runtime/heap/accounts.h"

#include "runtime/state/thread.h"
#include "runtime/trace/records.h"

enum { INDEX_DIVISOR = 1024 };

_Static_assert(sizeof(struct account) <= CACHE_LINE, "an account is a cell");

static uint32_t *chains;
static size_t mask;
/* Set once there was no room, so that the paths without an account cost no system call. */
static bool refused;

bool iflame_accounts_start(void)
{
    size_t size = iflame_budget_share(INDEX_DIVISOR);
    mask = size / sizeof *chains - 1;
    refused = false;
    chains = iflame_records_allocate_for_paths(size);
    return chains != NULL;
}

static uint32_t *chain_of(const struct account *key)
{
    uint64_t sum = key->node + key->thread + (uint64_t)key->heap->ref * 31 + (uintptr_t)key->type;
    return &chains[sum * HASH_FACTOR >> 32 & mask];
}

static uint32_t find(const struct account *key)
{
    /* Pairs with the release in add. */
    uint32_t cell = __atomic_load_n(chain_of(key), __ATOMIC_ACQUIRE);
    for (; cell; cell = iflame_account(cell)->next) {
        const struct account *account = iflame_account(cell);
        if (account->node == key->node && account->thread == key->thread && account->heap == key->heap &&
            account->type == key->type && account->flags == key->flags)
            break;
    }
    return cell;
}

/* With the process lock. */
static bool add(const struct account *key, uint32_t cell, enum record_need need)
{
    struct trace_account *record = iflame_records_reserve(TRACE_RECORD_ACCOUNT, sizeof *record, need, NULL);
    if (!record)
        return false;
    record->heap = key->heap->ref;
    record->type = key->type ? key->type->ref : 0;
    record->thread = key->thread;
    record->node = key->node;
    record->flags = key->flags;
    iflame_records_publish();
    struct account *account = iflame_account(cell);
    *account = *key;
    account->record = record;
    account->next = *chain_of(key);
    __atomic_store_n(chain_of(key), cell, __ATOMIC_RELEASE);
    return true;
}

bool iflame_account_add_shared(struct heap *heap)
{
    heap->shared_account = iflame_cell_take();
    return heap->shared_account && add(&(struct account){.heap = heap, .flags = TRACE_ACCOUNT_TRUNCATED},
                                       heap->shared_account, NEEDED_FOR_COUNTS);
}

/* Two threads may both make the account of one key, and a reader adds them up. */
static uint32_t make(const struct account *key)
{
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    if (key->type)
        iflame_text_ref(key->type);
    iflame_lock();
    bool is_current = key->heap->trace == iflame_header;
    uint32_t cell = is_current ? iflame_cell_take() : 0;
    bool added = cell && add(key, cell, NEEDED_FOR_PATHS);
    refused |= is_current && !added;
    iflame_unlock();
    iflame_bookkeeping_end(&work);
    return added ? cell : 0;
}

static void set_path(struct account *key, const struct thread *thread)
{
    const struct frame *root = iflame_stack_root(thread->stack);
    struct frame *frame = iflame_thread_top(thread);
    iflame_inherited_replace(frame);
    for (; frame->node == &iflame_no_node && frame != root; frame = iflame_open_frame(frame - 1))
        key->flags = TRACE_ACCOUNT_TRUNCATED;
    key->thread = thread->tree->ref;
    if (frame->node != &iflame_no_node)
        key->node = frame->node->details->ref;
}

uint32_t iflame_account_here(struct thread *thread, struct heap *heap, struct user_text *type)
{
    struct account key = {.heap = heap, .type = type};
    if (thread)
        set_path(&key, thread);
    uint32_t cell = find(&key);
    if (UNLIKELY(!cell) && !refused)
        cell = make(&key);
    return cell ? cell : heap->shared_account;
}

/* Returns the stamp, which is for that peak or a later one. */
static uint64_t raise_stamp(struct trace_account *record, uint64_t peak_number)
{
    uint64_t stamp = __atomic_load_n(&record->peak_stamp, __ATOMIC_ACQUIRE);
    while (stamp >> TRACE_TURN_BITS < peak_number) {
        uint64_t raised = peak_number << TRACE_TURN_BITS | (uint16_t)(stamp + 1);
        if (__atomic_compare_exchange_n(&record->peak_stamp, &stamp, raised, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            return raised;
    }
    return stamp;
}

/* The two words cannot be written at once, so a change from an earlier turn counts as 0. The stamp is read
 * after the change, and the exchange then fails rather than write over a later turn's. */
void iflame_account_change_since_peak(struct trace_account *record, uint64_t peak_number, int64_t bytes)
{
    uint64_t change = __atomic_load_n(&record->peak_change, __ATOMIC_ACQUIRE);
    uint64_t sum;
    do {
        uint64_t stamp = raise_stamp(record, peak_number);
        if (stamp >> TRACE_TURN_BITS != peak_number)
            return;
        sum = ((uint16_t)change == (uint16_t)stamp ? change : (uint16_t)stamp) +
              ((uint64_t)bytes << TRACE_TURN_BITS);
    } while (!__atomic_compare_exchange_n(&record->peak_change, &change, sum, true, __ATOMIC_ACQ_REL,
                                          __ATOMIC_ACQUIRE));
}
