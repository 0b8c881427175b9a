#include "post/commands/progress.h"
#include "post/commands/readers.h"
#include "post/commands/report/diff_steps.h"
#include "post/commands/report/notes/notes.h"
#include "post/commands/report/range.h"
#include "post/commands/report/steps.h"
#include "post/diff/translation.h"
#include "post/read/strays.h"
#include "post/transform/starts.h"
#include "post/write/culling/partial_counts.h"

#include <stdlib.h>

struct process {
    struct diff_run run;
    struct profile *origin;
    size_t input;  /* the same for the processes of one folder or saved trace */
    size_t leader; /* the process that it is to be added to, which may be itself */
};

/* A file that has been read. */
struct read_file {
    struct profile *profile;
    size_t input;
    bool in_folder;
};

/* The reading of one side. */
struct reading {
    struct diff_report *report;
    const struct inputs *inputs;
    struct shared_functions *functions;
    struct process *processes;
    size_t count, capacity;
    struct read_file *files;
    size_t file_count, file_capacity;
};

static struct profile *add_profile(struct diff_report *report)
{
    struct input_profile *input = allocate(1, sizeof(*input));
    profile_init(&input->profile);
    input->next = report->inputs;
    report->inputs = input;
    return &input->profile;
}

/* Takes over the run's tree, and rewrites it to use the shared frames. */
static void add_process(struct reading *reading, struct diff_run *run, struct profile *origin, size_t input)
{
    translate_tree(reading->functions, &reading->report->profile->frames, &run->tree, origin, run->run);
    APPEND_TO(reading->processes, reading->count, reading->capacity,
              (struct process){*run, origin, .input = input});
}

/* A saved trace may hold several runs. */
static void add_processes(struct reading *reading, const struct read_file *file)
{
    struct profile *profile = file->profile;
    for (struct run *run = profile->runs; run; run = run->next) {
        struct diff_run added = {.run = run, .timed_run = run, .divisor = (double)run_repetitions(run)};
        added.lost_calls = run->lost_calls;
        added.lost_children = run->lost_children && (file->in_folder || run_merged_count(run) > 1);
        added.thread_count = (double)run_thread_count(run) / added.divisor;
        tree_init(&added.tree);
        gather_run(&added.tree, profile, run, &reading->report->options->threads);
        note_partial_counts(profile, &added.tree, run, run);
        add_process(reading, &added, profile, file->input);
    }
}

static bool read_file(struct reading *reading, struct reader *reader, const struct source *source,
                      size_t input, struct error *error)
{
    struct profile *profile = add_profile(reading->report);
    progress_show("Reading %s", source->path);
    if (!reader_read_since(reader, source->path, reading->inputs->since, profile, error))
        return false;
    const struct read_file file = {profile, input, source->in_folder};
    APPEND_TO(reading->files, reading->file_count, reading->file_capacity, file);
    if (!range_is_given(&reading->inputs->range))
        add_processes(reading, &file);
    return true;
}

/* A range lies on the axis that the runs of one side share, so with one they have had to wait. */
static bool apply_range(struct reading *reading, struct error *error)
{
    struct run_list runs = {0};
    for (size_t i = 0; i < reading->file_count; i++)
        run_list_add(&runs, reading->files[i].profile->runs);
    bool succeeded = range_apply(&runs, reading->report->options, &reading->inputs->range, error);
    for (size_t i = 0; succeeded && range_is_given(&reading->inputs->range) && i < reading->file_count; i++)
        add_processes(reading, &reading->files[i]);
    if (succeeded)
        note_range(add_profile(reading->report), &runs);
    free(runs.items);
    return succeeded;
}

/* A trace that cannot be read is a failure even in a folder, lest a gate pass for the lack of it. */
static bool read_input(struct reading *reading, struct reader *reader, size_t input, struct error *error)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    struct sources files = {0};
    bool succeeded = sources_add(&files, &arena, reading->inputs->paths.items[input], error);
    if (succeeded && files.items[0].in_folder) {
        struct profile *notices = add_profile(reading->report);
        sources_drop_strays(&files, notices);
        note_runs(notices, &files, false);
    }
    for (size_t i = 0; succeeded && i < files.count; i++)
        succeeded = read_file(reading, reader, &files.items[i], input, error);
    free(files.items);
    return succeeded;
}

/* The files that a side names one by one may be of one run. */
static void note_named_runs(struct profile *notices, const struct paths *paths)
{
    struct sources files = {0};
    for (size_t i = 0; i < paths->count; i++)
        if (!is_folder(paths->items[i]))
            sources_add_file(&files, paths->items[i]);
    note_runs(notices, &files, false);
    free(files.items);
}

/* Adds each process to its leader, and keeps only the leaders. */
static void merge_into_leaders(struct reading *reading)
{
    for (size_t i = 0; i < reading->count; i++) {
        struct diff_run *run = &reading->processes[i].run;
        struct diff_run *leader = &reading->processes[reading->processes[i].leader].run;
        if (leader == run)
            continue;
        tree_merge(&leader->tree, ROOT_NODE, &run->tree);
        tree_deinit(&run->tree);
        leader->lost_calls |= run->lost_calls;
        leader->lost_children |= leader->run->lost_children || run->run->lost_children;
        leader->thread_count += run->thread_count;
        leader->joined_count += run->joined_count + 1;
    }
    size_t kept = 0;
    for (size_t i = 0; i < reading->count; i++)
        if (reading->processes[i].leader == i)
            reading->processes[kept++] = reading->processes[i];
    reading->count = kept;
}

/* Taken as runs, a parent and its children, or the ranks of a job, would make all that they do differently
 * look like noise. */
static void merge_starts(struct reading *reading)
{
    SCOPED_FREE const struct run **runs = allocate(reading->count, sizeof(const struct run *));
    for (size_t i = 0; i < reading->count; i++)
        runs[i] = reading->processes[i].run.run;
    SCOPED_FREE size_t *leaders = find_start_leaders(runs, reading->count);
    for (size_t i = 0; i < reading->count; i++) {
        reading->processes[i].leader = leaders[i];
        if (leaders[i] != i || !runs[i]->has_rank)
            continue;
        SCOPED(map_deinit) struct map ranks = {0};
        for (size_t j = 0; j < reading->count; j++)
            if (leaders[j] == i && runs[j]->rank < runs[i]->rank_count)
                map_add(&ranks, runs[j]->rank);
        note_missing_ranks(reading->processes[i].origin, runs[i], &ranks);
    }
    merge_into_leaders(reading);
}

/* The same goes for a batch: the different commands of a test suite, in one folder or one saved trace. */
static void merge_batches(struct reading *reading)
{
    struct process *processes = reading->processes;
    for (size_t first = 0, end = 0; first < reading->count; first = end) {
        const struct run *leader = processes[first].run.run;
        bool is_batch = false;
        for (; end < reading->count && processes[end].input == processes[first].input; end++)
            is_batch |= (leader->command || leader->command_line) &&
                        run_commands_differ(leader, processes[end].run.run);
        for (size_t i = first; i < end; i++)
            processes[i].leader = is_batch ? first : i;
    }
    merge_into_leaders(reading);
}

static bool read_plainly(struct reading *reading, struct error *error)
{
    const struct read_options read_options = read_options_for(reading->report->options);
    struct reader *reader = reader_create(input_formats, &read_options);
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < reading->inputs->paths.count; i++)
        succeeded = read_input(reading, reader, i, error);
    reader_destroy(reader);
    succeeded = succeeded && apply_range(reading, error);
    free(reading->files);
    if (!succeeded)
        return false;
    note_named_runs(add_profile(reading->report), &reading->inputs->paths);
    merge_starts(reading);
    merge_batches(reading);
    return true;
}

/* Each --times-from makes one run, which is read as a report would read it. */
static bool read_joins(struct reading *reading, struct error *error)
{
    const struct inputs *all = reading->inputs;
    for (size_t i = 0; i < all->times_from.count; i++) {
        const char **counted = all->paths.items + (all->paths.count > 1 ? i : 0);
        const struct inputs pair = {.paths = {counted, 1}, .times_from = {all->times_from.items + i, 1}};
        struct profile *profile = add_profile(reading->report);
        struct report join = {.options = reading->report->options, .inputs = &pair, .profile = profile};
        if (!report_read(&join, error)) {
            report_deinit(&join);
            return false;
        }
        struct diff_run added = {.run = profile->runs, .timed_run = profile->times.runs, .tree = join.tree};
        added.divisor = (double)count_starts(profile->runs);
        for (const struct run *run = profile->runs; run; run = run->next) {
            added.lost_calls |= run->lost_calls != 0;
            added.lost_children |= run->lost_children && (profile->run_count > 1 || is_folder(*counted));
            added.thread_count += (double)run_thread_count(run) / added.divisor;
        }
        add_process(reading, &added, profile, i);
    }
    return true;
}

static bool read_side(struct reading *reading, struct error *error)
{
    const struct options *options = reading->report->options;
    if (!(reading->inputs->times_from.count ? read_joins : read_plainly)(reading, error))
        return false;
    for (struct input_profile *input = reading->report->inputs; input; input = input->next)
        reveal_if_asked(&input->profile, options);
    for (size_t i = 0; i < reading->count; i++)
        if (reading->processes[i].run.tree.count == 1)
            return explain_empty_tree(reading->processes[i].origin, &options->threads, false, error);
    return true;
}

static void take_runs(struct diff_report *report, struct reading sides[SIDE_COUNT])
{
    size_t count = sides[BEFORE].count + sides[AFTER].count;
    report->runs = allocate(count, sizeof(struct diff_run));
    report->origins = allocate(count, sizeof(struct profile *));
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        report->run_counts[side] = sides[side].count;
        for (size_t i = 0; i < sides[side].count; i++) {
            report->runs[report->run_count] = sides[side].processes[i].run;
            report->origins[report->run_count++] = sides[side].processes[i].origin;
        }
        free(sides[side].processes);
    }
}

bool diff_report_read(struct diff_report *report, struct error *error)
{
    SCOPED(shared_functions_deinit) struct shared_functions functions = {0};
    struct reading sides[SIDE_COUNT];
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        sides[side] = (struct reading){report, &report->options->sides[side], .functions = &functions};
    /* AFTER comes first, so that names and lines are those of the program as it is now. */
    bool succeeded = read_side(&sides[AFTER], error) && read_side(&sides[BEFORE], error);

    take_runs(report, sides);
    if (!succeeded)
        diff_report_collect_notices(report);
    return succeeded;
}

void diff_report_collect_notices(struct diff_report *report)
{
    struct profile *into = report->profile;
    for (const struct input_profile *input = report->inputs; input; input = input->next) {
        for (uint32_t i = 0; i < input->profile.notice_count; i++) {
            const struct notice *notice = &input->profile.notices[i];
            uint32_t next = into->notice_count;
            profile_notice(into, notice->kind, "%s", notice->text);
            if (into->notice_count > next)
                into->notices[next].format = notice->format;
        }
    }
}

void diff_report_deinit(struct diff_report *report)
{
    for (size_t i = 0; i < report->run_count; i++) {
        tree_deinit(&report->runs[i].tree);
        tree_deinit(&report->runs[i].inverted_tree);
    }
    free(report->runs);
    free(report->origins);
    report->profile->runs = report->profile->last_run = NULL;
    for (struct input_profile *input = report->inputs, *next; input; input = next) {
        next = input->next;
        profile_deinit(&input->profile);
        free(input);
    }
}
