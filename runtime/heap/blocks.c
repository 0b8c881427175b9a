#include "runtime/heap/blocks.h"

#include "runtime/heap/accounts.h"
#include "runtime/heap/cells.h"
#include "runtime/settings/settings.h"
#include "runtime/system/kernel.h"
#include "runtime/trace/records.h"

#include <sys/mman.h>

enum {
    SLOTS = 3,
    /* The blocks of one granule share a chain, and those of one region have neighbouring chains. So the table
     * is as local as the program's use of its heap, and a range of addresses is quick to find. */
    GRANULE_BITS = 7,
    REGION_BITS = 20,
    /* In eighths of the budget, the chains' first buckets take one and the others up to three. */
    TABLE_DIVISOR = 8,
    CHAIN_SHARES = 3,
};

/* Values of an address that are none. */
#define VACANT ((uintptr_t)0)
#define CLAIMED UINTPTR_MAX

/* A chain only grows, and its slots are used again. */
struct bucket {
    _Alignas(CACHE_LINE) uint64_t sizes[SLOTS];
    uintptr_t addresses[SLOTS];
    uint32_t accounts[SLOTS];
    uint32_t next; /* a cell */
};

_Static_assert(sizeof(struct bucket) == CACHE_LINE, "a bucket is a cell");

static struct bucket *table;
static size_t mask;

bool iflame_blocks_start(void)
{
    size_t size = iflame_budget_share(TABLE_DIVISOR);
    mask = size / sizeof *table - 1;
    table = iflame_records_allocate_share(size);
    /* A child has no use for it, and a fork would have the parent copy each page that it writes again. */
    if (table && size >= SEPARATELY_MAPPED_SIZE)
        SYSCALL(madvise, table, size, MADV_WIPEONFORK);
    return table != NULL;
}

static struct bucket *chain_of(uintptr_t address)
{
    uint64_t offset = (uint64_t)(address >> REGION_BITS) * HASH_FACTOR >> 32;
    return &table[((address >> GRANULE_BITS) + offset) & mask];
}

/* The acquire pairs with the release in lengthen. */
static struct bucket *next_of(const struct bucket *bucket)
{
    uint32_t next = __atomic_load_n(&bucket->next, __ATOMIC_ACQUIRE);
    return next ? iflame_cell(next) : NULL;
}

/* The acquire pairs with the release in fill. */
static uintptr_t address_in(const struct bucket *bucket, int slot)
{
    return __atomic_load_n(&bucket->addresses[slot], __ATOMIC_ACQUIRE);
}

static bool exchange_address(struct bucket *bucket, int slot, uintptr_t old, uintptr_t address)
{
    return __atomic_compare_exchange_n(&bucket->addresses[slot], &old, address, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_RELAXED);
}

/* Another heap may have a block at the same address, whose slot can change hands meanwhile. */
static struct block vacate(struct bucket *bucket, int slot, const struct heap *heap, uintptr_t address)
{
    struct block block = {bucket->sizes[slot], __atomic_load_n(&bucket->accounts[slot], __ATOMIC_ACQUIRE)};
    bool taken =
        iflame_account(block.account)->heap == heap && exchange_address(bucket, slot, address, VACANT);
    return taken ? block : (struct block){0};
}

struct block iflame_blocks_take(const struct heap *heap, uintptr_t address)
{
    struct block block = {0};
    if (address == VACANT || address == CLAIMED)
        return block;
    for (struct bucket *bucket = chain_of(address); bucket && !block.account; bucket = next_of(bucket))
        for (int slot = 0; slot < SLOTS && !block.account; slot++)
            if (address_in(bucket, slot) == address)
                block = vacate(bucket, slot, heap, address);
    return block;
}

static bool fill(struct bucket *bucket, uintptr_t address, struct block block)
{
    for (int slot = 0; slot < SLOTS; slot++) {
        if (address_in(bucket, slot) != VACANT || !exchange_address(bucket, slot, VACANT, CLAIMED))
            continue;
        bucket->sizes[slot] = block.size;
        /* These pair with the acquires in vacate and address_in. */
        __atomic_store_n(&bucket->accounts[slot], block.account, __ATOMIC_RELEASE);
        __atomic_store_n(&bucket->addresses[slot], address, __ATOMIC_RELEASE);
        return true;
    }
    return false;
}

static bool lengthen(struct bucket *bucket)
{
    uint32_t cell = iflame_cell_take_unlocked(iflame_settings.budget / TABLE_DIVISOR * CHAIN_SHARES);
    while (cell && bucket &&
           !__atomic_compare_exchange_n(&bucket->next, &(uint32_t){0}, cell, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        bucket = next_of(bucket);
    return cell != 0;
}

/* Here and in lengthen, a chain can end early: in a child that a signal handler has forked, the table is
 * wiped. */
bool iflame_blocks_put(uintptr_t address, struct block block)
{
    if (address == VACANT || address == CLAIMED)
        return false;
    for (struct bucket *bucket = chain_of(address); bucket; bucket = next_of(bucket)) {
        if (fill(bucket, address, block))
            return true;
        if (!next_of(bucket) && !lengthen(bucket))
            break;
    }
    return false;
}

static void take_from_chain(struct bucket *bucket, const struct heap *heap, uintptr_t first, uintptr_t last,
                            void (*taken)(struct block))
{
    for (; bucket; bucket = next_of(bucket)) {
        for (int slot = 0; slot < SLOTS; slot++) {
            uintptr_t address = address_in(bucket, slot);
            if (address == VACANT || address == CLAIMED || address < first || address > last)
                continue;
            struct block block = vacate(bucket, slot, heap, address);
            if (block.account)
                taken(block);
        }
    }
}

void iflame_blocks_take_range(const struct heap *heap, uintptr_t first, uintptr_t last,
                              void (*taken)(struct block))
{
    uintptr_t further_granules = (last >> GRANULE_BITS) - (first >> GRANULE_BITS);
    bool whole_table = further_granules >= mask;
    for (uintptr_t i = 0; i <= (whole_table ? mask : further_granules); i++)
        take_from_chain(whole_table ? &table[i] : chain_of(first + (i << GRANULE_BITS)), heap, first, last,
                        taken);
}
