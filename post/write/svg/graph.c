#include "post/write/svg/graph.h"

#include "post/model/names.h"
#include "post/support/numbers.h"
#include "post/view/fields.h"
#include "post/write/svg/font.h"

#include <stdlib.h>

/* A longer name heads its tooltip without its template arguments. */
enum { HEADING_COLUMNS = 80 };

const char inverted_note[] =
    "Inverted: the top row shows each function without its callees, and its callers are below it.";

void add_tooltip_row(struct look *look, const char *term, const char *format, ...)
{
    struct tooltip_row *row = &look->rows[look->row_count++];
    row->term = term;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(row->value, sizeof(row->value), format, arguments);
    va_end(arguments);
}

struct function_texts function_texts_of(struct arena *arena, const struct view *view, uint32_t node)
{
    const struct frame *frame = view_frame(view, node);
    const char *name = view_name(view, node);
    const char *place = frame->kind == FRAME_ZONE ? "a zone" : frame->file ? frame->file : frame->module;
    struct function_texts texts = {
        .name = font_cut(arena, name, LONGEST_TEXT_COLUMNS),
        .short_name = font_cut(arena, shorten_name(arena, name), LONGEST_TEXT_COLUMNS),
        .source = place ? font_cut(arena, place, LONGEST_TEXT_COLUMNS) : NULL,
    };
    texts.heading = font_columns(name) > HEADING_COLUMNS ? texts.short_name : texts.name;
    if (frame->file && frame->line)
        texts.source = arena_print(arena, "%s:%u", texts.source, frame->line);
    return texts;
}

bool total_is_estimated(const struct view *view, uint32_t node, enum metric metric)
{
    const struct function path = {
        .view = view, .total = view_total(view, node), .total_estimated = view->places[node].estimated};
    return total_value(&path, metric).estimated;
}

void add_graph_note(struct notes *notes, const char *class, const char *text)
{
    APPEND(notes, (struct note){class, text});
}

void note_omitted_warnings(struct flame_graph *graph, const char *class, size_t count, size_t most)
{
    if (count > most)
        add_graph_note(&graph->above, class,
                       arena_print(&graph->arena,
                                   "Warnings not shown here: %zu. iflame-report prints them all.",
                                   count - most));
}

void note_omitted_paths(struct flame_graph *graph, struct notes *notes, const char *class)
{
    const struct view *view = graph->outline.view;
    if (graph->outline.count == view->node_count)
        return;
    const char *text = arena_print(
        &graph->arena,
        "This file holds the widest %s of %s%s paths. Zoom and search do not reach the rest; --focus does.",
        format_count(graph->outline.count - 1).text, view->settings.is_cut ? "more than " : "",
        format_count(view->node_count - 1).text);
    add_graph_note(notes, class, text);
}

void flame_graph_deinit(struct flame_graph *graph)
{
    outline_deinit(&graph->outline);
    totals_deinit(&graph->totals);
    free(graph->above.items);
    free(graph->below.items);
    arena_deinit(&graph->arena);
}
