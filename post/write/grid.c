#include "post/write/grid.h"

#include "post/model/names.h"
#include "post/support/numbers.h"
#include "post/support/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    GAP = 2,
    TEXT_WIDTH_MIN = 4,
    TEXT_WIDTH_FAIR = 24,    /* a column is dropped sooner than text is cut below this */
    INDENTED_WIDTH_MIN = 12, /* what an indent must leave of a column */
    UNCUT_PADDING_MAX = 48,  /* so that one long name does not pad every row */
};

void grid_init(struct grid *grid, const struct grid_column *columns, size_t column_count)
{
    *grid = (struct grid){.columns = columns, .column_count = column_count};
    for (size_t i = 0; i < column_count; i++)
        grid_add_text(grid, columns[i].heading);
}

void grid_deinit(struct grid *grid)
{
    free(grid->cells);
    arena_deinit(&grid->arena);
}

void grid_add_text(struct grid *grid, const char *text)
{
    APPEND_TO(grid->cells, grid->cell_count, grid->capacity,
              text && *text ? text_escape(&grid->arena, arena_copy(&grid->arena, text), "") : "");
}

void grid_add(struct grid *grid, const char *format, ...)
{
    SCOPED_FREE char *text = FORMAT_ARGUMENTS(format);
    grid_add_text(grid, text);
}

/* Returns each column's widest cell, or 0 for a column with only its heading. */
static size_t *measure(struct grid *grid)
{
    size_t *widths = arena_allocate(&grid->arena, grid->column_count, sizeof(*widths));
    for (size_t i = grid->cell_count; i-- > 0;) {
        size_t *width = &widths[i % grid->column_count];
        size_t cell_width = text_width(grid->cells[i]);
        if (cell_width > *width && (*width || i >= grid->column_count))
            *width = cell_width;
    }
    return widths;
}

/* A text column that always stays is what the row is about, and gets a quarter more room. */
static size_t capped_width(const struct grid_column *column, size_t width, size_t text_cap)
{
    return column->is_text ? least_number(width, column->drop_rank ? text_cap : text_cap + text_cap / 4)
                           : width;
}

static size_t line_width(const struct grid *grid, const size_t *widths, size_t text_cap)
{
    size_t total = 0;
    for (size_t i = 0; i < grid->column_count; i++)
        if (widths[i])
            total += (total ? GAP : 0) + capped_width(&grid->columns[i], widths[i], text_cap);
    return total;
}

static bool drop_one(const struct grid *grid, size_t *widths, bool *dropped)
{
    size_t victim = 0;
    unsigned rank = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        if (widths[i] && grid->columns[i].drop_rank > rank) {
            victim = i;
            rank = grid->columns[i].drop_rank;
        }
    }
    if (rank == 0)
        return false;
    widths[victim] = 0;
    dropped[victim] = true;
    return true;
}

static const char *fit(struct grid *grid, size_t *widths, size_t width)
{
    bool *dropped = arena_allocate(&grid->arena, grid->column_count, sizeof(*dropped));
    while (line_width(grid, widths, TEXT_WIDTH_FAIR) > width && drop_one(grid, widths, dropped))
        continue;

    size_t text_cap = width + TEXT_WIDTH_MIN;
    while (text_cap > TEXT_WIDTH_MIN && line_width(grid, widths, text_cap) > width)
        text_cap--;

    const char *headings = NULL;
    for (size_t i = 0; i < grid->column_count; i++) {
        widths[i] = capped_width(&grid->columns[i], widths[i], text_cap);
        if (dropped[i])
            headings = arena_join(&grid->arena, headings, ", ", grid->columns[i].heading);
    }
    return headings;
}

/* Template arguments go first, since they are most of a long name and say least. */
static const char *shorten_cell(struct grid *grid, const char *cell, size_t width)
{
    size_t indent = strspn(cell, " ");
    const char *content = shorten_name(&grid->arena, cell + indent);
    size_t kept = least_number(indent, width - least_number(width, INDENTED_WIDTH_MIN));
    return arena_print(&grid->arena, "%*s%s", (int)kept, "",
                       text_shorten(&grid->arena, content, width - kept));
}

static void print_row(struct grid *grid, FILE *out, const char **cells, const size_t *widths, bool cut)
{
    size_t owed = 0; /* spaces are printed only once something follows them */
    for (size_t i = 0; i < grid->column_count; i++) {
        if (!widths[i])
            continue;
        bool is_text = grid->columns[i].is_text;
        const char *cell =
            cut && text_width(cells[i]) > widths[i] ? shorten_cell(grid, cells[i], widths[i]) : cells[i];
        size_t padding = widths[i] - least_number(widths[i], text_width(cell));
        owed += is_text ? 0 : padding;
        if (*cell) {
            fprintf(out, "%*s%s", (int)owed, "", cell);
            owed = 0;
        }
        owed += GAP + (is_text ? padding : 0);
    }
    fputc('\n', out);
}

const char *grid_print(struct grid *grid, FILE *out, size_t width)
{
    size_t *widths = measure(grid);
    const char *dropped = width ? fit(grid, widths, width) : NULL;
    for (size_t i = 0; !width && i < grid->column_count; i++)
        widths[i] = least_number(widths[i], UNCUT_PADDING_MAX);
    for (size_t i = 0; i + grid->column_count <= grid->cell_count && !ferror(out); i += grid->column_count)
        print_row(grid, out, &grid->cells[i], widths, width != 0);
    return dropped;
}
