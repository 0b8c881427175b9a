/* Puts a heap's accounts on their paths. */
#include "post/read/recorded/heap/heap.h"

bool account_is_wanted(const struct trace_import *import, const struct account_entry *account)
{
    return account->heap == import->heap &&
           (account->record.allocations || account->record.live_bytes || account->peak_bytes);
}

uint32_t path_of_account(const struct thread_import *thread, const struct account_entry *account)
{
    uint32_t path = find_path(thread, account->record.node);
    return path != MAP_ABSENT ? path : 0;
}

void use_allocating_paths(struct thread_import *thread)
{
    for (const struct account_entry *account = thread->entry->accounts; account; account = account->next) {
        if (!account_is_wanted(thread->import, account))
            continue;
        uint32_t path = path_of_account(thread, account);
        if (account->record.node && !path)
            trace_file_note_mismatch(&thread->import->trace, account->ref);
        if (!is_root(thread, path))
            use_path(thread, path);
        thread->has_calls = true;
    }
}

static void record_account(struct measures *measures, const struct heap_entry *heap,
                           const struct account_entry *account)
{
    measures_record(measures, METRIC_ALLOC_BYTES, account->record.bytes);
    measures_record(measures, METRIC_ALLOC_COUNT, account->record.allocations);
    measures_record(measures, METRIC_LEAKED_BYTES, account->record.live_bytes);
    if (heap->record.greatest_bytes != HEAP_UNKNOWN)
        measures_record(measures, METRIC_PEAK_BYTES, account->peak_bytes);
}

void charge_account(const struct trace_import *import, const struct account_entry *account, struct tree *tree,
                    uint32_t node)
{
    struct frames *frames = &import->profile->frames;
    if (account->record.flags & TRACE_ACCOUNT_TRUNCATED)
        node = tree_child(tree, node, frames_intern_truncated(frames));
    else if (node == ROOT_NODE)
        node = tree_child(tree, node, frames_intern_marker(frames, FRAME_UNPLACED, "[outside every call]"));
    if (account->type) {
        SCOPED_FREE char *name = allocate_text("[type %s]", account->type);
        node = tree_child(tree, node, frames_intern_marker(frames, FRAME_TYPE, name));
    }
    record_account(&tree->nodes[node].measures, account->heap, account);
}

static void fill_in_zeros(const struct trace_import *import, struct tree *tree)
{
    static const struct account_entry none;
    for (uint32_t i = 1; i < tree->count; i++)
        if (measures_know(&tree->nodes[i].measures, METRIC_CALLS))
            record_account(&tree->nodes[i].measures, import->heap, &none);
}

void finish_accounts(const struct trace_import *import)
{
    if (!import->heap)
        return;
    for (struct thread *thread = import->run->threads; thread; thread = thread->next)
        if (thread->thread_count)
            fill_in_zeros(import, &thread->tree);

    struct thread *holder = NULL;
    for (const struct account_entry *account = import->trace.accounts; account; account = account->next) {
        if (!account_is_wanted(import, account))
            continue;
        if (!holder) {
            holder = profile_add_thread(import->profile, import->run, "[no thread]", 0);
            holder->thread_count = 0;
        }
        charge_account(import, account, &holder->tree, ROOT_NODE);
    }
}
