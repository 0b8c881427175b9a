#include "post/formats/saved/keeper.h"

#include "post/formats/saved/layouts.h"
#include "post/support/hash.h"

#include <stdlib.h>

/* Whether a process is the child of another is known only when all of them are. */
struct merged_process {
    struct run *into;
    uint32_t parent_pid;
    bool leads_job;
};

void keeper_init(struct keeper *keeper, struct profile *profile, size_t apart_max)
{
    *keeper = (struct keeper){.profile = profile, .apart_max = apart_max};
}

void keeper_deinit(struct keeper *keeper)
{
    runs_free_trees(keeper->runs);
    map_deinit(&keeper->pids);
    pointer_map_deinit(&keeper->merged);
    free(keeper->processes);
}

static struct run *copy_facts(struct keeper *keeper, const struct run *run)
{
    struct run *copy = arena_duplicate(&keeper->profile->arena, run, sizeof(*copy));
    copy->next = NULL;
    copy->threads = copy->last_thread = NULL;
    *(keeper->last_run ? &keeper->last_run->next : &keeper->runs) = copy;
    keeper->last_run = copy;
    keeper->run_count++;
    return copy;
}

/* Adds a part with an empty tree after `earlier`, which is NULL for a run's first. */
static struct thread *copy_part(struct keeper *keeper, struct run *run, struct thread *earlier,
                                const struct thread *part)
{
    struct thread *copy = arena_allocate(&keeper->profile->arena, 1, sizeof(*copy));
    struct thread **link = earlier ? &earlier->next : &run->threads;
    *copy = *part;
    copy->run = run;
    copy->lock_uses = NULL;
    tree_init(&copy->tree);
    copy->site_tree = (struct tree){0};
    copy->next = *link;
    *link = copy;
    if (!copy->next)
        run->last_thread = copy;
    return copy;
}

static void add_paths(struct keeper *keeper, struct thread *into, const struct thread *part)
{
    /* A site tree must hold all that its plain tree does, even of a run that knows no sites. */
    if (part->site_tree.count && !into->site_tree.count) {
        tree_init(&into->site_tree);
        tree_merge(&into->site_tree, ROOT_NODE, &into->tree);
    }
    if (into->site_tree.count)
        tree_merge(&into->site_tree, ROOT_NODE, part->site_tree.count ? &part->site_tree : &part->tree);
    tree_merge(&into->tree, ROOT_NODE, &part->tree);
    for (const struct lock_use *use = part->lock_uses; use; use = use->next) {
        struct lock_use *copy = arena_duplicate(&keeper->profile->arena, use, sizeof(*use));
        copy->next = into->lock_uses;
        into->lock_uses = copy;
    }
}

static void copy_run(struct keeper *keeper, const struct run *run)
{
    struct run *copy = copy_facts(keeper, run);
    for (const struct thread *part = run->threads; part; part = part->next) {
        if (!part->selected && !thread_selected_sums(part, NULL))
            continue;
        struct thread *kept = copy_part(keeper, copy, copy->last_thread, part);
        if (part->selected)
            add_paths(keeper, kept, part);
    }
}

static void keep_shared_tags(struct arena *arena, struct run *into, const struct run *run)
{
    struct label *tags = arena_allocate(arena, into->tag_count, sizeof(*tags));
    size_t count = 0;
    for (size_t i = 0; i < into->tag_count; i++) {
        const char *value =
            label_set_value(&(struct label_set){run->tags, run->tag_count}, into->tags[i].key);
        if (value && strcmp(value, into->tags[i].value) == 0)
            tags[count++] = into->tags[i];
    }
    into->tags = tags;
    into->tag_count = count;
}

static void merge_heaps(struct arena *arena, struct run *into, const struct run *run)
{
    struct run second = {.heaps = run->heaps};
    into->heaps = heaps_merge(arena, &(struct run){.next = &second, .heaps = into->heaps});
}

static struct run *merge_facts(struct keeper *keeper, const struct run *run, uint64_t key)
{
    struct run facts = *run;
    facts.saved.merged_runs = run_merged_count(run);
    facts.history.grain_ns = 0; /* a sum has no one axis of time */
    void **place = pointer_map_slot(&keeper->merged, key);
    struct run *into = *place;
    if (into) {
        merge_fields(&run_layout, into, &facts);
        if (run_commands_differ(into, run)) {
            into->command = NULL;
            into->command_line = NULL;
        }
        keep_shared_tags(&keeper->profile->arena, into, run);
        into->has_rank = false;
        merge_heaps(&keeper->profile->arena, into, run);
    } else {
        *place = into = copy_facts(keeper, &facts);
    }
    map_add(&keeper->pids, run->pid);
    if (!run->saved.merged_runs)
        APPEND_TO(keeper->processes, keeper->process_count, keeper->process_capacity,
                  (struct merged_process){into, run->parent_pid, run->has_rank && run->rank == 0});
    return into;
}

static uint64_t part_key(const struct run *run, const struct thread *part, uint64_t run_key)
{
    uint64_t role = !part->thread_count ? 1 : part->tid == run->pid ? 2 : 3;
    uint64_t key = hash_key_fields(&thread_layout, part, run_key + role);
    for (size_t i = 0; part->labels && i < part->labels->count; i++)
        key = hash_key_fields(&label_layout, &part->labels->items[i], key);
    return part->creator_depth ? hash_bytes(part->creator, part->creator_depth * sizeof(*part->creator), key)
                               : key;
}

static struct thread *merge_part(struct keeper *keeper, struct run *into, struct thread *earlier,
                                 const struct thread *part, uint64_t key)
{
    void **place = pointer_map_slot(&keeper->merged, key);
    struct thread *merged = *place;
    if (merged) {
        merge_fields(&thread_layout, merged, part);
    } else {
        *place = merged = copy_part(keeper, into, earlier, part);
        merged->timeline = NULL;
        merged->stack_depth = 0;
    }
    if (part->selected)
        add_paths(keeper, merged, part);
    return merged;
}

static void merge_run(struct keeper *keeper, const struct run *run)
{
    uint64_t key = hash_key_fields(&run_layout, run, 0);
    struct run *into = merge_facts(keeper, run, key);
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        if (!thread_selected_sums(thread, NULL))
            continue;
        struct thread *first =
            merge_part(keeper, into, into->last_thread, thread, part_key(run, thread, key));
        if (thread->tid == run->pid && thread->thread_count)
            first->tid = into->pid;
        for (const struct thread *part = thread; (part = thread_next_part(part));)
            if (part->selected)
                merge_part(keeper, into, first, part, part_key(run, part, key));
    }
}

static void start_merging(struct keeper *keeper)
{
    const struct run *apart = keeper->runs;
    keeper->is_merging = true;
    keeper->runs = keeper->last_run = NULL;
    keeper->run_count = 0;
    for (const struct run *run = apart; run; run = run->next)
        merge_run(keeper, run);
    runs_free_trees(apart);
}

bool keeper_expect(struct keeper *keeper, size_t count)
{
    if (count > keeper->apart_max && !keeper->is_merging)
        start_merging(keeper);
    return !keeper->is_merging;
}

void keeper_add(struct keeper *keeper, const struct run *run)
{
    if (keeper_expect(keeper, keeper->run_count + 1))
        copy_run(keeper, run);
    else
        merge_run(keeper, run);
}

void keeper_finish(struct keeper *keeper)
{
    for (size_t i = 0; i < keeper->process_count; i++) {
        const struct merged_process *process = &keeper->processes[i];
        bool is_start = !process->parent_pid || !map_has(&keeper->pids, process->parent_pid);
        process->into->saved.merged_starts += is_start;
        process->into->saved.merged_jobs += is_start && process->leads_job;
    }
    FOR_EACH_THREAD (run, part, keeper->runs) {
        if (!thread_next_part(part))
            continue;
        part->next->tid = part->tid;
        part->next->thread_count = part->thread_count;
    }
}
