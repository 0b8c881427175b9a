/* A diff as text. The verdict and the largest changes come first, then what was compared, and last a table of
 * its functions or its tree. */
#include "post/diff/wording.h"
#include "post/support/text.h"
#include "post/write/diff/cells.h"
#include "post/write/diff/writer.h"
#include "post/write/grid.h"
#include "post/write/phrases.h"

#include <stdlib.h>
#include <string.h>

enum { FAULTS_MAX = 5, BRANCHES_MAX = 3, INDENT_MAX = 200, LABEL_WIDTH = 8 };

/* A column of figures has two lines of heading, so that it is clear whichever others a narrow terminal
 * leaves out. */
static const struct {
    enum diff_cell cell;
    unsigned drop_rank;
    const char *headings[2];
} figure_columns[] = {
    {CELL_CALLS + BEFORE, 4, {"calls", "before"}},     {CELL_CALLS + AFTER, 1, {"calls", "after"}},
    {CELL_CALLS + SIDE_COUNT, 0, {"calls", "change"}}, {CELL_SELF + BEFORE, 6, {"self", "before"}},
    {CELL_SELF + AFTER, 2, {"self", "after"}},         {CELL_SELF + SIDE_COUNT, 0, {"self", "change"}},
    {CELL_TOTAL + BEFORE, 8, {"total", "before"}},     {CELL_TOTAL + AFTER, 7, {"total", "after"}},
    {CELL_TOTAL + SIDE_COUNT, 3, {"total", "change"}}, {CELL_BY_COUNT, 9, {"due to", "call count"}},
    {CELL_BY_COST, 9, {"due to", "call cost"}},
};

static const struct grid_column text_columns[] = {
    {"labels", true, 0}, {"function", true, 0}, {"source", true, 10}};

enum { FIRST_TEXT = COUNT_OF(figure_columns), COLUMN_COUNT = FIRST_TEXT + COUNT_OF(text_columns) };

/* Starts zeroed. */
struct table {
    struct row {
        const char *cells[COLUMN_COUNT];
    } * items;
    size_t count, capacity;
    size_t left_out; /* rows past the limit */
    struct arena arena;
};

static void table_deinit(struct table *table)
{
    free(table->items);
    arena_deinit(&table->arena);
}

void gates_print(const struct gates *gates, const struct diff *diff, FILE *out, size_t columns)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    const struct gate **sorted = gates_worst_first(&arena, gates);
    for (size_t i = 0; i < gates->count; i++) {
        const struct gate *gate = sorted[i];
        print_wrapped(out, columns, 2, "%s", gate->outcome);
        for (size_t j = 0; j < least_number(gate->fault_count, FAULTS_MAX); j++)
            print_wrapped(out, columns, 4, "  %s: %s",
                          diff_path_text(&arena, &diff->upright.view, gate->faults[j].node),
                          gate_describe_change(&arena, gate, diff, &gate->faults[j].change));
    }
}

static void print_verdict(FILE *out, const struct diff *diff, const struct gates *gates, size_t columns)
{
    gates_print(gates, diff, out, columns);
    if (gates->count)
        fputc('\n', out);
    for (size_t i = 0; i < diff->verdict.count; i++)
        print_wrapped(out, columns, 2, "%s", diff->verdict.items[i]);
    fputs(diff->findings.count ? "\nLargest changes:\n" : "", out);
    for (size_t i = 0; i < diff->findings.count; i++)
        print_wrapped(out, columns, 5, "  %zu. %s", i + 1, diff->findings.items[i]);
    fputc('\n', out);
}

static void print_labelled(FILE *out, size_t columns, const char *label, const char *text)
{
    print_wrapped(out, columns, LABEL_WIDTH, "%-*s%s", LABEL_WIDTH, label, text);
}

static void print_sides(FILE *out, const struct diff *diff, size_t columns)
{
    print_labelled(out, columns, "Before", diff->captions[BEFORE]);
    print_labelled(out, columns, "After", diff->captions[AFTER]);
    if (diff->settings.view.selection)
        print_labelled(out, columns, "With", diff->settings.view.selection);
    for (size_t i = 0; i < diff->noise.count; i++)
        print_labelled(out, columns, i ? "" : "Noise", diff->noise.items[i]);
    /* A terminal gets these on standard error, but a saved report must not lose them. */
    for (size_t i = 0; i < diff->warnings.count && !columns; i++)
        print_wrapped(out, 0, 0, "Warning: %s", diff->warnings.items[i]);
    fputc('\n', out);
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
    size_t count;
    SCOPED_FREE uint32_t *nodes = diff_branches(diff, presence, &count);
    if (!count)
        return;
    fprintf(out, "Paths that %s", presence == PRESENT_APPEARED ? "appeared" : "vanished");
    if (count > BRANCHES_MAX)
        fprintf(out, " (%d of %s; --tree shows all)", BRANCHES_MAX, format_count(count).text);
    fputs(":\n", out);
    for (size_t i = 0; i < least_number(count, BRANCHES_MAX); i++)
        print_branch(out, diff, nodes[i], presence == PRESENT_APPEARED ? AFTER : BEFORE, columns);
    fputc('\n', out);
}

static bool has_room(struct table *table, const struct write_options *options)
{
    bool is_full = options->row_limit && table->count == options->row_limit;
    table->left_out += is_full;
    return !is_full;
}

static const char *figure_text(const struct diff *diff, const struct diff_entry *entry,
                               const struct diff_cells *cells, enum diff_cell cell)
{
    const char *text = cells->texts[cell];
    if (cell >= CELL_BY_COUNT && !change_is_real(&entry->total))
        return "";
    if (cell < CELL_TOTAL && !*text && diff->upright.entries[ROOT_NODE].calls.verdict != VERDICT_UNKNOWN)
        return "-";
    return strcmp(text, "same") == 0 ? "=" : text;
}

static void add_row(struct table *table, const struct diff *diff, const struct diff_entry *entry,
                    const struct measures *own, const char *labels, const char *name,
                    const struct frame *frame)
{
    const struct diff_cells cells = diff_cells_of(&table->arena, diff, entry, own, true);
    struct row row = {{[FIRST_TEXT] = labels, name, describe_source(&table->arena, frame, true)}};
    for (size_t i = 0; i < FIRST_TEXT; i++)
        row.cells[i] = figure_text(diff, entry, &cells, figure_columns[i].cell);
    APPEND(table, row);
}

static bool column_has(const struct table *table, size_t column, const char *text)
{
    for (size_t i = 0; i < table->count; i++)
        if (*table->items[i].cells[column] && strstr(table->items[i].cells[column], text))
            return true;
    return false;
}

/* Explains only the signs that the table has. Returns NULL if there are none. */
static const char *explain_signs(struct table *table)
{
    static const char *const signs[][2] = {
        {"~", "~ is an estimate"}, {">", "> is a lower bound"}, {"noise", "\"noise\" may be chance"}};
    const char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        bool is_used = false;
        for (size_t column = 0; column < FIRST_TEXT; column++)
            is_used |= column_has(table, column, signs[i][0]);
        text = is_used ? arena_join(&table->arena, text, "; ", signs[i][1]) : text;
    }
    return text;
}

static void print_table(FILE *out, struct table *table, const struct view *view, size_t width)
{
    struct grid_column columns[COLUMN_COUNT];
    for (size_t i = 0; i < FIRST_TEXT; i++)
        columns[i] = (struct grid_column){.heading = figure_columns[i].headings[0],
                                          .drop_rank = figure_columns[i].drop_rank};
    memcpy(columns + FIRST_TEXT, text_columns, sizeof(text_columns));
    SCOPED(grid_deinit) struct grid grid;
    grid_init(&grid, columns, COLUMN_COUNT);
    grid.verbatim = view->settings.name_style == NAMES_FULL && !width ? UINT32_MAX : 1U << FIRST_TEXT;
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        grid_add_text(&grid,
                      i < FIRST_TEXT && column_has(table, i, "") ? figure_columns[i].headings[1] : NULL);
    for (size_t i = 0; i < table->count * COLUMN_COUNT; i++)
        grid_add_text(&grid, table->items[i / COLUMN_COUNT].cells[i % COLUMN_COUNT]);
    bool is_cut = grid_print(&grid, out, width) != NULL;

    const char *signs = explain_signs(table), *more = NULL;
    if (table->left_out)
        more = arena_print(&table->arena, "--limit 0 shows %s more.", format_count(table->left_out).text);
    if (is_cut)
        more = arena_join(&table->arena, more, " ", "A wider terminal or a pipe shows more columns.");
    fputs(signs || more ? "\n" : "", out);
    if (signs)
        print_wrapped(out, width, 2, "%s.", signs);
    if (more)
        print_wrapped(out, width, 2, "%s", more);
}

void write_diff_table(FILE *out, const struct diff *diff, const struct gates *gates,
                      const struct write_options *options)
{
    print_verdict(out, diff, gates, options->columns);
    print_branches(out, diff, PRESENT_APPEARED, options->columns);
    print_branches(out, diff, PRESENT_VANISHED, options->columns);
    print_sides(out, diff, options->columns);
    SCOPED(table_deinit) struct table table = {0};
    for (size_t i = 0; i < diff->function_count; i++) {
        const struct function *function = diff->functions[i].function;
        if (weight_concerns(diff->settings.view.weight, &function->total) && has_room(&table, options))
            add_row(&table, diff, &diff->functions[i].entry, &function->measures, function->labels,
                    function->name, function->frame);
    }
    print_table(out, &table, &diff->upright.view, options->columns);
}

void write_diff_tree(FILE *out, const struct diff *diff, const struct gates *gates,
                     const struct write_options *options)
{
    const struct view *view = &diff->paths->view;
    print_verdict(out, diff, gates, options->columns);
    print_sides(out, diff, options->columns);
    SCOPED_FREE bool *changed = diff_changed_branches(diff->paths);
    SCOPED(table_deinit) struct table table = {0};
    for (uint32_t node = 1; node < view->node_count; node++) {
        const struct measures total = view_total(view, node);
        if (!(changed[node] || view_is_top(view, node)) || !weight_concerns(view->settings.weight, &total) ||
            !has_room(&table, options))
            continue;
        int indent = (int)least_number(2 * ((uint64_t)view->places[node].depth - 1), INDENT_MAX);
        add_row(&table, diff, &diff->paths->entries[node], &view->nodes[node].measures, NULL,
                arena_print(&table.arena, "%*s%s", indent, "", view_name(view, node)),
                view_frame(view, node));
    }
    fputs("Paths on which nothing changed are left out.\n", out);
    print_table(out, &table, view, options->columns);
}
