#include "post/write/svg/data.h"

#include "post/model/names.h"
#include "post/write/svg/describe.h"
#include "post/write/svg/xml.h"

#include <stdlib.h>
#include <string.h>

/* Tabs can part the fields, because escaped text has none. */
static void write_symbol(FILE *out, struct arena *arena, const struct view *view, uint32_t node)
{
    const char *name = view_name(view, node);
    const char *short_name = shorten_name(arena, name);
    fprintf(out, "%u\t", name_colour(view_frame(view, node)));
    xml_write(out, name);
    fputc('\t', out);
    xml_write(out, strcmp(short_name, name) == 0 ? "" : short_name);
    fputc('\t', out);
    write_source(out, view_frame(view, node));
    fputc('\n', out);
}

/* Returns the line of each of the profile's frames, counted from 1. The caller frees the array. */
static uint32_t *write_symbols(FILE *out, const struct outline *outline)
{
    const struct view *view = outline->view;
    uint32_t *lines = allocate(view->profile->frames.count, sizeof(*lines));
    uint32_t line_count = 0;
    struct arena arena = {0};
    fputs("<metadata id=\"symbols\">", out);
    for (uint32_t i = 0; i < outline->count; i++) {
        uint32_t node = outline->entries[i].node;
        uint32_t *line = &lines[view->nodes[node].frame];
        if (*line == 0) {
            *line = ++line_count;
            write_symbol(out, &arena, view, node);
        }
    }
    fputs("</metadata>\n", out);
    arena_deinit(&arena);
    return lines;
}

/* There are millions of these, and fprintf takes several times as long. */
static void write_number(FILE *out, uint64_t number, char ending)
{
    char text[sizeof("18446744073709551615")];
    char *end = text + sizeof(text);
    char *start = end;
    *--start = ending;
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    fwrite_unlocked(start, 1, (size_t)(end - start), out);
}

/* Zeros at the end of the line are left off. */
static void write_numbers(FILE *out, const uint64_t *numbers, size_t count)
{
    while (count > 1 && numbers[count - 1] == 0)
        count--;
    for (size_t i = 0; i < count; i++)
        write_number(out, numbers[i], i + 1 < count ? ' ' : '\n');
}

static void write_frame(FILE *out, const struct entry *entry, uint32_t symbol, struct figures figures)
{
    const uint64_t numbers[] = {
        entry->parent,
        symbol,
        figures.flags,
        figures.heat,
        entry->weight,
        figures.calls,
        figures.calls_within,
        figures.total_ns,
        figures.self_ns,
        figures.total_interval.low,
        figures.total_interval.end,
        figures.self_interval.low,
        figures.self_interval.end,
        figures.cpu_ns,
        figures.samples,
        figures.blocked_ns,
        figures.preempted_ns,
        figures.weight_interval.low,
        figures.weight_interval.end,
        figures.jumps,
        figures.open,
        figures.folded,
        entry->omitted,
        entry->omitted_weight,
        figures.self_weight,
        figures.allocations,
        entry->unknown,
        figures.undecided,
    };
    write_numbers(out, numbers, COUNT_OF(numbers));
}

static void write_tables(FILE *out, const struct outline *outline, const struct layout *layout,
                         bool has_figures)
{
    const struct view *view = outline->view;
    uint32_t *symbol_lines = write_symbols(out, outline);

    const struct weight *weight = view->settings.weight;
    fputs("<metadata id=\"frames\" data-weight=\"", out);
    xml_write(out, weight->meaning);
    if (weight_replaces_time(weight))
        fprintf(out, "\" data-unit=\"%s\" data-decimals=\"%u", weight_unit_names[weight->unit],
                weight->decimals);
    fprintf(out, "\" data-inverted=\"%d\" data-blocked=\"%d\" data-preempted=\"%d\"%s>",
            view->settings.inverted, draws_wait(view, METRIC_BLOCKED_NS),
            draws_wait(view, METRIC_PREEMPTED_NS), lacks_times(view) ? " data-lacks-times=\"1\"" : "");
    for (const struct entry *entry = outline->entries; entry < outline->entries + outline->count; entry++)
        write_frame(out, entry, symbol_lines[view->nodes[entry->node].frame] - 1,
                    has_figures ? figures_of(view, entry->node) : (struct figures){.heat = NO_COLOUR});
    free(symbol_lines);

    fputs("</metadata>\n<metadata id=\"bands\">", out);
    for (size_t i = 0; i < layout->band_count; i++)
        fprintf(out, "%u %u\n", layout->bands[i].first, layout->bands[i].count);
    fputs("</metadata>\n", out);
}

void write_data(FILE *out, const struct outline *outline, const struct layout *layout)
{
    write_tables(out, outline, layout, true);
}

void write_outline_data(FILE *out, const struct outline *outline, const struct layout *layout)
{
    write_tables(out, outline, layout, false);
}
