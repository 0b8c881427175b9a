#include "post/read/recorded/locks/locks.h"

#include "post/read/recorded/locks/tallies.h"
#include "post/support/hash.h"
#include "post/support/pointer_map.h"
#include "symbolizer/names/demangle.h"

#include <inttypes.h>

enum { DEEPEST_PATH = 256 };

static void name_variable(const struct trace_import *import, const struct lock_entry *entry,
                          struct lock *lock)
{
    struct arena *arena = &import->profile->arena;
    const struct trace_module *record = &entry->module->record;
    const struct module_identity identity = {entry->module->path, record->build_id, record->build_id_size,
                                             record->file_size, record->modified_ns};
    struct symbolizer *symbolizer =
        module_cache_open(&import->reader->modules, &identity, import->trace.path, &(enum module_status){0});
    const char *module = basename(identity.path);
    const struct variable *found =
        symbolizer ? symbolizer_variable_at(symbolizer, entry->record.address) : NULL;
    const struct variable variable = found ? *found : (struct variable){.linkage_name = module};
    SCOPED_FREE char *demangled = found ? demangle_name(variable.linkage_name) : NULL;
    const char *name = demangled ? demangled : variable.linkage_name;
    uint64_t offset = entry->record.address - variable.address;
    lock->variable = offset ? arena_print(arena, "%s+0x%" PRIx64, name, offset) : arena_copy(arena, name);
    lock->home = arena_copy(arena, variable.unit_name ? variable.unit_name : module);
    lock->id = hash_text(variable.linkage_name, hash_text(lock->home, hash_text(module, offset)));
}

static bool is_recorded(const struct thread_entry *thread)
{
    return thread && !(thread->record.flags & TRACE_THREAD_LEFT_OUT);
}

static bool has_figures(const struct lock_account_entry *account)
{
    return account->record.tally.waited_ns || account->record.tally.caused_ns || account->is_waiting;
}

/* A holder that has yet to release the lock is charged on the path that its thread is on. */
static void add_holder(struct trace_file *trace, struct lock_entry *lock, uint64_t ns,
                       struct thread_entry *thread)
{
    struct lock_account_entry *holder = arena_allocate(&trace->arena, 1, sizeof(*holder));
    *holder = (struct lock_account_entry){
        .record.tally.caused_ns = ns, .lock = lock, .thread = thread, .is_holding = true};
    for (const struct lock_account_entry *account = lock->accounts; account; account = account->next_of_lock)
        holder->open_ns = greatest_number(holder->open_ns, account->open_ns);
    holder->next_of_lock = lock->accounts;
    lock->accounts = holder;
}

void import_locks(struct trace_import *import)
{
    struct trace_file *trace = &import->trace;
    SCOPED(pointer_map_deinit) struct pointer_map threads_by_tid = {0};
    for (struct thread_entry *thread = trace->threads.first; thread; thread = thread->entry.next)
        if (trace->locks.count > 1 && thread->record.tid)
            *pointer_map_slot(&threads_by_tid, thread->record.tid) = thread;

    import->locks = arena_allocate(&import->profile->arena, trace->locks.count, sizeof(*import->locks));
    for (struct lock_entry *entry = trace->locks.first; entry; entry = entry->entry.next) {
        struct lock *lock = &import->locks[entry->entry.index];
        lock->ordinal = entry->record.ordinal;
        lock->was_made = entry->record.flags & TRACE_LOCK_MADE;
        lock->is_read_write = entry->record.flags & TRACE_LOCK_READ_WRITE;
        lock->id = hash_number(entry->record.flags, lock->ordinal);
        if (entry->record.flags & TRACE_LOCK_OTHERS)
            lock->variable = "[other locks]";
        else if (entry->module)
            name_variable(import, entry, lock);

        uint64_t uncharged_ns = close_tallies(trace, entry);
        if (uncharged_ns)
            add_holder(trace, entry, uncharged_ns,
                       pointer_map_find(&threads_by_tid, entry->record.holder_tid));
        for (struct lock_account_entry *account = entry->accounts; account; account = account->next_of_lock) {
            struct lock_account_entry **list =
                is_recorded(account->thread) ? &account->thread->lock_accounts : &trace->lock_accounts;
            if (has_figures(account)) {
                account->next_of_thread = *list;
                *list = account;
            }
        }
    }
}

static uint32_t path_at(const struct thread_import *thread, trace_ref node)
{
    uint32_t path = find_path(thread, node & ~(trace_ref)TRACE_LOCK_PATH_TRUNCATED);
    return path != MAP_ABSENT ? path : 0;
}

uint32_t path_of_lock_account(const struct thread_import *thread, const struct lock_account_entry *account)
{
    return account->is_holding ? innermost_open_path(thread) : path_at(thread, account->record.node);
}

/* `leaf` is one more frame, or the root's. */
static struct lock_path copy_path(const struct thread_import *thread, uint32_t path, uint32_t leaf)
{
    uint32_t frames[DEEPEST_PATH], first = DEEPEST_PATH;
    if (leaf != ROOT_FRAME)
        frames[--first] = leaf;
    for (; !is_root(thread, path) && first > 1; path = thread->times[path].parent)
        frames[--first] = thread->paths[path].frame;
    struct profile *profile = thread->import->profile;
    if (!is_root(thread, path))
        frames[--first] = frames_intern_marker(&profile->frames, FRAME_OMITTED, "...");
    uint32_t depth = DEEPEST_PATH - first;
    return (struct lock_path){arena_duplicate(&profile->arena, frames + first, depth * sizeof(*frames)),
                              depth};
}

/* The frame that a record's `node` needs below its path, or the root's. */
static uint32_t leaf_of(const struct thread_import *thread, trace_ref node)
{
    struct frames *frames = &thread->import->profile->frames;
    if (node & TRACE_LOCK_PATH_TRUNCATED)
        return frames_intern_truncated(frames);
    return is_root(thread, path_at(thread, node))
               ? frames_intern_marker(frames, FRAME_UNPLACED, "[uninstrumented code]")
               : ROOT_FRAME;
}

void use_lock_paths(struct thread_import *thread)
{
    const struct trace_import *import = thread->import;
    for (const struct lock_entry *entry = thread->entry->locks; entry; entry = entry->next_of_thread) {
        struct lock *lock = &import->locks[entry->entry.index];
        lock->origin =
            copy_path(thread, path_at(thread, entry->record.node), leaf_of(thread, entry->record.node));
        for (uint32_t i = 0; i < lock->origin.depth; i++)
            lock->id = hash_number(import->profile->frames.items[lock->origin.frames[i]].id, lock->id);
    }
    for (const struct lock_account_entry *account = thread->entry->lock_accounts; account;
         account = account->next_of_thread) {
        uint32_t path = path_of_lock_account(thread, account);
        if (account->record.node > TRACE_LOCK_PATH_TRUNCATED && !path)
            trace_file_note_mismatch(&thread->import->trace, account->entry.ref);
        if (!is_root(thread, path))
            use_path(thread, path);
        thread->has_calls = true;
    }
}

/* `leaf` is the frame that ends `path` below `node`, or the root's. */
static void add_use(const struct trace_import *import, const struct lock_account_entry *account,
                    struct thread *part, struct lock_path path, uint32_t node, uint32_t leaf)
{
    const struct trace_lock_tally *tally = &account->record.tally;
    const struct lock_use use = {part->lock_uses,
                                 &import->locks[account->lock->entry.index],
                                 path,
                                 {saturating_add(tally->waits, account->is_waiting), account->is_waiting,
                                  tally->waited_ns, tally->longest_ns, tally->caused_ns}};
    part->lock_uses = arena_duplicate(&import->profile->arena, &use, sizeof(use));
    if (!tally->caused_ns)
        return;
    node = leaf == ROOT_FRAME ? node : tree_child(&part->tree, node, leaf);
    measures_record(&part->tree.nodes[node].measures, METRIC_CONTENTION_NS, tally->caused_ns);
}

static uint32_t intern_still_holding(const struct trace_import *import)
{
    return frames_intern_marker(&import->profile->frames, FRAME_UNPLACED, "[still holding]");
}

void charge_lock_account(const struct thread_import *thread, const struct lock_account_entry *account,
                         struct thread *part)
{
    uint32_t path = path_of_lock_account(thread, account);
    uint32_t leaf =
        account->is_holding ? intern_still_holding(thread->import) : leaf_of(thread, account->record.node);
    add_use(thread->import, account, part, copy_path(thread, path, leaf), thread->paths[path].tree_node,
            leaf);
}

/* In a site tree, a site's contention may be with that of any line. */
static void fill_in_zeros(const struct run *run, struct tree *tree, bool has_sites)
{
    if (has_sites && tree_sum(tree).values[METRIC_CONTENTION_NS])
        return;
    for (uint32_t i = 1; i < tree->count; i++)
        if (run->sampling.without_hooks || measures_know(&tree->nodes[i].measures, METRIC_CALLS))
            measures_record(&tree->nodes[i].measures, METRIC_CONTENTION_NS, 0);
}

void finish_locks(const struct trace_import *import)
{
    struct profile *profile = import->profile;
    for (struct thread *thread = import->run->threads; thread; thread = thread->next)
        if (import->trace.locks.count && thread->thread_count) {
            fill_in_zeros(import->run, &thread->tree,
                          import->reader->options.site_trees == SITE_TREES_INSTEAD);
            fill_in_zeros(import->run, &thread->site_tree, true);
        }
    if (!import->trace.lock_accounts)
        return;
    struct thread *nobody = profile_add_thread(profile, import->run, "[no thread]", 0);
    nobody->thread_count = 0;
    for (const struct lock_account_entry *account = import->trace.lock_accounts; account;
         account = account->next_of_thread) {
        uint32_t leaf = account->is_holding
                            ? intern_still_holding(import)
                            : frames_intern_marker(&profile->frames, FRAME_UNPLACED, "[unknown path]");
        const struct lock_path path = {arena_duplicate(&profile->arena, &leaf, sizeof(leaf)), 1};
        add_use(import, account, nobody, path, ROOT_NODE, leaf);
    }
}
