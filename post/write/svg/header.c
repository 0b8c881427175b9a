#include "post/write/svg/header.h"

#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/write/phrases.h"
#include "post/write/svg/document.h"
#include "post/write/svg/font.h"

#include <string.h>

enum { MOST_WARNINGS = 4, WARNING_COLUMNS = 3 * LINE_COLUMNS, MEANING_COLUMNS = 55 };

static void add_warning(struct flame_graph *graph, const char *text)
{
    int size = (int)font_start_within(text, WARNING_COLUMNS);
    add_graph_note(&graph->above, "warning",
                   arena_print(&graph->arena, "Warning: %.*s%s", size, text, text[size] ? "…" : ""));
}

/* Where a lone input was read from is no fact about the run, and would make copies draw differently. */
static const char *without_input_path(const struct profile *profile, const char *text)
{
    if (profile->run_count != 1)
        return text;
    const char *rest = after_prefix(text, profile->runs->input);
    return rest && starts_with(rest, ": ") ? rest + strlen(": ") : text;
}

static void note_warnings(struct flame_graph *graph, const struct view *view)
{
    const struct profile *profile = view->profile;
    size_t count = 0;
    for (uint32_t i = 0; i < profile->notice_count; i++) {
        if (profile->notices[i].kind == NOTICE_WARNING && count++ < MOST_WARNINGS)
            add_warning(graph, without_input_path(profile, profile->notices[i].text));
    }
    note_omitted_warnings(graph, "warning", count, MOST_WARNINGS);
    if (view->places[ROOT_NODE].total_weight == 0)
        add_warning(graph, "these paths weigh nothing, so the widths have no meaning.");
}

static void note_sampling(struct flame_graph *graph, const struct view *view, unsigned longer)
{
    struct arena *arena = &graph->arena;
    const struct times_source *times = &view->profile->times;
    if (times->runs)
        add_graph_note(&graph->above, "note",
                       arena_print(arena, "Times are from %s: %s.", run_title(times->runs),
                                   describe_join(arena, times)));
    if (longer)
        add_graph_note(&graph->above, "note",
                       arena_print(arena,
                                   "Hatched frames have too few samples for their widths to be sure. %s",
                                   describe_longer_run(arena, view, longer)));
}

/* The idle threads of a server leave little room for its work. */
static void note_waiting(struct flame_graph *graph, const struct view *view)
{
    if (view->settings.weight->metric == METRIC_SELF_NS && view_sum(view, METRIC_CPU_NS) &&
        view_sum(view, METRIC_BLOCKED_NS) > view_sum(view, METRIC_SELF_NS) / 2)
        add_graph_note(
            &graph->above, "note",
            "Most of this time was spent waiting. To see where the CPU time went, add --weight cpu.");
}

static void note_shape(struct flame_graph *graph, const struct view *view)
{
    struct arena *arena = &graph->arena;
    if (view->settings.selection)
        add_graph_note(&graph->above, "note", arena_print(arena, "Drawn with %s", view->settings.selection));
    if (view->settings.inverted)
        add_graph_note(&graph->above, "note", inverted_note);
    if (view_sum(view, METRIC_FOLDED))
        add_graph_note(
            &graph->above, "note",
            arena_print(arena,
                        "Recursive calls too deep for frames of their own: %s. They are counted in the "
                        "deepest frame of their function.",
                        format_count(view_sum(view, METRIC_FOLDED)).text));
    note_omitted_paths(graph, &graph->above, "note");
}

static const char *choose_title(struct arena *arena, const struct profile *profile)
{
    if (!profile->runs)
        return "Flame graph";
    const char *first = run_title(profile->runs);
    size_t count = (size_t)count_merged_runs(profile->runs);
    return count == 1 ? first : arena_print(arena, "%zu runs, starting with %s", count, first);
}

static void add_fact(struct flame_graph *graph, const char *fact)
{
    graph->facts = arena_join(&graph->arena, graph->facts, " · ", fact);
}

static void add_amount(struct flame_graph *graph, uint64_t count, const char *noun)
{
    add_fact(graph, arena_print(&graph->arena, "%s %s%s", format_count(count).text, noun, plural(count)));
}

static void list_facts(struct flame_graph *graph, const struct view *view)
{
    static const char *const endings[] = {
        [RUN_STILL_RUNNING] = " so far",
        [RUN_EXECUTED] = " until exec",
        [RUN_DIED] = " until it died",
    };
    struct arena *arena = &graph->arena;
    const struct summary *summary = &view->summary;
    const struct profile *profile = view->profile;
    if (summary->duration_ns) {
        const char *ending = count_merged_runs(profile->runs) != 1 ? " in all"
                             : view_is_range(view)                 ? " of the run"
                                                                   : endings[profile->runs->ending];
        add_fact(graph, arena_print(arena, "%s%s%s%s", view_is_range(view) ? "" : "ran for ",
                                    summary->end_unknown ? ">" : "",
                                    format_duration((double)summary->duration_ns).text, or_empty(ending)));
    }
    if (summary->thread_count && !summary->may_have_fewer_threads)
        add_amount(graph, summary->thread_count, "thread");
    if (view_knows(view, METRIC_CALLS))
        add_amount(graph, summary->calls, "call");
    if (view_sum(view, METRIC_SAMPLES) && !view->settings.selection)
        add_amount(graph, view_sum(view, METRIC_SAMPLES), "sample");
    if (summary->knows_overhead) {
        bool taken_out = view_knows(view, METRIC_SELF_NS) && !view->settings.raw_times;
        add_fact(graph,
                 arena_print(arena, "overhead ~%s%s", format_duration((double)summary->overhead_ns).text,
                             taken_out ? ", taken out" : ""));
    }
    const struct weight *weight = view->settings.weight;
    bool summed = summary->thread_count > 1 && weight->unit == UNIT_NANOSECONDS;
    struct number whole = format_weight(weight, (double)view->places[ROOT_NODE].total_weight);
    add_fact(graph, arena_print(arena, "width is %s", font_cut(arena, weight->meaning, MEANING_COLUMNS)));
    /* A count of calls or samples stands among the facts already. */
    if (weight->unit == UNIT_NANOSECONDS || weight_replaces_time(weight))
        graph->facts = arena_print(arena, "%s, %s%s %s", graph->facts,
                                   inexact_signs(view_is_open_ended(view, weight->metric),
                                                 total_is_estimated(view, ROOT_NODE, weight->metric)),
                                   whole.text, summed ? "summed over threads" : "in all");
}

void word_header(struct flame_graph *graph, unsigned longer)
{
    const struct view *view = graph->outline.view;
    graph->title = choose_title(&graph->arena, view->profile);
    list_facts(graph, view);
    note_warnings(graph, view);
    note_sampling(graph, view, longer);
    note_waiting(graph, view);
    note_shape(graph, view);
}
