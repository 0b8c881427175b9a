/* A diff as text: its findings, and then its functions or its tree. */
#include "post/diff/gates.h"
#include "post/diff/wording.h"
#include "post/support/text.h"
#include "post/write/diff/writer.h"
#include "post/write/grid.h"
#include "post/write/phrases.h"

#include <math.h>
#include <stdlib.h>

enum { LISTED_PATHS_MAX = 10, INDENT_MAX = 200 };

static const struct grid_column diff_columns[] = {
    {"calls", false, 5},    {"after", false, 1},   {"change", false, 0}, /* */
    {"self", false, 6},     {"after", false, 2},   {"change", false, 0}, /* */
    {"total", false, 8},    {"after", false, 7},   {"change", false, 3}, /* */
    {"by count", false, 9}, {"by cost", false, 9}, {"labels", true, 0},
    {"function", true, 0},  {"source", true, 10},
};

enum { CELLS_PER_CHANGE = 3 };

static void print_sentences(FILE *out, size_t columns, const char *prefix, const struct sentences *sentences)
{
    for (size_t i = 0; i < sentences->count; i++)
        print_wrapped(out, columns, 2, "%s%s", prefix, sentences->items[i]);
}

static void print_lead(FILE *out, const struct diff *diff, size_t columns)
{
    print_sentences(out, columns, "", &diff->findings);
    fputc('\n', out);
    print_wrapped(out, columns, 8, "Before  %s", diff->captions[BEFORE]);
    print_wrapped(out, columns, 8, "After   %s", diff->captions[AFTER]);
    if (diff->settings.view.selection)
        print_wrapped(out, columns, 8, "With    %s", diff->settings.view.selection);
    fputc('\n', out);
}

void gates_print(const struct gates *gates, const struct diff *diff, FILE *out, size_t columns)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    for (size_t i = 0; i < gates->count; i++) {
        const struct gate *gate = &gates->items[i];
        print_wrapped(out, columns, 2, "%s", gate->outcome);
        for (size_t j = 0; j < gate->fault_count; j++)
            print_wrapped(out, columns, 4, "  %s: %s",
                          diff_path_text(&arena, &diff->upright.view, gate->faults[j].node),
                          gate_describe_change(&arena, gate, diff, &gate->faults[j].change));
    }
}

static void print_end(FILE *out, const struct diff *diff, const struct gates *gates, size_t columns)
{
    print_sentences(out, columns, "", &diff->noise);
    /* A terminal gets these on standard error, but a saved report must not lose them. */
    if (!columns)
        print_sentences(out, columns, "Warning: ", &diff->warnings);
    if (gates->count)
        fputc('\n', out);
    gates_print(gates, diff, out, columns);
}

/* A difference within the noise gets no figure, since a figure would be read as a finding. */
static void add_verdict(struct grid *grid, const struct change *change)
{
    const char *word = change_is_open(change) ? "unknown" : change_difference(change) == 0 ? "=" : "noise";
    grid_add_text(grid, change_is_real(change) ? diff_format_change(change).text : word);
}

static void add_blank_change(struct grid *grid, const char *text)
{
    for (int i = 0; i < CELLS_PER_CHANGE; i++)
        grid_add_text(grid, text);
}

static void add_calls(struct grid *grid, const struct diff *diff, const struct change *calls)
{
    if (calls->verdict == VERDICT_UNKNOWN) {
        add_blank_change(grid, diff->upright.entries[ROOT_NODE].calls.verdict == VERDICT_UNKNOWN ? "" : "-");
        return;
    }
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        grid_add_text(grid, diff_format_calls(calls->values[side]).text);
    add_verdict(grid, calls);
}

static void add_weight(struct grid *grid, const struct diff *diff, const struct change *change,
                       bool estimated)
{
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        grid_add(grid, "%s%s", diff_value_signs(diff, change, side, estimated),
                 diff_format_weight(diff, change->values[side]).text);
    add_verdict(grid, change);
}

static void add_figures(struct grid *grid, const struct diff *diff, const struct diff_entry *entry,
                        const struct measures *own)
{
    enum metric metric = diff->settings.view.weight->metric;
    add_calls(grid, diff, &entry->calls);
    if (metric == METRIC_CALLS && diff->settings.normalisation != NORMALISE_SHARE)
        add_blank_change(grid, "");
    else
        add_weight(grid, diff, &entry->self,
                   (metric == METRIC_SELF_NS || metric == METRIC_CPU_NS) &&
                       (own->marks & MARK_SELF_ESTIMATED));
    add_weight(grid, diff, &entry->total, entry->estimated);
    const struct split split = diff_split(diff, entry);
    bool shown = split.known && change_is_real(&entry->total);
    grid_add_text(grid, shown ? diff_format_difference(diff, split.by_count).text : "");
    grid_add_text(grid, shown ? diff_format_difference(diff, split.by_cost).text : "");
}

/* `count` is of all rows, with those past the limit. */
static void end_grid(struct grid *grid, FILE *out, const struct write_options *options, size_t count)
{
    size_t columns = options->columns, left_out = count - within_limit(count, options->row_limit);
    const char *dropped = grid_print(grid, out, columns);
    fputc('\n', out);
    if (left_out)
        print_wrapped(out, columns, 2, "--limit 0 shows %s more.", format_count(left_out).text);
    if (dropped)
        print_wrapped(out, columns, 2, "A wider terminal or a pipe shows more columns.");
    grid_deinit(grid);
}

static int compare_branches(const void *left, const void *right, void *context)
{
    const struct diff_entry *entries = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    double x = fabs(change_difference(&entries[a].total)), y = fabs(change_difference(&entries[b].total));
    return x != y ? compare_reals(y, x) : compare_numbers(a, b);
}

static void print_branch(FILE *out, const struct diff *diff, uint32_t node, enum side side, size_t columns)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    const struct diff_entry *entry = &diff->upright.entries[node];
    const char *figures = NULL;
    if (entry->calls.verdict != VERDICT_UNKNOWN)
        figures = arena_print(&arena, "%s call%s", diff_format_calls(entry->calls.values[side]).text,
                              entry->calls.values[side] == 1 ? "" : "s");
    if (!figures || diff->settings.view.weight->metric != METRIC_CALLS)
        figures = arena_join(&arena, figures, ", ",
                             arena_print(&arena, "%s%s", inexact_signs(false, entry->estimated),
                                         diff_format_weight(diff, entry->total.values[side]).text));
    print_wrapped(out, columns, 4, "  %s: %s", diff_path_text(&arena, &diff->upright.view, node), figures);
}

static void print_branches(FILE *out, const struct diff *diff, enum presence presence, size_t columns)
{
    SCOPED_FREE uint32_t *nodes = allocate(diff->upright.view.node_count, sizeof(*nodes));
    size_t count = 0;
    for (uint32_t node = 1; node < diff->upright.view.node_count; node++)
        if (diff_starts_branch(diff, node, presence))
            nodes[count++] = node;
    qsort_r(nodes, count, sizeof(*nodes), compare_branches, diff->upright.entries);
    if (count)
        fprintf(out, "Paths that %s:\n", presence == PRESENT_APPEARED ? "appeared" : "vanished");
    for (size_t i = 0; i < least_number(count, LISTED_PATHS_MAX); i++)
        print_branch(out, diff, nodes[i], presence == PRESENT_APPEARED ? AFTER : BEFORE, columns);
    if (count > LISTED_PATHS_MAX)
        fprintf(out, "  and %s more, which --tree and --json show\n",
                format_count(count - LISTED_PATHS_MAX).text);
    if (count)
        fputc('\n', out);
}

void write_diff_table(FILE *out, const struct diff *diff, const struct gates *gates,
                      const struct write_options *options)
{
    print_lead(out, diff, options->columns);
    print_branches(out, diff, PRESENT_APPEARED, options->columns);
    print_branches(out, diff, PRESENT_VANISHED, options->columns);
    struct grid grid;
    grid_init(&grid, diff_columns, COUNT_OF(diff_columns));
    size_t count = 0;
    for (const struct diff_function *at = diff->functions; at < diff->functions + diff->function_count;
         at++) {
        if (!weight_concerns(diff->upright.view.settings.weight, &at->function->total) ||
            (++count > options->row_limit && options->row_limit))
            continue;
        add_figures(&grid, diff, &at->entry, &at->function->measures);
        grid_add_text(&grid, at->function->labels);
        grid_add_text(&grid, at->function->name);
        grid_add_text(&grid, describe_source(&grid.arena, at->function->frame, true));
    }
    end_grid(&grid, out, options, count);
    print_end(out, diff, gates, options->columns);
}

void write_diff_tree(FILE *out, const struct diff *diff, const struct gates *gates,
                     const struct write_options *options)
{
    const struct view *view = &diff->paths->view;
    print_lead(out, diff, options->columns);
    SCOPED_FREE bool *changed = diff_changed_branches(diff->paths);
    struct grid grid;
    grid_init(&grid, diff_columns, COUNT_OF(diff_columns));
    size_t count = 0;
    for (uint32_t node = 1; node < view->node_count; node++) {
        const struct measures total = view_total(view, node);
        if (!(changed[node] || view_is_top(view, node)) || !weight_concerns(view->settings.weight, &total) ||
            (++count > options->row_limit && options->row_limit))
            continue;
        add_figures(&grid, diff, &diff->paths->entries[node], &view->nodes[node].measures);
        grid_add_text(&grid, NULL);
        grid_add(&grid, "%*s%s", (int)least_number(2 * ((uint64_t)view->places[node].depth - 1), INDENT_MAX),
                 "", view_name(view, node));
        grid_add_text(&grid, describe_source(&grid.arena, view_frame(view, node), true));
    }
    end_grid(&grid, out, options, count);
    print_wrapped(out, options->columns, 2, "Paths on which nothing changed are left out.");
    print_end(out, diff, gates, options->columns);
}
