#include "post/write/svg/label.h"

#include "post/model/names.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/write/svg/font.h"

#include <string.h>

/* Less than this of a name tells nothing. */
enum { FEWEST_COLUMNS = 4 };

/* A count may shorten a name to this, and no further. A narrower name has no room for both of its ends. */
enum { READABLE_COLUMNS = 10 };

enum { SIGN_COLUMNS = 2 };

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

/* Keeps the last words of a name with underscores if they fill half of the room, since the first are often a
 * prefix that many names share. Otherwise it cuts out the middle, or in little room keeps one end. */
static const char *cut_name(struct arena *arena, const char *name, size_t columns)
{
    const char *word = strchr(font_end_within(name, columns), '_');
    if (word && 2 * font_columns(word) > columns)
        return arena_print(arena, "…%s", word + strspn(word, "_"));
    size_t end_columns = columns >= READABLE_COLUMNS             ? (columns - 1) / 2
                         : strchr(name + strspn(name, "_"), '_') ? columns - 1
                                                                 : 0;
    int start_size = (int)font_start_within(name, columns - 1 - end_columns);
    return arena_print(arena, "%.*s…%s", start_size, name, font_end_within(name, end_columns));
}

/* The least of a name that is still whole: "scan" for "json::lexer<char>::scan<int>". */
static const char *bare_name(struct arena *arena, const char *name)
{
    name = shorten_name(arena, name);
    for (const char *inner = drop_scope(name); inner && *inner; inner = drop_scope(inner))
        name = inner;
    int size = (int)strlen(name) - 2;
    return size > 0 && strcmp(name + size, "<>") == 0 ? arena_print(arena, "%.*s", size, name) : name;
}

static const char *fit_name(struct arena *arena, const char *name, size_t columns)
{
    if (font_columns(name) <= columns)
        return name;
    if (columns == 0)
        return "";
    const char *shorter = shorten_name(arena, name);
    if (font_columns(shorter) <= columns)
        return shorter;
    while ((shorter = drop_scope(shorter)) && *shorter) {
        if (font_columns(shorter) < columns)
            return arena_print(arena, "…%s", shorter);
    }
    name = bare_name(arena, name);
    return font_columns(name) <= columns ? name
           : columns < FEWEST_COLUMNS    ? ""
                                         : cut_name(arena, name, columns);
}

/* Whether a name can still be read if something else takes `taken` of its columns. */
static bool leaves_name(struct arena *arena, const char *name, size_t taken, size_t columns)
{
    return least_number(font_columns(bare_name(arena, name)), READABLE_COLUMNS) + taken <= columns;
}

const char *fit_label(struct arena *arena, const char *name, const uint64_t *calls, size_t columns)
{
    const char *count = calls ? arena_print(arena, " ×%s", format_short_count(*calls).text) : "";
    size_t taken = font_columns(count);
    name = fit_name(arena, name, leaves_name(arena, name, taken, columns) ? columns - taken : columns);
    return arena_print(arena, "%s%s", name, *name && font_columns(name) + taken <= columns ? count : "");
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
    else if (!leaves_name(arena, name, tag_columns(tag), columns))
        tag = "";
    name = fit_name(arena, name, columns - tag_columns(tag));
    return arena_print(arena, "%s%s%s%s", sign, *sign && *name ? " " : "", name, tag);
}
