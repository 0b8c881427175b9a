#include "post/write/grid.h"

#include "post/model/names.h"
#include "post/support/numbers.h"
#include "post/support/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    GAP = 2,
    TEXT_WIDTH_MIN = 4,
    TEXT_WIDTH_FAIR = 24,    /* even a main figure is dropped sooner than text is cut below this */
    INDENTED_WIDTH_MIN = 12, /* what an indent must leave of a column */
    PIPED_TEXT_WIDTH = 64,   /* off a terminal, longer names are shortened, and do not pad the other rows */
    PIPED_PATH_WIDTH = 200,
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

static const char *cell_at(const struct grid *grid, size_t row, size_t column)
{
    size_t index = row * grid->column_count + column;
    return index < grid->cell_count ? grid->cells[index] : NULL;
}

/* A text column that always stays is what the row is about, and gets a quarter more room. */
static size_t capped_width(const struct grid *grid, size_t column, size_t text_cap)
{
    if (!grid->columns[column].is_text)
        return grid->widths[column];
    size_t cap = grid->columns[column].drop_rank ? text_cap : text_cap + text_cap / 4;
    size_t heading_width = text_cap > TEXT_WIDTH_MIN ? text_width(cell_at(grid, 0, column)) : 0;
    return least_number(grid->widths[column], greatest_number(cap, heading_width));
}

static size_t line_width(const struct grid *grid, size_t text_cap)
{
    size_t total = 0;
    for (size_t i = 0; i < grid->column_count; i++)
        if (grid->widths[i])
            total += (total ? GAP : 0) + capped_width(grid, i, text_cap);
    return total;
}

static void drop_blank_columns(struct grid *grid)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        bool is_blank = grid->columns[i].drop_rank > 0;
        const char *cell;
        for (size_t row = 1; is_blank && (cell = cell_at(grid, row, i)); row++)
            is_blank = !*cell || strcmp(cell, "-") == 0 || strcmp(cell, "0") == 0;
        if (is_blank)
            grid->widths[i] = 0;
    }
}

/* The width that a text column needs once its names are as short as they get without being cut. */
static size_t needed_width(const struct grid *grid, size_t column)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    size_t needed = text_width(cell_at(grid, 0, column));
    const char *cell;
    for (size_t row = 1; (cell = cell_at(grid, row, column)); row++)
        needed = greatest_number(needed, text_width(trim_name(&arena, cell, needed)));
    return needed;
}

/* Drops the column of the highest rank, if that is above `kept_rank`. */
static bool drop_one(struct grid *grid, unsigned kept_rank, bool *dropped)
{
    size_t victim = 0;
    unsigned rank = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        if (grid->widths[i] && grid->columns[i].drop_rank > rank) {
            victim = i;
            rank = grid->columns[i].drop_rank;
        }
    }
    if (rank <= kept_rank)
        return false;
    grid->widths[victim] = 0;
    dropped[victim] = true;
    return true;
}

static const char *fit(struct grid *grid, size_t width)
{
    if (line_width(grid, width) > width)
        drop_blank_columns(grid);
    size_t *widths = grid->widths;
    size_t *wanted = arena_duplicate(&grid->arena, widths, grid->column_count * sizeof(*widths));
    for (size_t i = 0; i < grid->column_count; i++)
        if (widths[i] && grid->columns[i].is_text && !(grid->verbatim >> i & 1))
            widths[i] = needed_width(grid, i);

    bool *dropped = arena_allocate(&grid->arena, grid->column_count, sizeof(*dropped));
    while (line_width(grid, width / 2) > width && drop_one(grid, GRID_MAIN_RANK, dropped))
        continue;
    while (line_width(grid, TEXT_WIDTH_FAIR) > width && drop_one(grid, 0, dropped))
        continue;

    size_t text_cap = width + TEXT_WIDTH_MIN;
    while (text_cap > TEXT_WIDTH_MIN && line_width(grid, text_cap) > width)
        text_cap--;
    size_t spare = saturating_subtract(width, line_width(grid, text_cap));
    const char *headings = NULL;
    for (size_t i = 0; i < grid->column_count; i++) {
        size_t capped = capped_width(grid, i, text_cap);
        widths[i] = capped ? least_number(wanted[i], capped + spare) : 0;
        spare -= widths[i] - capped;
        if (dropped[i])
            headings = arena_join(&grid->arena, headings, ", ", grid->columns[i].heading);
    }
    return headings;
}

/* A call path loses its outer calls before a name in it is cut. */
static const char *shorten_path(struct arena *arena, const char *path, size_t width)
{
    static const char gap[] = "...", step[] = " > ";
    const char *rest = path;
    for (const char *next; text_width(rest) + (rest > path ? strlen(gap) : 0) > width && *rest &&
                           (next = strstr(rest + 1, step));)
        rest = next;
    return rest > path ? arena_print(arena, "%s%s", gap, rest) : path;
}

static const char *shorten_cell(struct grid *grid, const char *cell, size_t width, bool cut)
{
    size_t indent = strspn(cell, " ");
    if (!cut)
        return shorten_path(&grid->arena, trim_name(&grid->arena, cell, width), PIPED_PATH_WIDTH);
    size_t kept = least_number(indent, width - least_number(width, INDENTED_WIDTH_MIN));
    const char *content = trim_name(&grid->arena, cell + indent, width - kept);
    content = shorten_path(&grid->arena, content, width - kept);
    return arena_print(&grid->arena, "%*s%s", (int)kept, "",
                       text_shorten(&grid->arena, content, width - kept));
}

static void print_row(struct grid *grid, FILE *out, const char **cells, bool cut)
{
    const size_t *widths = grid->widths;
    size_t owed = 0; /* spaces are printed only once something follows them */
    for (size_t i = 0; i < grid->column_count; i++) {
        if (!widths[i])
            continue;
        bool is_text = grid->columns[i].is_text;
        const char *cell = cells[i];
        if (text_width(cell) > widths[i] && (cut || !(grid->verbatim >> i & 1)))
            cell = shorten_cell(grid, cell, widths[i], cut);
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
    grid->widths = measure(grid);
    const char *dropped = width ? fit(grid, width) : NULL;
    for (size_t i = 0; !width && i < grid->column_count; i++)
        grid->widths[i] = least_number(grid->widths[i], PIPED_TEXT_WIDTH);
    for (size_t i = 0; i + grid->column_count <= grid->cell_count && !ferror(out); i += grid->column_count)
        print_row(grid, out, &grid->cells[i], width != 0);
    return dropped;
}
