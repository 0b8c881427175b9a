#include "post/write/svg/label.h"

#include "post/model/names.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/write/svg/font.h"

#include <string.h>

/* Less than this of a name tells nothing. */
enum { FEWEST_COLUMNS = 4 };

/* A diff shows a count only if that leaves this much of the name. */
enum { FEWEST_NAME_COLUMNS = 5, SIGN_COLUMNS = 2 };

/* Returns what follows the outermost scope of a C++ name, or NULL if it has no scope. */
static const char *drop_scope(const char *name)
{
    if (starts_with(name, "operator"))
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

/* A tag's arrow is no wide character, though font_columns would take it for one. */
static size_t tag_columns(const char *tag)
{
    return font_columns(tag) - (strstr(tag, "→") != NULL);
}

const char *fit_change_label(struct arena *arena, const char *name, struct change_tags tags, size_t columns)
{
    const char *sign = tags.sign;
    if (*sign && columns <= SIGN_COLUMNS)
        return columns > 0 ? sign : "";
    columns -= *sign ? SIGN_COLUMNS : 0;
    const char *tag = *tags.count ? arena_print(arena, " %s", tags.count) : "";
    const char *both = *tags.weight ? arena_print(arena, "%s  %s", tag, tags.weight) : tag;
    if (font_columns(name) + tag_columns(both) <= columns)
        tag = both;
    else if (least_number(font_columns(name), FEWEST_NAME_COLUMNS) + tag_columns(tag) > columns)
        tag = "";
    name = fit_name(arena, name, columns - tag_columns(tag));
    return arena_print(arena, "%s%s%s%s", sign, *sign && *name ? " " : "", name, tag);
}
