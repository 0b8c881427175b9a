/* The facts about each run, and about what the report covers. */
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/write/page.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LABEL_WIDTH = 12, NS_PER_SECOND = 1000 * 1000 * 1000 };

struct sheet {
    FILE *out;
    const struct view *view;
    size_t columns;
};

static PRINTF_FORMAT(3, 4) void print_fact(const struct sheet *sheet, const char *label, const char *format,
                                           ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = allocate_text_list(format, arguments);
    va_end(arguments);
    print_wrapped(sheet->out, sheet->columns, LABEL_WIDTH + 2, "%-*s%s", LABEL_WIDTH, label, text);
    free(text);
}

static void print_start(const struct sheet *sheet, uint64_t unix_ns)
{
    time_t seconds = (time_t)(unix_ns / NS_PER_SECOND);
    struct tm parts;
    char text[64];
    if (gmtime_r(&seconds, &parts) && strftime(text, sizeof(text), "%Y-%m-%d %H:%M:%S UTC", &parts))
        print_fact(sheet, "Started", "%s", text);
}

static void print_process(const struct sheet *sheet, const struct run *run)
{
    print_fact(sheet, "Input", "%s (%s, %s)", run->input, run->format ? run->format : "unknown format",
               format_size(run->input_size).text);
    if (run->command)
        print_fact(sheet, "Command", "%s", run->command);
    if (run->host)
        print_fact(sheet, "Host", "%s", run->host);
    if (run->pid)
        print_fact(sheet, "Process", "%u, %s %u", run->pid, run->forked ? "forked from" : "child of",
                   run->parent_pid);
    if (run->start_unix_ns)
        print_start(sheet, run->start_unix_ns);
    if (run->duration_ns)
        print_fact(sheet, "Duration", "%s", format_duration((double)run->duration_ns).text);
    if (run->ending != RUN_ENDING_UNKNOWN)
        print_fact(sheet, "State", "%s", run_ending_infos[run->ending].phrase);
}

static void print_recording(const struct sheet *sheet, const struct run *run)
{
    if (run->timing != RUN_TIMING_UNKNOWN)
        print_fact(sheet, "Timing", "%s: %s", run_timing_infos[run->timing].key,
                   run_timing_infos[run->timing].phrase);
    if (run->clock)
        print_fact(sheet, "Clock", "%s", run->clock);
    if (run->counted_cost_ns > 0)
        print_fact(sheet, "Hook cost", "%s for a counted call", format_duration(run->counted_cost_ns).text);
    if (run->timed_cost_ns > 0 && run->timing != RUN_TIMING_OFF)
        print_fact(sheet, "", "%s for a timed call", format_duration(run->timed_cost_ns).text);
    if (run->knows_overhead)
        print_fact(sheet, "Overhead", "~%s, summed over threads",
                   format_duration((double)run->overhead_ns).text);
    if (run->budget)
        print_fact(sheet, "Budget", "%s", format_size(run->budget).text);
    if (run->truncated_calls)
        print_fact(sheet, "Truncated", "%s call%s, counted by function but on no path",
                   format_count(run->truncated_calls).text, plural(run->truncated_calls));
    if (run->lost_calls)
        print_fact(sheet, "Lost", "%s call%s, not recorded at all", format_count(run->lost_calls).text,
                   plural(run->lost_calls));
}

static void print_build(const struct sheet *sheet, const struct run *run)
{
    for (size_t i = 0; i < run->module_count; i++) {
        const struct run_module *module = &run->modules[i];
        print_fact(sheet, i ? "" : "Modules", "%s", module->path);
        if (module->build_id)
            print_fact(sheet, "", "  build ID %s", module->build_id);
        if (module->problem)
            print_fact(sheet, "", "  %s", module->problem);
    }
    for (size_t i = 0; i < run->build_note_count; i++)
        print_fact(sheet, i ? "" : "Build", "%s", run->build_notes[i]);
}

static void print_threads(const struct sheet *sheet, const struct run *run)
{
    const char *heading = "Threads";
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        if (!thread->selected || !thread->thread_count)
            continue;
        char *label = thread_label(thread);
        bool timed = thread->total_ns != 0;
        print_fact(sheet, heading, "%s: %s call%s%s%s", label, format_count(thread->calls).text,
                   plural(thread->calls), timed ? ", " : "",
                   timed ? format_duration((double)thread->total_ns).text : "");
        free(label);
        heading = "";
        if (thread->stack_depth) {
            char *prefix = allocate_text("%*s  %s in ", LABEL_WIDTH, "",
                                         run->ending == RUN_STILL_RUNNING ? "is" : "was");
            print_stack(sheet->out, sheet->columns, prefix, sheet->view, thread, UINT32_MAX);
            free(prefix);
        }
    }
}

static void print_totals(const struct sheet *sheet)
{
    static const struct {
        enum metric metric;
        const char *fate;
    } fates[] = {
        {METRIC_RETURNS, "returned"},
        {METRIC_JUMPS, "left by a jump"},
        {METRIC_OPEN, "still open"},
    };
    const struct view *view = sheet->view;
    const struct place *all = &view->places[ROOT_NODE];
    if (view->settings.selection)
        print_fact(sheet, "Selection", "%s", view->settings.selection);
    print_fact(sheet, "Calls", "%s", format_count(all->total_calls).text);
    for (size_t i = 0; i < COUNT_OF(fates); i++)
        if (view_sum(view, fates[i].metric))
            print_fact(sheet, "", "  %s %s", format_count(view_sum(view, fates[i].metric)).text,
                       fates[i].fate);
    if (all->timed)
        print_fact(sheet, "Time", "%s%s, summed over threads, %s the overhead", all->estimated ? "~" : "",
                   format_duration((double)all->total_ns).text, view->settings.raw_times ? "with" : "less");

    struct functions functions;
    functions_init(&functions, view);
    size_t function_count = 0;
    for (size_t i = 0; i < functions.count; i++)
        function_count += frame_is_function(functions.items[i].frame);
    functions_deinit(&functions);
    print_fact(sheet, "Functions", "%s", format_count(function_count).text);
    print_fact(sheet, "Paths", "%s, up to %s deep", format_count(view->node_count - 1).text,
               format_count(view->max_depth).text);
}

bool write_info(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)error;
    const struct sheet sheet = {out, view, options->columns};
    for (const struct run *run = view->profile->runs; run; run = run->next) {
        print_process(&sheet, run);
        print_recording(&sheet, run);
        print_build(&sheet, run);
        print_threads(&sheet, run);
        fputc('\n', out);
    }
    print_totals(&sheet);
    return true;
}
