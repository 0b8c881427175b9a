#include "post/model/run.h"

#include "post/support/memory.h"
#include "post/support/text.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

const struct run_word run_ending_infos[] = {
    [RUN_ENDING_UNKNOWN] = {NULL, NULL},
    [RUN_STILL_RUNNING] = {"running", "is still running"},
    [RUN_EXITED] = {"exited", "exited normally"},
    [RUN_EXECUTED] = {"executed", "replaced itself with another program"},
    [RUN_SNAPSHOT] = {"snapshot", "was running when this snapshot was taken"},
    [RUN_DIED] = {"died", "ended abruptly: it crashed or was killed"},
};

const struct run_word run_timing_infos[] = {
    [RUN_TIMING_UNKNOWN] = {NULL, NULL},
    [RUN_TIMING_AUTO] = {"auto", "every call is counted; frequent short ones are timed in part"},
    [RUN_TIMING_ALL] = {"all", "every call is counted and timed"},
    [RUN_TIMING_OFF] = {"off", "calls are only counted"},
};

bool thread_selected_sums(const struct thread *thread, struct measures *sums)
{
    struct measures all = {0};
    bool selected = false;
    for (const struct thread *part = thread->labels ? NULL : thread; part; part = thread_next_part(part)) {
        if (part->selected)
            measures_add_sums(&all, &part->sums);
        selected |= part->selected;
    }
    if (sums)
        *sums = all;
    return selected;
}

uint64_t count_merged_runs(const struct run *runs)
{
    uint64_t count = 0;
    for (const struct run *run = runs; run; run = run->next)
        count += run_merged_count(run);
    return count;
}

uint64_t run_repetitions(const struct run *run)
{
    if (!run->saved.merged_starts || run->has_rank || (!run->command && !run->is_imported))
        return 1;
    return run->saved.merged_jobs ? run->saved.merged_jobs : run->saved.merged_starts;
}

uint64_t run_thread_count(const struct run *run)
{
    uint64_t count = 0;
    for (const struct thread *thread = run->threads; thread; thread = thread->next)
        count += thread->labels ? 0 : thread->thread_count;
    return count;
}

const char *run_executable(const struct run *run)
{
    for (size_t i = 0; i < run->module_count; i++)
        if (run->modules[i].is_main && run->modules[i].path)
            return base_name(run->modules[i].path);
    return NULL;
}

const char *sampler_name(const struct run_sampling *sampling)
{
    if (sampling->perf_threads)
        return sampling->timer_threads ? "perf and timer" : "perf";
    return sampling->timer_threads ? "timer" : NULL;
}

uint64_t thread_identity(const struct thread *thread)
{
    const struct run *run = thread->run;
    const uint32_t numbers[] = {thread->tid, run->pid, run->rank};
    const char *text = run->is_one_of_many ? thread->name : run->pid ? run->host : run_origin(run);
    uint64_t hash = run->is_one_of_many ? 0 : XXH3_64bits(numbers, sizeof(numbers));
    hash = XXH3_64bits_withSeed(text ? text : "", text ? strlen(text) : 0, hash);
    if (thread->heading)
        hash = XXH3_64bits_withSeed(thread->heading, strlen(thread->heading), hash);
    for (size_t i = 0; thread->labels && i < thread->labels->count; i++) {
        const struct label *label = &thread->labels->items[i];
        hash = XXH3_64bits_withSeed(label->key, strlen(label->key), hash);
        hash = XXH3_64bits_withSeed(label->value, strlen(label->value), hash);
    }
    return hash;
}

char *process_label(const struct run *run)
{
    const char *name = run_executable(run);
    if (run->has_rank)
        return allocate_text("rank %u", run->rank);
    if (run->saved.merged_runs > 1)
        return allocate_text("%s (%" PRIu64 " runs)", run->input, run->saved.merged_runs);
    if (!run->pid)
        return allocate_text("%s", run_origin(run));
    return allocate_text("%s (pid %u%s%s)", name ? name : "process", run->pid, run->host ? " on " : "",
                         run->host ? run->host : "");
}

char *thread_label(const struct thread *thread)
{
    if (thread->heading)
        return allocate_text("%s", thread->heading);
    const char *name = thread->name && *thread->name ? thread->name : "thread";
    if (thread->thread_count > 1)
        return allocate_text("%s (tid %u and %u more)", name, thread->tid, thread->thread_count - 1);
    return allocate_text("%s (tid %u)", name, thread->tid);
}
