#include "runtime/heap/ledger.h"

#include "runtime/heap/accounts.h"
#include "runtime/heap/blocks.h"
#include "runtime/heap/heaps.h"
#include "runtime/heap/update.h"
#include "runtime/record/fibers.h"

/* A declared size may be anything, and a heap's level has 48 bits. */
#define LARGEST_BLOCK (UINT64_C(1) << 44)

static const struct block no_block;

bool iflame_ledger_ready(struct thread **thread)
{
    if (iflame_local.muted)
        return false;
    *thread = iflame_thread_ready(0);
    if (*thread && (*thread)->fiber)
        iflame_fibers_catch_up();
    return iflame_heap_update_begin();
}

void iflame_ledger_free(struct block block)
{
    if (block.account)
        iflame_heap_replace(block, no_block);
}

static void note_untracked(struct heap *heap, uint64_t size)
{
    SHARED_ADD(&heap->record->untracked_blocks, 1);
    SHARED_ADD(&heap->record->untracked_bytes, size);
}

static void clear_address(struct heap *heap, uintptr_t address)
{
    struct block stale = iflame_blocks_take(heap, address);
    if (UNLIKELY(stale.account)) {
        SHARED_ADD(&heap->record->missed_frees, 1);
        iflame_ledger_free(stale);
    }
}

void iflame_ledger_put_back(struct block block, uintptr_t address)
{
    if (!block.account)
        return;
    struct heap *heap = iflame_account(block.account)->heap;
    clear_address(heap, address);
    if (!iflame_blocks_put(address, block)) {
        note_untracked(heap, block.size);
        iflame_ledger_free(block);
    }
}

void iflame_ledger_allocate(struct thread *thread, struct heap *heap, struct block old, uintptr_t address,
                            uint64_t size, struct user_text *type)
{
    clear_address(heap, address);
    /* If a signal handler forked amid a realloc, the old block is the parent's. */
    if (old.account && iflame_account(old.account)->heap != heap)
        old = no_block;
    if (thread && thread->suspended) {
        SHARED_ADD(&heap->record->paused_allocations, 1);
        iflame_ledger_free(old);
        return;
    }
    if (old.account)
        type = iflame_account(old.account)->type;
    struct block block = {size, iflame_account_here(thread, heap, type)};
    iflame_heap_count(block);
    if (LIKELY(size <= LARGEST_BLOCK && iflame_blocks_put(address, block))) {
        iflame_heap_replace(old, block);
    } else {
        note_untracked(heap, size);
        iflame_ledger_free(old);
    }
}

struct block iflame_ledger_take(struct heap *heap, uintptr_t address)
{
    struct block block = iflame_blocks_take(heap, address);
    if (LIKELY(block.account) || !address)
        return block;
    /* When a thread ends, glibc passes the blocks in its cache to free once more. */
    const struct thread *thread = iflame_thread_recording();
    if (thread && thread->record->running)
        SHARED_ADD(&heap->record->unknown_frees, 1);
    return block;
}
