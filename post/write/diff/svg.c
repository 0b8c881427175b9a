#include "post/write/diff/svg.h"

#include "post/support/numbers.h"
#include "post/write/diff/notes.h"
#include "post/write/diff/svg_frames.h"
#include "post/write/svg/data.h"
#include "post/write/svg/header.h"
#include "post/write/svg/svg.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WARNINGS = 6 };

/* The root's width, in units that are fine enough for any zoom and exact in JavaScript. */
static const double whole_width = 0x1p40;

/* viewer/diff.css, which the build embeds. */
extern const unsigned char svg_diff_style[];

/* Returns the view's places with the mean of the two sides for their weights, whereas its own are sums over
 * runs, and not normalised. The caller frees the array. */
static struct place *weigh_both_sides(const struct diff_paths *paths)
{
    const struct view *view = &paths->view;
    const double *whole = paths->entries[ROOT_NODE].total.values;
    double sum = whole[BEFORE] + whole[AFTER];
    struct place *places = allocate(view->node_count, sizeof(*places));
    for (uint32_t i = 0; i < view->node_count; i++) {
        const double *values = paths->entries[i].total.values;
        places[i] = view->places[i];
        places[i].total_weight =
            sum > 0 ? scale_number(1, whole_width * (values[BEFORE] + values[AFTER]) / sum) : 0;
        if (i != ROOT_NODE)
            places[i].total_weight =
                least_number(places[i].total_weight, places[view->nodes[i].parent].total_weight);
    }
    return places;
}

struct note_list {
    struct note *items;
    size_t count, capacity;
    size_t above; /* how many stand above the graph; the script moves any "context" below it */
};

static void add_note(struct note_list *list, const char *class, const char *text)
{
    list->items = grow(list->items, &list->capacity, list->count + 1, sizeof(*list->items));
    list->items[list->count++] = (struct note){class, text};
}

static struct note_list list_notes(struct arena *arena, const struct diff_notes *notes,
                                   const struct outline *outline)
{
    struct note_list list = {0};
    for (size_t i = 0; i < notes->findings.count; i++)
        add_note(&list, i == 0 ? "note finding lead" : "note finding", notes->findings.items[i]);
    for (size_t i = 0; i < least_number(notes->warnings.count, MOST_WARNINGS); i++)
        add_note(&list, "warning context", arena_print(arena, "Warning: %s", notes->warnings.items[i]));
    if (notes->warnings.count > MOST_WARNINGS)
        add_note(&list, "warning context",
                 arena_print(arena, "Warnings not shown here: %zu. iflame-report prints them all.",
                             notes->warnings.count - MOST_WARNINGS));
    list.above = list.count;
    for (size_t i = 0; i < notes->context.count; i++)
        add_note(&list, "note context", notes->context.items[i]);
    if (outline->count < outline->view->node_count)
        add_note(&list, "note context", describe_outline(arena, outline));
    return list;
}

static void write_key(FILE *out, struct arena *arena, const struct diff_terms *terms, unsigned top)
{
    static const enum tone order[] = {TONE_MORE_CALLS, TONE_FEWER_CALLS, TONE_MORE_WEIGHT, TONE_LESS_WEIGHT,
                                      TONE_APPEARED,   TONE_VANISHED,    TONE_SAME};
    open_legend(out, top, LEGEND_LINE_HEIGHT);
    unsigned x = 0;
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const struct tone_info *info = &tone_infos[order[i]];
        if (*terms->tones[order[i]])
            x = write_swatch(
                out, x, info->class,
                arena_print(arena, "%s%s%s", info->sign, *info->sign ? " " : "", terms->tones[order[i]]));
    }
    write_swatch(out, x, "group holds-change", "narrow, changed");
    fputs("</g>\n", out);
}

static void write_document(FILE *out, struct arena *arena, const struct diff_picture *picture,
                           const struct note_list *notes)
{
    struct layout layout;
    layout_init(&layout, picture->outline);
    unsigned top = header_height(notes->items, notes->above, LEGEND_LINE_HEIGHT);
    unsigned bottom = top + picture_height(&layout);
    const struct note *below = notes->items + notes->above;
    size_t below_count = notes->count - notes->above;
    write_svg_opening(out, picture->terms.title, bottom + notes_height(below, below_count) + MARGIN,
                      (const char *)svg_diff_style);
    const char *facts = arena_print(
        arena, "width is %s, before and after together · only what is above the noise is coloured%s",
        picture->terms.widths,
        *picture->terms.tones[TONE_MORE_CALLS] ? " · ×N→M: calls before and after" : "");
    write_key(out, arena, &picture->terms,
              write_heading(out, picture->terms.title, facts, notes->items, notes->above));
    write_picture_with(out, &layout, top, write_diff_box, picture);
    write_notes(out, below, below_count, bottom);
    write_svg_page(out);
    write_outline_data(out, picture->outline, &layout);
    write_changes(out, picture);
    write_svg_closing(out);
    layout_deinit(&layout);
}

void write_diff_svg(FILE *out, const struct diff *diff, const struct gates *gates,
                    const struct write_options *options)
{
    (void)options;
    struct arena arena = {0};
    struct view view = diff->paths->view;
    view.places = weigh_both_sides(diff->paths);
    struct outline outline;
    outline_init(&outline, &view, false);
    struct diff_notes notes;
    diff_notes_init(&notes, &arena, diff, gates);
    struct note_list list = list_notes(&arena, &notes, &outline);
    struct diff_picture picture = {diff, &outline, diff_terms_of(&arena, diff),
                                   diff_changed_branches(diff->paths)};

    write_document(out, &arena, &picture, &list);

    free(picture.changed);
    free(list.items);
    diff_notes_deinit(&notes);
    outline_deinit(&outline);
    free(view.places);
    arena_deinit(&arena);
}
