/* The frames as data for the script, which post/viewer/svg/profile.js reads. It is no interface for others.
 */
#include "post/support/numbers.h"
#include "post/write/packing.h"
#include "post/write/svg/document.h"
#include "post/write/svg/font.h"
#include "post/write/svg/top.h"
#include "post/write/svg/xml.h"

/* Fractions are written in millionths. */
enum { MILLION = 1000000 };

static void add_text(struct packed_column *column, struct text_table *texts, const char *text)
{
    packed_column_add(column, text_table_number(texts, text));
}

/* In any one graph many columns are all zeros, which thus take no room. */
static json_t *finish_table(const char *const *keys, struct packed_column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        packed_column_trim(&columns[i]);
    return packed_columns_finish(json_object(), keys, columns, count);
}

/* A row for each entry of the outline. */
static json_t *pack_outline(const struct outline *outline, const uint32_t *function_of_frame)
{
    enum { PARENT, FUNCTION, WEIGHT, ESTIMATED, UNKNOWN, OMITTED, OMITTED_WEIGHT, COLUMN_COUNT };
    static const char *const keys[] = {"parent",  "function", "weight",       "estimated",
                                       "unknown", "omitted",  "omittedWeight"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    for (const struct entry *entry = outline->entries; entry < outline->entries + outline->count; entry++) {
        packed_column_add(&columns[PARENT], entry->parent);
        packed_column_add(&columns[FUNCTION], function_of_frame[outline->view->nodes[entry->node].frame] - 1);
        packed_column_add(&columns[WEIGHT], entry->weight);
        packed_column_add(&columns[ESTIMATED], total_is_estimated(outline->view, entry->node,
                                                                  outline->view->settings.weight->metric));
        packed_column_add(&columns[UNKNOWN], entry->unknown);
        packed_column_add(&columns[OMITTED], entry->omitted);
        packed_column_add(&columns[OMITTED_WEIGHT], entry->omitted_weight);
    }
    return finish_table(keys, columns, COLUMN_COUNT);
}

/* A row for each of the profile's frames that is a top function or in the outline, starting with the top
 * functions in their order. Notes their rows, counted from 1. */
static json_t *pack_functions(const struct flame_graph *graph, struct text_table *texts,
                              uint32_t *function_of_frame)
{
    enum { NAME, SHORT_NAME, HEADING, SOURCE, IS_SPREAD, TOTALS_TERM, TOTALS, COLUMN_COUNT };
    static const char *const keys[] = {"name",     "shortName",  "heading", "source",
                                       "isSpread", "totalsTerm", "totals"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    const struct outline *outline = &graph->outline;
    size_t top_count = graph->totals.top_count;
    for (uint32_t i = 0, count = 0; i < top_count + outline->count; i++) {
        uint32_t node = i < top_count ? graph->totals.items[i].node : outline->entries[i - top_count].node;
        uint32_t frame = outline->view->nodes[node].frame;
        if (function_of_frame[frame])
            continue;
        function_of_frame[frame] = ++count;
        SCOPED(arena_deinit) struct arena arena = {0};
        struct function_texts function = function_texts_of(&arena, outline->view, node);
        add_text(&columns[NAME], texts, function.name);
        add_text(&columns[SHORT_NAME], texts, function.short_name);
        add_text(&columns[HEADING], texts, function.heading);
        add_text(&columns[SOURCE], texts, function.source);

        /* The totals of a function with one frame are in that frame's rows, so only the list needs them. */
        const struct function_totals *totals = totals_of_frame(&graph->totals, frame);
        bool is_spread = totals && totals->node_count > 1;
        const char *sums = is_spread || i < top_count ? describe_totals(&arena, totals) : NULL;
        packed_column_add(&columns[IS_SPREAD], is_spread);
        add_text(&columns[TOTALS_TERM], texts, sums ? totals_term(&arena, totals) : NULL);
        add_text(&columns[TOTALS], texts, sums);
    }
    return finish_table(keys, columns, COLUMN_COUNT);
}

/* A row for each top function. */
static json_t *pack_top(const struct totals *totals, struct text_table *texts)
{
    enum { CLASSES, SHARE, UNCERTAIN, HAS_CALLS, CALLS, COLUMN_COUNT };
    static const char *const keys[] = {"classes", "share", "uncertain", "hasCalls", "calls"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    SCOPED(arena_deinit) struct arena arena = {0};
    for (size_t i = 0; i < totals->top_count; i++) {
        struct top_look look = top_look_of(&arena, &totals->items[i]);
        add_text(&columns[CLASSES], texts, look.classes);
        add_text(&columns[SHARE], texts, look.share);
        packed_column_add(&columns[UNCERTAIN], look.uncertain);
        packed_column_add(&columns[HAS_CALLS], look.has_calls);
        packed_column_add(&columns[CALLS], look.calls);
    }
    return finish_table(keys, columns, COLUMN_COUNT);
}

/* A row for each entry of the outline, except that the last two columns have one for each row of a tooltip.
 */
static json_t *pack_looks(const struct flame_graph *graph, struct text_table *texts)
{
    enum {
        CLASSES,
        HAS_CALLS,
        CALLS,
        HAS_TIME_PER_CALL,
        BLOCKED,
        PREEMPTED,
        UNCERTAIN,
        LAST_SEEN,
        SIGN,
        COUNT_TAG,
        WEIGHT_TAG,
        STRIP,
        RANK,
        ROW_COUNT,
        TERM,
        VALUE,
        COLUMN_COUNT
    };
    static const char *const keys[] = {
        "classes", "hasCalls", "calls",     "hasTimePerCall", "blocked", "preempted", "uncertain", "lastSeen",
        "sign",    "countTag", "weightTag", "strip",          "rank",    "rowCount",  "term",      "value"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    for (uint32_t i = 0; i < graph->outline.count; i++) {
        SCOPED(arena_deinit) struct arena arena = {0};
        struct look look = {0};
        graph->describe(&look, &arena, graph, graph->outline.entries[i].node);
        add_text(&columns[CLASSES], texts, look.classes);
        packed_column_add(&columns[HAS_CALLS], look.has_calls);
        packed_column_add(&columns[CALLS], look.calls);
        packed_column_add(&columns[HAS_TIME_PER_CALL], look.has_time_per_call);
        packed_column_add(&columns[BLOCKED], scale_number(MILLION, look.blocked));
        packed_column_add(&columns[PREEMPTED], scale_number(MILLION, look.preempted));
        packed_column_add(&columns[UNCERTAIN], look.uncertain);
        packed_column_add(&columns[LAST_SEEN], look.last_seen);
        add_text(&columns[SIGN], texts, look.tags.sign);
        add_text(&columns[COUNT_TAG], texts, look.tags.count);
        add_text(&columns[WEIGHT_TAG], texts, look.tags.weight);
        add_text(&columns[STRIP], texts, look.strip);
        packed_column_add(&columns[RANK], look.rank);
        packed_column_add(&columns[ROW_COUNT], look.row_count);
        for (size_t row = 0; row < look.row_count; row++) {
            add_text(&columns[TERM], texts, look.rows[row].term);
            add_text(&columns[VALUE], texts, look.rows[row].value);
        }
    }
    return finish_table(keys, columns, COLUMN_COUNT);
}

static json_t *pack_bands(const struct layout *layout)
{
    json_t *bands = json_array();
    for (size_t i = 0; i < layout->band_count; i++)
        json_array_append_new(bands, json_pack("{si si}", "first", (int)layout->bands[i].first, "count",
                                               (int)layout->bands[i].count));
    return bands;
}

/* The JSON holds only numbers, so nothing in it needs escaping. The texts follow it, one a line. */
void write_script_data(FILE *out, const struct flame_graph *graph, const struct layout *layout)
{
    const struct view *view = graph->outline.view;
    SCOPED(text_table_deinit) struct text_table texts = {0};
    SCOPED_FREE uint32_t *function_of_frame =
        allocate(view->profile->frames.count, sizeof(*function_of_frame));
    json_t *looks = pack_looks(graph, &texts);
    json_t *functions = pack_functions(graph, &texts, function_of_frame);
    json_t *top = pack_top(&graph->totals, &texts);
    const char *meaning = font_cut(&texts.arena, view->settings.weight->meaning, LONGEST_TEXT_COLUMNS);
    json_t *data =
        json_pack("{so so so so so si}", "outline", pack_outline(&graph->outline, function_of_frame), "looks",
                  looks, "functions", functions, "top", top, "bands", pack_bands(layout), "meaning",
                  (int)text_table_number(&texts, meaning));
    fputs("<metadata id=\"data\">", out);
    if (json_dumpf(data, out, JSON_COMPACT) != 0 && !ferror(out))
        out_of_memory();
    fputs("</metadata>\n<metadata id=\"texts\">\n", out);
    for (size_t i = 0; i < texts.count; i++) {
        xml_write(out, texts.texts[i]);
        fputc('\n', out);
    }
    fputs("</metadata>\n", out);
    json_decref(data);
}
