#include "post/commands/report/diff_runs.h"

#include "post/commands/progress.h"
#include "post/commands/readers.h"
#include "post/commands/report/inputs.h"
#include "post/commands/report/notes/job.h"
#include "post/commands/report/notes/runs.h"
#include "post/commands/report/prepare.h"
#include "post/commands/report/writing.h"
#include "post/read/strays.h"
#include "post/transform/starts.h"
#include "post/write/culling/partial_counts.h"

#include <stdlib.h>
#include <string.h>

static struct profile *add_holder(struct side_runs *runs)
{
    struct holder *holder = allocate(1, sizeof(*holder));
    profile_init(&holder->profile);
    holder->next = runs->holders;
    runs->holders = holder;
    return &holder->profile;
}

static struct diff_run *add_run(struct side_runs *runs, struct profile *profile, const struct run *run)
{
    runs->items = grow(runs->items, &runs->capacity, runs->count + 1, sizeof(*runs->items));
    runs->origins = grow(runs->origins, &runs->origin_capacity, runs->count + 1, sizeof(*runs->origins));
    runs->origins[runs->count] = (struct origin){profile, runs->count};
    struct diff_run *added = &runs->items[runs->count++];
    *added = (struct diff_run){.run = run, .timed_run = run, .divisor = 1};
    tree_init(&added->tree);
    return added;
}

/* A saved trace may hold several runs. */
static bool read_file(struct side_runs *runs, struct reader *reader, const struct source *source,
                      struct matcher *matcher, const struct options *options, struct error *error)
{
    struct profile *profile = add_holder(runs);
    if (!reader_read_since(reader, source->path, options->since, profile, error))
        return false;
    for (struct run *run = profile->runs; run; run = run->next) {
        struct diff_run *added = add_run(runs, profile, run);
        added->lost_calls = run->lost_calls;
        added->lost_children = run->lost_children && (source->in_folder || run_merged_count(run) > 1);
        added->divisor = (double)run_repetitions(run);
        added->thread_count = (double)run_thread_count(run) / added->divisor;
        gather_run(&added->tree, profile, run, &options->threads);
        note_partial_counts(profile, &added->tree, run, run);
        matcher_translate(matcher, &added->tree, profile, run);
    }
    return true;
}

/* A trace that cannot be read is a failure even in a folder, lest a gate pass for the lack of it. */
static bool read_named_input(struct side_runs *runs, struct reader *reader, size_t index,
                             struct matcher *matcher, const struct options *options, struct error *error)
{
    struct arena arena = {0};
    struct sources files = {0};
    size_t first = runs->count;
    bool succeeded = sources_add(&files, &arena, options->inputs.paths[index], error);
    if (succeeded && files.items[0].in_folder) {
        struct profile *notices = add_holder(runs);
        sources_drop_strays(&files, notices);
        note_runs(notices, &files, false);
    }
    for (size_t i = 0; succeeded && i < files.count; i++) {
        progress_show("Reading %s", files.items[i].path);
        succeeded = read_file(runs, reader, &files.items[i], matcher, options, error);
    }
    for (size_t i = first; i < runs->count; i++)
        runs->origins[i].input = index;
    free(files.items);
    arena_deinit(&arena);
    return succeeded;
}

/* The files that a side names one by one may be of one run. */
static void note_named_runs(struct side_runs *runs, const struct inputs *inputs)
{
    struct profile *notices = add_holder(runs);
    struct sources files = {0};
    for (size_t i = 0; i < inputs->count; i++)
        if (!is_folder(inputs->paths[i]))
            sources_add_file(&files, inputs->paths[i]);
    note_runs(notices, &files, false);
    free(files.items);
}

static bool read_plainly(struct side_runs *runs, struct matcher *matcher, const struct options *options,
                         struct error *error)
{
    struct read_options read_options = read_options_for(options);
    read_options.without_durations = true;
    struct reader *reader = reader_create(input_formats, &read_options);
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < options->inputs.count; i++)
        succeeded = read_named_input(runs, reader, i, matcher, options, error);
    reader_destroy(reader);
    if (succeeded)
        note_named_runs(runs, &options->inputs);
    return succeeded;
}

static bool read_joins(struct side_runs *runs, struct matcher *matcher, const struct options *options,
                       struct error *error)
{
    for (size_t i = 0; i < options->times_inputs.count; i++) {
        struct options one = *options;
        one.inputs = (struct inputs){options->inputs.paths + (options->inputs.count > 1 ? i : 0), 1};
        one.times_inputs = (struct inputs){options->times_inputs.paths + i, 1};
        struct profile *profile = add_holder(runs);
        struct diff_run *added = add_run(runs, profile, NULL);
        if (!read_inputs(&added->tree, profile, &one, error))
            return false;
        added->run = profile->runs;
        added->timed_run = profile->times.runs;
        added->divisor = (double)count_starts(profile->runs);
        for (const struct run *run = profile->runs; run; run = run->next) {
            added->lost_calls |= run->lost_calls != 0;
            added->lost_children |=
                run->lost_children && (profile->run_count > 1 || is_folder(one.inputs.paths[0]));
            added->thread_count += (double)run_thread_count(run) / added->divisor;
        }
        matcher_translate(matcher, &added->tree, profile, profile->runs);
    }
    return true;
}

/* Adds each run to the one that `heads` names for it. */
static void join_runs(struct side_runs *runs, const size_t *heads)
{
    for (size_t i = 0; i < runs->count; i++) {
        if (heads[i] == i)
            continue;
        struct diff_run *head = &runs->items[heads[i]];
        tree_merge(&head->tree, ROOT_NODE, &runs->items[i].tree);
        tree_deinit(&runs->items[i].tree);
        head->lost_calls |= runs->items[i].lost_calls;
        head->lost_children |= head->run->lost_children || runs->items[i].run->lost_children;
        head->thread_count += runs->items[i].thread_count;
        head->joined_count += runs->items[i].joined_count + 1;
    }
    size_t kept = 0;
    for (size_t i = 0; i < runs->count; i++) {
        if (heads[i] == i) {
            runs->items[kept] = runs->items[i];
            runs->origins[kept++] = runs->origins[i];
        }
    }
    runs->count = kept;
}

/* Taken as runs, a parent and its children, or the ranks of a job, would make all that they do differently
 * look like noise. */
static void join_starts(struct side_runs *runs)
{
    const struct run **list = allocate(runs->count, sizeof(const struct run *));
    for (size_t i = 0; i < runs->count; i++)
        list[i] = runs->items[i].run;
    size_t *heads = find_start_heads(list, runs->count);
    for (size_t head = 0; head < runs->count; head++) {
        if (heads[head] != head || !list[head]->has_rank)
            continue;
        struct map ranks = {0};
        for (size_t i = 0; i < runs->count; i++)
            if (heads[i] == head && list[i]->rank < list[head]->rank_count)
                map_intern(&ranks, list[i]->rank, 0);
        note_missing_ranks(runs->origins[head].profile, list[head], &ranks);
        map_deinit(&ranks);
    }
    join_runs(runs, heads);
    free(heads);
    free(list);
}

/* So would the different commands of a test suite, which fill one folder or one saved trace. */
static void join_batches(struct side_runs *runs)
{
    size_t *heads = allocate(runs->count, sizeof(*heads));
    for (size_t first = 0, end = 0; first < runs->count; first = end) {
        const struct run *leader = runs->items[first].run;
        bool is_batch = false;
        for (; end < runs->count && runs->origins[end].input == runs->origins[first].input; end++)
            is_batch |= (leader->command || leader->command_line) &&
                        run_commands_differ(leader, runs->items[end].run);
        for (size_t i = first; i < end; i++)
            heads[i] = is_batch ? first : i;
    }
    join_runs(runs, heads);
    free(heads);
}

static struct inputs side_of(struct inputs inputs, enum side side, size_t before_count)
{
    return side == BEFORE ? (struct inputs){inputs.paths, before_count}
                          : (struct inputs){inputs.paths + before_count, inputs.count - before_count};
}

bool side_runs_read(struct side_runs *runs, enum side side, struct matcher *matcher,
                    const struct options *options, struct error *error)
{
    struct options own = *options;
    own.inputs = side_of(options->inputs, side, options->diff.before_count);
    own.times_inputs = side_of(options->times_inputs, side, options->diff.before_times_count);
    own.since = options->diff.since[side];
    own.writer = &writers[0]; /* which needs no timeline, and takes the paths as they are shaped */
    bool joins = own.times_inputs.count > 0;
    if (!(joins ? read_joins : read_plainly)(runs, matcher, &own, error))
        return false;
    if (!joins) {
        join_starts(runs);
        join_batches(runs);
    }
    for (struct holder *holder = runs->holders; holder; holder = holder->next)
        reveal_if_asked(&holder->profile, options);
    for (size_t i = 0; i < runs->count; i++)
        if (runs->items[i].tree.count == 1)
            return explain_empty_tree(runs->origins[i].profile, &own, error);
    return true;
}

void side_runs_deinit(struct side_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        tree_deinit(&runs->items[i].tree);
    for (struct holder *holder = runs->holders, *next; holder; holder = next) {
        next = holder->next;
        profile_deinit(&holder->profile);
        free(holder);
    }
    free(runs->items);
    free(runs->origins);
}
