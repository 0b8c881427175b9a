#include "runtime/process/recovery.h"

#include "runtime/inline/blocks.h"
#include "runtime/record/trees.h"
#include "runtime/settings/settings.h"
#include "runtime/store/store.h"
#include "runtime/system/clock.h"
#include "runtime/timeline/slowest.h"
#include "runtime/trace/records.h"

enum { NS_BETWEEN_TRIES = 5 * 1000 * 1000 };

static volatile uint32_t recoveries;
static volatile uint64_t next_try;

static void try_to_grow(uint64_t now)
{
    next_try = now + iflame_ticks_of(NS_BETWEEN_TRIES);
    if (!iflame_records_recover())
        return;
    iflame_slowest_try_again();
    recoveries++;
}

static void revive(struct thread *thread)
{
    struct tree *tree = thread->tree;
    tree->recoveries = recoveries;
    tree->refusals = 0;
    tree->may_adopt_truncated = true;
    tree->ring.is_off = iflame_settings.timeline_size == 0;
    iflame_tree_add_record(tree);
    thread->record = tree->record;
    iflame_blocks_try_again(thread);
}

void iflame_recover(struct thread *thread)
{
    uint64_t now = iflame_local.bookkeeping_start;
    bool may_grow = iflame_records_met_shortage && now >= next_try;
    if (LIKELY(!may_grow && !iflame_store_wants_retry(now) && thread->tree->recoveries == recoveries))
        return;
    iflame_lock();
    if (iflame_store_wants_retry(now) && iflame_store_retry())
        iflame_records_add_places();
    if (may_grow)
        try_to_grow(now);
    if (thread->tree->recoveries != recoveries)
        revive(thread);
    iflame_unlock();
}
