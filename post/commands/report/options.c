#include "post/commands/report/options.h"

#include <stdlib.h>

void options_init(struct options *options)
{
    *options = (struct options){.max_depth = UINT32_MAX};
}

void options_deinit(struct options *options)
{
    patterns_deinit(&options->focus);
    patterns_deinit(&options->hide);
    gates_deinit(&options->gates);
    arena_deinit(&options->arena);
}

/* These options then only choose how the page opens. */
static void leave_shape_to_writer(struct options *options)
{
    options->write.inverted = options->view.inverted;
    options->write.lines = options->lines;
    options->write.group = options->threads.keep_apart ? "thread" : NULL;
    if (options->write.by_process)
        options->write.group = "process";
    if (options->threads.heading_key_count)
        options->write.group = arena_print(&options->arena, "label:%s", options->threads.heading_keys[0]);
    options->view.inverted = false;
    options->threads.keep_each = true;
}

void options_finish(struct options *options)
{
    const struct writer *writer = options->writer;
    options->takes = options->is_diff ? writer->takes & ~writer->diff_ignores : writer->takes;
    if (options->is_diff)
        options->takes |= OPTION_PER_CALL;
    options->needs = options->is_diff ? NEEDS_TREE : writer->needs;
    /* A saved trace leaves the choice to its reader, and library calls cannot be excluded. */
    if (options->needs != NEEDS_RUNS && !(options->takes & OPTION_MAX_SLOWDOWN))
        options->takes |= OPTION_LIBRARY_CALLS;

    unsigned effective = options->given & options->takes;
    options->view.inverted = effective & OPTION_INVERT;
    options->threads.counts_library_calls = effective & OPTION_LIBRARY_CALLS;
    /* A join and a collapsed recursion make paths that a site tree does not have. */
    if (effective & OPTION_CALL_SITES)
        options->site_trees = SITE_TREES_INSTEAD;
    else if (writer->wants_call_sites && !options->is_diff && !options->inputs.times_from.count &&
             !options->collapse_recursion)
        options->site_trees = SITE_TREES_BESIDE;
    options->write.with_source = options->given & OPTION_SOURCE;
    options->write.shows_all = options->given & OPTION_LIMIT && !options->write.row_limit;
    options->write.has_default_weight = !options->view.weight;
    options->write.by_thread = options->threads.keep_apart;
    options->write.by_process = options->given & OPTION_BY_PROCESS;
    options->write.uncounted_calls = options->given & OPTION_UNCOUNTED_CALLS;
    options->write.max_depth = options->max_depth;
    if (!options->write.source_places.folders)
        options->write.source_places.folders = getenv("IFLAME_SOURCE_PATH");

    if (options->needs == NEEDS_THREADS)
        leave_shape_to_writer(options);
    else if (options->needs == NEEDS_RUNS) /* a joined tree is split among its threads again */
        options->threads.keep_each = options->inputs.times_from.count > 0;
    else if (options->needs == NEEDS_TREE)
        options->threads.keep_processes_apart = effective & OPTION_BY_PROCESS;
}

bool lines_are_added_back(const struct options *options)
{
    return options->needs == NEEDS_RUNS || (options->needs == NEEDS_THREADS && !options->lines);
}
