#include "post/command/diff_runs.h"

#include "post/command/inputs.h"
#include "post/command/prepare.h"
#include "post/command/progress.h"
#include "post/read/folder.h"
#include "post/read/read.h"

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
static bool read_file(struct side_runs *runs, struct reader *reader, const char *path,
                      struct matcher *matcher, const struct options *options, struct error *error)
{
    struct profile *profile = add_holder(runs);
    if (!reader_read_since(reader, path, options->since, profile, error))
        return false;
    for (struct run *run = profile->runs; run; run = run->next) {
        struct diff_run *added = add_run(runs, profile, run);
        added->lost_calls = run->lost_calls;
        added->divisor = (double)run_repetitions(run);
        gather_run(&added->tree, profile, run, &options->threads);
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
    for (size_t i = 0; succeeded && i < files.count; i++) {
        progress_show("Reading %s", files.items[i].path);
        succeeded = read_file(runs, reader, files.items[i].path, matcher, options, error);
    }
    for (size_t i = first; i < runs->count; i++)
        runs->origins[i].input = index;
    free(files.items);
    arena_deinit(&arena);
    return succeeded;
}

static bool read_plainly(struct side_runs *runs, struct matcher *matcher, const struct options *options,
                         struct error *error)
{
    struct read_options read_options = read_options_for(options);
    read_options.without_durations = true;
    struct reader *reader = reader_create(&read_options);
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < options->inputs.count; i++)
        succeeded = read_named_input(runs, reader, i, matcher, options, error);
    reader_destroy(reader);
    return succeeded;
}

static bool texts_equal(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* A process id comes again, above all in containers, so a child must also begin within its parent's life. */
static bool belongs_to(const struct run *run, const struct run *other)
{
    if (run->has_rank && other->has_rank && texts_equal(run->job, other->job) && run->rank != other->rank)
        return other->rank < run->rank && run->start_unix_ns <= other->start_unix_ns + other->duration_ns &&
               other->start_unix_ns <= run->start_unix_ns + run->duration_ns;
    return run->parent_pid && run->parent_pid == other->pid && texts_equal(run->host, other->host) &&
           run->start_unix_ns > other->start_unix_ns &&
           run->start_unix_ns - other->start_unix_ns <= other->duration_ns;
}

static double count_starts(const struct run *runs)
{
    double count = 0;
    for (const struct run *run = runs; run; run = run->next) {
        const struct run *other = runs;
        while (other && !belongs_to(run, other))
            other = other->next;
        count += other ? 0 : (double)run_repetitions(run);
    }
    return count > 0 ? count : 1;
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
        added->divisor = count_starts(profile->runs);
        for (const struct run *run = profile->runs; run; run = run->next)
            added->lost_calls |= run->lost_calls != 0;
        matcher_translate(matcher, &added->tree, profile, profile->runs);
    }
    return true;
}

/* Returns the run that the one at `index` is a part of, or `index`. */
typedef size_t head_function(const struct side_runs *runs, size_t index);

/* Taken as runs, a parent and its children would make all that either does look like noise. */
static size_t find_ancestor(const struct side_runs *runs, size_t index)
{
    for (size_t steps = 0; steps < runs->count; steps++) {
        size_t other = 0;
        while (other < runs->count && !belongs_to(runs->items[index].run, runs->items[other].run))
            other++;
        if (other == runs->count)
            break;
        index = other;
    }
    return index;
}

/* So would the different commands of a test suite, which fill one folder or one saved trace. */
static size_t find_batch(const struct side_runs *runs, size_t index)
{
    size_t first = index;
    while (first > 0 && runs->origins[first - 1].input == runs->origins[index].input)
        first--;
    const char *command = runs->items[first].run->command;
    for (size_t i = first; command && i < runs->count && runs->origins[i].input == runs->origins[first].input;
         i++)
        if (!texts_equal(command, runs->items[i].run->command))
            return first;
    return index;
}

static void join_runs_by(struct side_runs *runs, head_function *find_head)
{
    size_t *heads = allocate(runs->count, sizeof(*heads));
    for (size_t i = 0; i < runs->count; i++)
        heads[i] = find_head(runs, i);
    for (size_t i = 0; i < runs->count; i++) {
        if (heads[heads[i]] != heads[i])
            heads[i] = i;
        if (heads[i] == i)
            continue;
        struct diff_run *head = &runs->items[heads[i]];
        tree_merge(&head->tree, ROOT_NODE, &runs->items[i].tree);
        tree_deinit(&runs->items[i].tree);
        head->lost_calls |= runs->items[i].lost_calls;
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
    if (!(own.times_inputs.count ? read_joins : read_plainly)(runs, matcher, &own, error))
        return false;
    join_runs_by(runs, find_ancestor);
    join_runs_by(runs, find_batch);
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
