#include "post/model/run.h"

#include "post/model/command_line.h"
#include "post/support/hash.h"
#include "post/support/memory.h"
#include "post/support/numbers.h"
#include "post/support/text.h"

#include <inttypes.h>
#include <string.h>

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

bool run_has_called_hooks(const struct run *run)
{
    for (size_t i = 0; i < run->build_note_count; i++)
        if (starts_with(run->build_notes[i], CALLED_HOOKS_NOTE))
            return true;
    return false;
}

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

bool thread_part_is_selected(const struct thread *thread, const struct label_set *labels)
{
    while (thread && thread->labels != labels)
        thread = thread_next_part(thread);
    return thread && thread->selected;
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
    bool has_one_command = run->command || run->command_line || run->is_imported;
    if (!run->saved.merged_starts || run->has_rank || !has_one_command)
        return 1;
    return run->saved.merged_jobs ? run->saved.merged_jobs : run->saved.merged_starts;
}

struct stretch run_stretch(const struct run *run)
{
    return (struct stretch){run->since_ns, saturating_add(run->since_ns, run->duration_ns)};
}

uint64_t run_resolution_ns(const struct run *run)
{
    uint64_t ns = run->history.grain_ns;
    for (const struct thread *thread = run->threads; ns && thread; thread = thread->next)
        ns = greatest_number(ns, thread->sample_ns);
    return ns;
}

uint64_t run_thread_count(const struct run *run)
{
    uint64_t count = 0;
    for (const struct thread *thread = run->threads; thread; thread = thread->next)
        count += thread->labels ? 0 : thread->thread_count;
    return count;
}

bool run_may_count_absent_threads(const struct run *run)
{
    for (const struct thread *thread = run->threads; thread && run->history.is_range; thread = thread->next)
        if (thread->thread_count > 1)
            return true;
    return false;
}

static const char *executable_path(const struct run *run)
{
    for (size_t i = 0; i < run->module_count; i++)
        if (run->modules[i].is_main && run->modules[i].path)
            return run->modules[i].path;
    return NULL;
}

const char *run_executable(const struct run *run)
{
    const char *path = executable_path(run);
    return path ? base_name(path) : NULL;
}

/* Whether `name` is the path or its last components, perhaps after "./" or "../". */
static bool is_end_of_path(const char *name, const char *path)
{
    while (starts_with(name, "./") || starts_with(name, "../"))
        name = strchr(name, '/') + 1;
    size_t size = strlen(name), whole = strlen(path);
    return size > 0 && size <= whole && strcmp(path + whole - size, name) == 0 &&
           (size == whole || path[whole - size - 1] == '/');
}

/* argv[0] can be any text, so it is shown only if it says no more than the executable's path does. A trace of
 * libraries alone may lack that path; the kernel names the main thread after the file that it ran. */
static const char *choose_program(const struct run *run, const char *name)
{
    const char *path = executable_path(run);
    if (path)
        return is_end_of_path(name, path) ? name : base_name(path);
    for (const struct thread *thread = run->threads; thread; thread = thread->next)
        if (thread->tid == run->pid && thread->name && *thread->name)
            return is_end_of_path(name, thread->name) ? name : thread->name;
    return NULL;
}

void run_set_command(struct arena *arena, struct run *run, const char *name, const char *arguments)
{
    struct command_line *line = arena_allocate(arena, 1, sizeof(*line));
    *line = (struct command_line){choose_program(run, name), name, arguments, 0};
    run->command_line = line;
    run->command = line->program;

    /* An allocator in the executable is recorded under argv[0]. */
    const char *whole = arena_print(arena, "%s%s", name, arguments);
    for (struct heap *heap = run->heaps; heap; heap = heap->next)
        if (heap->allocator && starts_with(whole, heap->allocator))
            heap->allocator = line->program;
}

bool run_lost_arguments(const struct run *run)
{
    return run->command_line && run->command_line->stand_in_scope && *run->command_line->arguments;
}

static const char *without_first_space(const char *arguments)
{
    return arguments + (*arguments == ' ');
}

void runs_reveal_arguments(struct arena *arena, struct run *runs)
{
    for (struct run *run = runs; run; run = run->next) {
        const struct command_line *line = run->command_line;
        if (line && !run_lost_arguments(run))
            run->shown_arguments = without_first_space(line->arguments);
        if (line && !line->stand_in_scope)
            run->command = arena_print(arena, "%s%s", line->name, line->arguments);
        if (run->saved.quoted_commands)
            run->saved.shown_quotation = without_first_space(run->saved.quoted_commands->arguments);
    }
}

bool run_arguments_may_differ(const struct run *a, const struct run *b)
{
    const struct command_line *first = a->command_line, *second = b->command_line;
    return first && second && *first->arguments && *second->arguments &&
           first->stand_in_scope != second->stand_in_scope;
}

bool run_arguments_differ(const struct run *a, const struct run *b)
{
    return a->command_line && b->command_line && !run_arguments_may_differ(a, b) &&
           strcmp(a->command_line->arguments, b->command_line->arguments) != 0;
}

static bool texts_differ(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) != 0 : a != b;
}

bool run_commands_differ(const struct run *a, const struct run *b)
{
    const struct command_line *first = a->command_line, *second = b->command_line;
    if (!first || !second)
        return first != second || texts_differ(a->command, b->command);
    bool compares_names =
        first->stand_in_scope == second->stand_in_scope || name_is_program(first) || name_is_program(second);
    return texts_differ(first->program, second->program) || run_arguments_differ(a, b) ||
           (compares_names && texts_differ(first->name, second->name));
}

const char *sampler_name(const struct run_sampling *sampling)
{
    if (sampling->perf_threads)
        return sampling->timer_threads ? "perf and timer" : "perf";
    return sampling->timer_threads ? "timer" : NULL;
}

uint64_t samples_taken(const struct run_sampling *sampling)
{
    return saturating_add(saturating_add(sampling->samples, sampling->profiler_samples),
                          saturating_add(sampling->outside_samples, sampling->lost_samples));
}

bool sample_loss_is_notable(const struct run_sampling *sampling)
{
    enum { FEWEST = 5, ONE_PART_IN = 20 };
    return sampling->lost_samples >= FEWEST && sampling->lost_samples > samples_taken(sampling) / ONE_PART_IN;
}

uint64_t thread_identity(const struct thread *thread)
{
    const struct run *run = thread->run;
    const uint32_t numbers[] = {thread->tid, run->pid, run->rank};
    const char *text = run->is_one_of_many ? thread->name : run->pid ? run->host : run_origin(run);
    uint64_t hash = run->is_one_of_many ? 0 : hash_bytes(numbers, sizeof(numbers), 0);
    hash = hash_text(or_empty(text), hash);
    if (thread->heading)
        hash = hash_text(thread->heading, hash);
    for (size_t i = 0; thread->labels && i < thread->labels->count; i++) {
        const struct label *label = &thread->labels->items[i];
        hash = hash_text(label->key, hash);
        hash = hash_text(label->value, hash);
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
                         or_empty(run->host));
}

char *thread_label(const struct thread *thread)
{
    if (thread->heading)
        return allocate_text("%s", thread->heading);
    const char *name = thread->name && *thread->name ? thread->name : "thread";
    if (thread->thread_count > 1)
        return allocate_text("%s (tid %u and %u more)", name, thread->tid, thread->thread_count - 1);
    if (thread->team_number && thread->team_number != UINT32_MAX)
        return allocate_text("%s (tid %u, OpenMP thread %u)", name, thread->tid, thread->team_number - 1);
    return allocate_text("%s (tid %u)", name, thread->tid);
}

bool thread_has_default_name(const struct thread *thread)
{
    /* The kernel cuts a thread's name, which starts out as the executable's. */
    enum { NAME_LENGTH_MAX = 15 };
    const char *executable = run_executable(thread->run);
    return !thread->name || !*thread->name ||
           (executable && strncmp(thread->name, executable, NAME_LENGTH_MAX) == 0);
}

void runs_free_trees(const struct run *runs)
{
    FOR_EACH_THREAD (run, thread, runs) {
        tree_deinit(&thread->tree);
        tree_deinit(&thread->site_tree);
    }
}
