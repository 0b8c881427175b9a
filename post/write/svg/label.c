#include "post/write/svg/label.h"

#include "post/model/names.h"
#include "post/support/numbers.h"
#include "post/write/svg/font.h"

#include <string.h>

/* Less than this of a name tells nothing. */
enum { FEWEST_COLUMNS = 4 };

/* Returns what follows the outermost scope of a C++ name, or NULL if it has no scope. */
static const char *drop_scope(const char *name)
{
    if (strncmp(name, "operator", strlen("operator")) == 0)
        return NULL;
    for (int depth = 0; *name; name++) {
        depth += (strchr("([{", *name) != NULL) - (strchr(")]}", *name) != NULL);
        if (depth == 0 && name[0] == ':' && name[1] == ':')
            return name + 2;
    }
    return NULL;
}

/* Keeps the last words of a name with underscores if they fill most of the room, since the first are
 * often a prefix that many names share. Otherwise cuts out the middle. */
static const char *cut_name(struct arena *arena, const char *name, size_t columns)
{
    const char *word = strchr(font_end_within(name, columns), '_');
    if (word && 3 * font_columns(word) >= 2 * columns)
        return arena_print(arena, "…%s", word + strspn(word, "_"));
    int start_size = (int)font_start_within(name, columns / 2);
    return arena_print(arena, "%.*s…%s", start_size, name, font_end_within(name, (columns - 1) / 2));
}

static const char *fit_name(struct arena *arena, const char *name, size_t columns)
{
    if (font_columns(name) <= columns)
        return name;
    if (columns < FEWEST_COLUMNS)
        return "";
    name = shorten_name(arena, name);
    if (font_columns(name) <= columns)
        return name;
    for (const char *inner = drop_scope(name); inner; inner = drop_scope(inner)) {
        name = inner;
        if (font_columns(name) < columns)
            return arena_print(arena, "…%s", name);
    }
    return font_columns(name) <= columns ? name : cut_name(arena, name, columns);
}

const char *fit_label(struct arena *arena, const char *name, const uint64_t *calls, size_t columns)
{
    if (!calls)
        return fit_name(arena, name, columns);
    const char *count = arena_print(arena, "×%s", format_short_count(*calls).text);
    size_t count_columns = font_columns(count);
    if (count_columns >= columns)
        return count_columns == columns ? count : "";
    name = fit_name(arena, name, columns - count_columns - 1);
    return *name ? arena_print(arena, "%s %s", name, count) : count;
}
