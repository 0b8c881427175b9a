#include "post/write/svg/header.h"

#include "post/support/numbers.h"
#include "post/write/phrases.h"
#include "post/write/svg/font.h"
#include "post/write/svg/layout.h"
#include "post/write/svg/xml.h"

#include <string.h>

enum {
    TITLE_BASELINE = 27,
    FACTS_BASELINE = 48,
    NOTE_HEIGHT = 17,
    LEGEND_GAP = 10,
    TITLE_COLUMNS = 110,
    NOTE_COLUMNS = 170,
    MOST_NOTICES = 4,
};

static void add_note(struct header *header, const char *class, const char *text)
{
    header->notes[header->note_count++] = (struct note){class, text};
}

static void add_warning(struct header *header, const char *text)
{
    int size = (int)font_start_within(text, (size_t)3 * NOTE_COLUMNS);
    add_note(header, "warning",
             arena_print(&header->arena, "Warning: %.*s%s", size, text, text[size] ? "…" : ""));
}

/* Where a lone input was read from is no fact about the run, and would make copies draw differently. */
static const char *without_input_path(const struct profile *profile, const char *text)
{
    if (profile->run_count != 1)
        return text;
    size_t size = strlen(profile->runs->input);
    bool has_path = strncmp(text, profile->runs->input, size) == 0 && strncmp(text + size, ": ", 2) == 0;
    return has_path ? text + size + 2 : text;
}

static void note_warnings(struct header *header)
{
    const struct profile *profile = header->view->profile;
    unsigned count = 0;
    for (uint32_t i = 0; i < profile->notice_count; i++) {
        if (profile->notices[i].kind == NOTICE_WARNING && count++ < MOST_NOTICES)
            add_warning(header, without_input_path(profile, profile->notices[i].text));
    }
    if (count > MOST_NOTICES) {
        add_note(header, "warning",
                 arena_print(&header->arena, "Warnings not shown here: %u. iflame-report prints them all.",
                             count - MOST_NOTICES));
    }
    if (header->view->places[ROOT_NODE].total_weight == 0)
        add_warning(header, "these paths weigh nothing, so the widths have no meaning.");
}

static void note_sampling(struct header *header)
{
    struct arena *arena = &header->arena;
    const struct times_source *times = &header->view->profile->times;
    if (times->runs)
        add_note(header, "note",
                 arena_print(arena, "Times are from %s: %s.",
                             times->runs->command ? times->runs->command : times->runs->input,
                             describe_join(arena, times)));
    if (header->legend.longer)
        add_note(header, "note",
                 arena_print(arena, "Hatched frames have too few samples. %s",
                             describe_longer_run(arena, header->view, header->legend.longer)));
}

const char *describe_outline(struct arena *arena, const struct outline *outline)
{
    return arena_print(
        arena,
        "This file holds the widest %s of %s%s paths. Zoom and search do not reach the rest; --focus does.",
        format_count(outline->count - 1).text, outline->view->settings.is_cut ? "more than " : "",
        format_count(outline->view->node_count - 1).text);
}

static void note_shape(struct header *header, const struct outline *outline)
{
    const struct view *view = header->view;
    struct arena *arena = &header->arena;
    if (view->settings.selection)
        add_note(header, "note", arena_print(arena, "Drawn with %s", view->settings.selection));
    if (view->settings.inverted)
        add_note(
            header, "note",
            "Inverted: each function at the top is as wide as its own share, and its callers are below it.");

    uint64_t folded = 0;
    for (uint32_t i = 0; i < view->node_count; i++)
        folded = saturating_add(folded, view->nodes[i].measures.values[METRIC_FOLDED]);
    if (folded) {
        add_note(header, "note",
                 arena_print(arena,
                             "Recursive calls too deep for frames of their own: %s. They are counted in the "
                             "deepest frame of their function.",
                             format_count(folded).text));
    }
    if (outline->count < view->node_count)
        add_note(header, "note", describe_outline(arena, outline));
}

static const char *choose_title(struct header *header)
{
    const struct profile *profile = header->view->profile;
    if (!profile->runs)
        return "Flame graph";
    const char *first = profile->runs->command ? profile->runs->command : profile->runs->input;
    size_t count = (size_t)count_merged_runs(profile->runs);
    return count == 1 ? first : arena_print(&header->arena, "%zu runs, starting with %s", count, first);
}

/* The size in bytes of a note's first line, which ends after a space where it can. */
static size_t first_line_size(const char *text)
{
    size_t size = font_start_within(text, NOTE_COLUMNS);
    const char *space = text[size] ? memrchr(text, ' ', size) : NULL;
    return space ? (size_t)(space - text) + 1 : size;
}

unsigned notes_height(const struct note *notes, size_t count)
{
    unsigned height = 0;
    for (size_t i = 0; i < count; i++)
        for (const char *text = notes[i].text; *text; text += first_line_size(text))
            height += NOTE_HEIGHT;
    return height;
}

unsigned header_height(const struct note *notes, size_t count, unsigned legend_height)
{
    return FACTS_BASELINE + notes_height(notes, count) + legend_height + 2 * LEGEND_GAP;
}

void header_init(struct header *header, const struct outline *outline)
{
    *header = (struct header){.view = outline->view, .legend = legend_for(outline)};
    header->title = choose_title(header);
    note_warnings(header);
    note_sampling(header);
    note_shape(header, outline);
    header->height = header_height(header->notes, header->note_count, header->legend.height);
}

void header_deinit(struct header *header)
{
    arena_deinit(&header->arena);
}

static void write_amount(FILE *out, uint64_t count, const char *noun)
{
    fprintf(out, "%s %s%s · ", format_count(count).text, noun, count == 1 ? "" : "s");
}

static void write_facts(FILE *out, const struct view *view)
{
    static const char *const endings[] = {
        [RUN_STILL_RUNNING] = " so far",
        [RUN_EXECUTED] = " until exec",
        [RUN_DIED] = " until it died",
    };
    const struct summary *summary = &view->summary;
    const struct profile *profile = view->profile;
    if (summary->duration_ns) {
        const char *ending =
            count_merged_runs(profile->runs) == 1 ? endings[profile->runs->ending] : " in all";
        fprintf(out, "%s%s%s · ", summary->end_unknown ? "&gt;" : "",
                format_duration((double)summary->duration_ns).text, ending ? ending : "");
    }
    if (summary->thread_count)
        write_amount(out, summary->thread_count, "thread");
    if (view_knows(view, METRIC_CALLS))
        write_amount(out, summary->calls, "call");
    if (view_sum(view, METRIC_SAMPLES) && !view->settings.selection)
        write_amount(out, view_sum(view, METRIC_SAMPLES), "sample");
    if (summary->knows_overhead) {
        bool taken_out = view_knows(view, METRIC_SELF_NS) && !view->settings.raw_times;
        fprintf(out, "estimated overhead ~%s%s · ", format_duration((double)summary->overhead_ns).text,
                taken_out ? ", taken out" : "");
    }
    const struct weight *weight = view->settings.weight;
    bool summed = summary->thread_count > 1 && weight->unit == UNIT_NANOSECONDS;
    fputs("width is ", out);
    xml_write_within(out, weight->meaning, TITLE_COLUMNS / 2);
    if (weight_replaces_time(weight))
        fprintf(out, ", %s in all", format_weight(weight, (double)view->places[ROOT_NODE].total_weight).text);
    fprintf(out, "%s", summed ? ", summed over threads" : "");
}

static void open_facts(FILE *out, const char *title)
{
    fprintf(out, "<text id=\"picture-title\" x=\"%d\" y=\"%d\">", MARGIN, TITLE_BASELINE);
    xml_write_within(out, title, TITLE_COLUMNS);
    fprintf(out, "</text>\n<text id=\"picture-facts\" x=\"%d\" y=\"%d\">", MARGIN, FACTS_BASELINE);
}

void write_notes(FILE *out, const struct note *notes, size_t count, unsigned y)
{
    for (const struct note *note = notes; note < notes + count; note++) {
        fprintf(out, "<text class=\"%s\">", note->class);
        for (const char *text = note->text; *text; text += first_line_size(text)) {
            fprintf(out, "<tspan x=\"%d\" y=\"%u\">", MARGIN, y += NOTE_HEIGHT);
            xml_write_bytes(out, text, first_line_size(text));
            fputs("</tspan>", out);
        }
        fputs("</text>\n", out);
    }
}

/* Follows the facts, and returns where the legend goes. */
static unsigned close_facts(FILE *out, const struct note *notes, size_t count)
{
    fputs("</text>\n", out);
    write_notes(out, notes, count, FACTS_BASELINE);
    return FACTS_BASELINE + notes_height(notes, count) + LEGEND_GAP;
}

unsigned write_heading(FILE *out, const char *title, const char *facts, const struct note *notes,
                       size_t count)
{
    open_facts(out, title);
    xml_write_within(out, facts, NOTE_COLUMNS);
    return close_facts(out, notes, count);
}

void write_header(FILE *out, const struct header *header)
{
    open_facts(out, header->title);
    write_facts(out, header->view);
    write_legend(out, &header->legend, close_facts(out, header->notes, header->note_count));
}
