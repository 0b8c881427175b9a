/* A diff in the interactive viewer. post/viewer/html/diff/data.js describes its data. */
#include "post/write/html/html.h"
#include "post/model/names.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/write/diff/cells.h"
#include "post/write/diff/notes.h"
#include "post/write/diff/writer.h"
#include "post/write/html/values.h"
#include "post/write/phrases.h"

#include <math.h>

/* The files of post/viewer/html, which the build embeds. */
extern const unsigned char html_diff_style[], html_diff_script[];

/* Values only give widths and orders, so the greatest of each kind is scaled to this. */
static const double greatest_value = 0x1p44;

struct packing {
    const struct diff *diff;
    double calls_scale, weight_scale;
    struct text_table texts;
};

/* The entries of the paths or of the functions. Each has a row of cells, and one of values. */
struct entry_columns {
    struct packed_column frame, cells, values;
};

static double scale_for(const struct change *whole)
{
    double greatest = fmax(whole->values[BEFORE], whole->values[AFTER]);
    return greatest > 0 ? exp2(floor(log2(greatest_value / greatest))) : 0;
}

static void add_values(struct packed_column *column, const struct change *change, double scale)
{
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        packed_column_add(column, scale_number(1, fmax(change->values[side], 0) * scale));
    packed_column_add(column, change->verdict == VERDICT_MORE ? 2 : change->verdict == VERDICT_LESS ? 0 : 1);
}

static void add_entry(struct packing *packing, struct entry_columns *columns, uint32_t frame,
                      const struct diff_entry *entry, const struct diff_cells *cells)
{
    packed_column_add(&columns->frame, frame);
    packed_column_add(&columns->cells, cells->tone);
    packed_column_add(&columns->cells, cells->weight_tone);
    for (size_t i = 0; i < CELL_COUNT; i++)
        packed_column_add(&columns->cells, text_table_number(&packing->texts, cells->texts[i]));
    add_values(&columns->values, &entry->calls, packing->calls_scale);
    add_values(&columns->values, &entry->total, packing->weight_scale);
    add_values(&columns->values, &entry->self, packing->weight_scale);
}

static json_t *finish_entries(struct entry_columns *columns, const char *key, json_t *value)
{
    return json_pack("{so so so so}", "frame", packed_column_finish(&columns->frame), "cells",
                     packed_column_finish(&columns->cells), "values", packed_column_finish(&columns->values),
                     key, value);
}

static json_t *pack_paths(struct packing *packing)
{
    const struct diff_paths *paths = packing->diff->paths;
    struct entry_columns columns = {0};
    struct packed_column parents = {0}, ranks = {0};
    for (uint32_t node = 0; node < paths->view.node_count; node++) {
        SCOPED(arena_deinit) struct arena arena = {0};
        struct diff_cells cells = diff_cells_of_node(&arena, packing->diff, node);
        add_entry(packing, &columns, paths->view.nodes[node].frame, &paths->entries[node], &cells);
        packed_column_add(&parents, paths->view.nodes[node].parent);
        packed_column_add(&ranks, packing->diff->path_ranks[node]);
    }
    json_t *entries = finish_entries(&columns, "parent", packed_column_finish(&parents));
    json_object_set_new(entries, "rank", packed_column_finish(&ranks));
    return entries;
}

static json_t *pack_functions(struct packing *packing)
{
    const struct diff *diff = packing->diff;

    struct entry_columns columns = {0};
    json_t *labels = json_array();
    for (const struct diff_function *at = diff->functions; at < diff->functions + diff->function_count;
         at++) {
        SCOPED(arena_deinit) struct arena arena = {0};
        struct diff_cells cells = diff_cells_of(&arena, diff, &at->entry, &at->function->measures, true);
        add_entry(packing, &columns, function_frame_index(at->function), &at->entry, &cells);
        json_array_append_new(labels, page_text(or_empty(at->function->labels)));
    }
    return finish_entries(&columns, "labels", labels);
}

static json_t *pack_frames(const struct view *view)
{
    const struct frames *frames = &view->profile->frames;
    json_t *array = json_array();
    SCOPED(arena_deinit) struct arena arena = {0};
    for (uint32_t i = 0; i < frames->count; i++) {
        const struct frame *frame = &frames->items[i];
        const char *place = or_empty(describe_source(&arena, frame, true));
        json_array_append_new(array, json_pack("{so so so}", "name", page_text(view->names[i]), "shortName",
                                               page_text(shorten_name(&arena, view->names[i])), "source",
                                               page_text(place)));
    }
    return array;
}

static json_t *pack_words(const struct diff *diff, const struct gates *gates)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    const struct diff_notes notes = diff_notes_of(&arena, diff, gates);
    struct diff_terms terms = diff_terms_of(&arena, diff);
    return json_pack("{so so so so so so so so}", "title", page_text(terms.title), "widths",
                     page_text(terms.widths), "terms", page_texts(terms.cells, CELL_COUNT), "tones",
                     page_texts(terms.tones, TONE_COUNT), "verdict",
                     page_texts(notes.verdict.items, notes.verdict.count), "findings",
                     page_texts(notes.findings.items, notes.findings.count), "warnings",
                     page_texts(notes.warnings.items, notes.warnings.count), "context",
                     page_texts(notes.context.items, notes.context.count));
}

void write_diff_html(FILE *out, const struct diff *diff, const struct gates *gates,
                     const struct write_options *options)
{
    (void)options;
    const struct diff_entry *whole = &diff->upright.entries[ROOT_NODE];
    struct packing packing = {diff, scale_for(&whole->calls), .weight_scale = scale_for(&whole->total)};
    json_t *paths = pack_paths(&packing);
    json_t *functions = pack_functions(&packing);
    bool can_weigh_calls = whole->calls.verdict != VERDICT_UNKNOWN && !diff->settings.view.inverted &&
                           diff->settings.view.weight->metric != METRIC_CALLS;
    json_t *data = json_pack("{so so so so so sb}", "words", pack_words(diff, gates), "frames",
                             pack_frames(&diff->paths->view), "texts", page_text_table(&packing.texts),
                             "paths", paths, "functions", functions, "canWeighCalls", can_weigh_calls);

    struct text_buffer buffer;
    text_buffer_open(&buffer);
    write_page_data(buffer.stream, data);
    SCOPED_FREE char *text = text_buffer_close(&buffer);
    write_page_with(out, (const char *)html_diff_style, (const char *)html_diff_script, text, false);
}
