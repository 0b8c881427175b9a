#include "post/commands/writers.h"

#include "post/formats/pprof/pprof.h"
#include "post/formats/saved/saved.h"
#include "post/write/html/html.h"

#include <string.h>

static bool write_trace(FILE *out, const struct view *view, const struct write_options *options,
                        struct error *error)
{
    (void)view;
    (void)error;
    saved_write(out, options->to_save);
    return true;
}

const struct writer writers[] = {
    {.name = "table",
     .extension = "txt",
     .help = "functions with their calls and times (the default)",
     .write = write_table,
     .write_diff = write_diff_table,
     .takes = OPTION_CALL_SITES | OPTION_ARGUMENTS | OPTION_BY_PROCESS | OPTION_SORT | OPTION_LIMIT |
              OPTION_PER_CALL,
     .diff_ignores = OPTION_BY_PROCESS,
     .needs = NEEDS_SPREAD,
     .on_terminal = TERMINAL_FIRST_ROWS},
    {.name = "tree",
     .help = "the call tree",
     .write = write_tree,
     .write_diff = write_diff_tree,
     .takes = OPTION_CALL_SITES | OPTION_ARGUMENTS | OPTION_BY_PROCESS | OPTION_INVERT | OPTION_LIMIT |
              OPTION_PER_CALL,
     .inverted_paths = INVERTED_LISTED,
     .on_terminal = TERMINAL_FIRST_ROWS},
    {.name = "callers",
     .argument = "FUNCTION",
     .help = "who calls FUNCTION, how often and at what cost",
     .write = write_callers,
     .wants_call_sites = true,
     .takes = OPTION_ARGUMENTS | OPTION_LIMIT | OPTION_PER_CALL,
     .on_terminal = TERMINAL_FIRST_ROWS},
    {.name = "callees",
     .argument = "FUNCTION",
     .help = "what FUNCTION calls, how often and at what cost",
     .write = write_callees,
     .takes = OPTION_ARGUMENTS | OPTION_LIMIT | OPTION_PER_CALL,
     .on_terminal = TERMINAL_FIRST_ROWS},
    {.name = "slowest",
     .argument = "[FUNCTION]",
     .help = "the longest single calls, overall or of FUNCTION",
     .write = write_slowest,
     .takes = OPTION_ARGUMENTS | OPTION_LIMIT,
     .timeline = TIMELINE_SLOWEST,
     .on_terminal = TERMINAL_FIRST_ROWS},
    {.name = "locks",
     .help = "the contended locks, with their holders and waiters",
     .write = write_locks,
     .takes = OPTION_ARGUMENTS | OPTION_LIMIT,
     .ignores_durations = true,
     .on_terminal = TERMINAL_FIRST_ROWS},
    {.name = "info",
     .help = "the run, what was counted, and where each thread was",
     .write = write_info,
     .takes = OPTION_ARGUMENTS,
     .needs = NEEDS_RUN_FACTS,
     .timeline = TIMELINE_SLOWEST},
    {.name = "suggest-excludes",
     .help = "a file for --iflame-exclude-from that cuts the overhead",
     .write = write_excludes,
     .takes = OPTION_ARGUMENTS | OPTION_MAX_SLOWDOWN,
     .ignores_durations = true},
    {.name = "json",
     .extension = "json",
     .help = "the functions and the runs, for programs",
     .write = write_json,
     .write_diff = write_diff_json,
     .takes = OPTION_CALL_SITES | OPTION_ARGUMENTS | OPTION_BY_PROCESS | OPTION_SORT | OPTION_LIMIT |
              OPTION_PER_CALL,
     .diff_ignores = OPTION_BY_PROCESS,
     .needs = NEEDS_SPREAD},
    {.name = "csv",
     .extension = "csv",
     .help = "the functions, for spreadsheets",
     .write = write_csv,
     .takes = OPTION_CALL_SITES | OPTION_SORT | OPTION_LIMIT | OPTION_PER_CALL},
    {.name = "svg",
     .extension = "svg",
     .help = "a flame graph with call counts",
     .write = write_svg,
     .write_diff = write_diff_svg,
     .takes = OPTION_CALL_SITES | OPTION_ARGUMENTS | OPTION_BY_PROCESS | OPTION_INVERT,
     .ignores_durations = true,
     .inverted_paths = INVERTED_DRAWN,
     .on_terminal = TERMINAL_TO_FILE},
    {.name = "html",
     .extension = "html",
     .help = "an interactive viewer in one file",
     .write = write_html,
     .write_diff = write_diff_html,
     .wants_call_sites = true,
     .takes = OPTION_CALL_SITES | OPTION_ARGUMENTS | OPTION_BY_PROCESS | OPTION_INVERT | OPTION_SORT |
              OPTION_SOURCE,
     .diff_ignores = OPTION_SORT | OPTION_SOURCE,
     .needs = NEEDS_THREADS,
     .timeline = TIMELINE_EVENTS,
     .on_terminal = TERMINAL_TO_FILE},
    {.name = "folded",
     .extension = "folded",
     .help = "one line a call path: main;f;g VALUE",
     .write = write_folded,
     .takes = OPTION_CALL_SITES | OPTION_BY_PROCESS | OPTION_INVERT,
     .ignores_durations = true,
     .inverted_paths = INVERTED_NONE},
    {.name = "pprof",
     .extension = "pb.gz",
     .file_names = "*.@(pb|pprof)?(.gz)",
     .help = "every metric of every path, for pprof",
     .write = write_pprof,
     .takes = OPTION_CALL_SITES | OPTION_ARGUMENTS | OPTION_BY_PROCESS,
     .on_terminal = TERMINAL_TO_FILE},
    {.name = "speedscope",
     .extension = "speedscope.json",
     .file_names = "*.speedscope?(.json)",
     .help = "the call tree, for speedscope",
     .write = write_speedscope,
     .takes = OPTION_CALL_SITES | OPTION_ARGUMENTS | OPTION_BY_PROCESS | OPTION_INVERT,
     .on_terminal = TERMINAL_TO_FILE},
    {.name = "chrome",
     .extension = "perfetto.json",
     .file_names = "*.@(chrome|perfetto)?(.json)",
     .help = "the timeline, for Perfetto",
     .write = write_chrome,
     .takes = OPTION_ARGUMENTS | OPTION_MAX_SIZE,
     .timeline = TIMELINE_EVENTS,
     .on_terminal = TERMINAL_TO_FILE},
    {.name = "callgrind",
     .extension = "callgrind",
     .file_names = "callgrind.out?(.+([0-9]))",
     .help = "the call graph with counts, for KCachegrind",
     .write = write_callgrind,
     .wants_call_sites = true,
     .takes = OPTION_ARGUMENTS | OPTION_UNCOUNTED_CALLS},
    {.name = "trace",
     .extension = "iflame",
     .help = "a merge or a selection, as a trace that needs no module",
     .write = write_trace,
     .wants_call_sites = true,
     .takes = OPTION_ARGUMENTS | OPTION_BY_PROCESS,
     .needs = NEEDS_RUNS,
     .timeline = TIMELINE_EVENTS,
     .on_terminal = TERMINAL_TO_FILE},
};

const size_t writer_count = COUNT_OF(writers);

const struct writer *find_writer(const char *name)
{
    for (size_t i = 0; i < writer_count; i++)
        if (strcmp(writers[i].name, name) == 0)
            return &writers[i];
    return NULL;
}
