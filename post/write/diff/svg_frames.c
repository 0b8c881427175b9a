#include "post/write/diff/svg_frames.h"

#include "post/support/numbers.h"
#include "post/write/svg/describe.h"
#include "post/write/svg/font.h"
#include "post/write/svg/label.h"
#include "post/write/svg/xml.h"

#include <string.h>

/* A count is shown only if it leaves this much of a name. viewer/change.js fits labels by the same rules. */
enum { FEWEST_NAME_COLUMNS = 5, SIGN_COLUMNS = 2 };

/* A tag's arrow is no wide character, though font_columns would take it for one. */
static size_t tag_columns(const char *tag)
{
    return font_columns(tag) - (strstr(tag, "→") != NULL);
}

static const char *fit_change_label(struct arena *arena, const char *name, const struct diff_cells *cells,
                                    size_t columns)
{
    const char *sign = tone_infos[cells->tone].sign;
    if (*sign && columns <= SIGN_COLUMNS)
        return columns > 0 ? sign : "";
    columns -= *sign ? SIGN_COLUMNS : 0;
    const char *count = cells->texts[CELL_COUNT_TAG];
    const char *weight = cells->texts[CELL_WEIGHT_TAG];
    const char *tag = *count ? arena_print(arena, " %s", count) : "";
    const char *both = *weight ? arena_print(arena, "%s  %s", tag, weight) : tag;
    if (font_columns(name) + tag_columns(both) <= columns)
        tag = both;
    else if (least_number(font_columns(name), FEWEST_NAME_COLUMNS) + tag_columns(tag) > columns)
        tag = "";
    name = fit_label(arena, name, NULL, columns - tag_columns(tag));
    return arena_print(arena, "%s%s%s%s", sign, *sign && *name ? " " : "", name, tag);
}

static void describe_change(FILE *out, struct arena *arena, const struct diff_picture *picture, uint32_t node,
                            const struct diff_cells *cells)
{
    static const enum diff_cell rows[] = {CELL_CALLS,   CELL_TOTAL,      CELL_BY_COUNT,
                                          CELL_BY_COST, CELL_DETECTABLE, CELL_SELF};
    const struct view *view = picture->outline->view;
    xml_write(out, view_name(view, node));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *const *texts = cells->texts + rows[i];
        if (!*texts[0])
            continue;
        fputc('\n', out);
        xml_write(out, arena_print(arena, "%s: %s", picture->terms.cells[rows[i]], texts[0]));
        if (rows[i] < CELL_BY_COUNT)
            xml_write(out, arena_print(arena, " → %s (%s)", texts[AFTER], texts[SIDE_COUNT]));
    }
    const struct frame *frame = view_frame(view, node);
    if (frame->file || frame->module || frame->kind == FRAME_ZONE) {
        fputs("\nsource: ", out);
        write_source(out, frame);
    }
}

static void write_frame(FILE *out, struct arena *arena, const struct diff_picture *picture,
                        const struct box *box)
{
    uint32_t node = picture->outline->entries[box->entry].node;
    struct diff_cells cells = diff_cells_of_node(arena, picture->diff, node);
    fprintf(out, "<g class=\"frame %s\"><title>", tone_infos[cells.tone].class);
    describe_change(out, arena, picture, node, &cells);
    write_box_rectangle(out, box);
    if (diff_cells_are_opposed(&cells))
        write_box_strip(out, box, tone_infos[cells.weight_tone].class);
    finish_box(out, box,
               fit_change_label(arena, view_name(picture->outline->view, node), &cells, box_columns(box)));
}

/* A group stands for the narrowest children of its entry, of which some may not be in the outline. */
static bool group_holds_change(const struct diff_picture *picture, const struct box *box)
{
    const struct entry *entries = picture->outline->entries;
    const struct entry *parent = &entries[box->entry];
    uint32_t after_last_change = 0;
    bool has_change = false;
    for (uint32_t child = parent->first_child; child; child = entries[child].next_sibling) {
        bool changed = picture->changed[entries[child].node];
        after_last_change = changed ? 0 : after_last_change + 1;
        has_change |= changed;
    }
    return has_change && after_last_change < box->grouped - parent->omitted;
}

void write_diff_box(FILE *out, struct arena *arena, const struct box *box, const void *context)
{
    const struct diff_picture *picture = context;
    if (box->grouped)
        write_group(out, arena, picture->outline, box,
                    group_holds_change(picture, box) ? " holds-change" : "");
    else
        write_frame(out, arena, picture, box);
}

static void write_line(FILE *out, const char *text)
{
    xml_write(out, text);
    fputc('\n', out);
}

void write_changes(FILE *out, const struct diff_picture *picture)
{
    struct text_table table = {0};
    fputs("<metadata id=\"changes\">", out);
    for (uint32_t i = 0; i < picture->outline->count; i++) {
        struct arena arena = {0};
        struct diff_cells cells =
            diff_cells_of_node(&arena, picture->diff, picture->outline->entries[i].node);
        fprintf(out, "%u %u", cells.tone, cells.weight_tone);
        for (size_t cell = 0; cell < CELL_COUNT; cell++)
            fprintf(out, " %u", text_table_number(&table, cells.texts[cell]));
        fputc('\n', out);
        arena_deinit(&arena);
    }
    fputs("</metadata>\n<metadata id=\"change-texts\">", out);
    for (size_t i = 0; i < table.by_hash.count; i++)
        write_line(out, table.texts[i]);
    fputs("</metadata>\n<metadata id=\"change-terms\">", out);
    for (size_t cell = 0; cell < CELL_COUNT; cell++)
        write_line(out, picture->terms.cells[cell]);
    fputs("</metadata>\n", out);
    text_table_deinit(&table);
}
