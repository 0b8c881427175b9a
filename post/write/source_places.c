#include "post/write/source_places.h"

#include "post/support/text.h"

#include <string.h>
#include <unistd.h>

const char *next_folder(struct arena *arena, const char **list)
{
    const char *start = *list + strspn(*list, ":");
    size_t size = strcspn(start, ":");
    *list = start + size;
    return size ? arena_print(arena, "%.*s", (int)size, start) : NULL;
}

static const char *find_in(struct arena *arena, const char *folder, const char *inner)
{
    const char *path = arena_print(arena, "%s%s%s", folder, *base_name(folder) ? "/" : "", inner);
    return access(path, F_OK) == 0 ? path : NULL;
}

static const char *follow_move(struct arena *arena, const struct source_move *move, const char *recorded)
{
    const char *rest = after_prefix(recorded, move->from);
    bool is_whole_folder = rest && (*rest == '/' || !*base_name(move->from));
    return is_whole_folder ? find_in(arena, move->to, rest + strspn(rest, "/")) : NULL;
}

static const char *search_folders(struct arena *arena, const char *folders, const char *recorded)
{
    for (const char *end = recorded; end; end = strchr(end, '/')) {
        end += strspn(end, "/");
        if (starts_with(end, "../") || strstr(end, "/../")) /* which could lead out of the folder */
            continue;
        const char *rest = folders, *path;
        for (const char *folder; (folder = next_folder(arena, &rest));)
            if ((path = find_in(arena, folder, end)))
                return path;
    }
    return NULL;
}

/* A project's own time.h must not pass for the system's. */
static bool is_installed_header(const char *path)
{
    return starts_with(path, "/usr/") && !starts_with(path, "/usr/src/") && strstr(path, "/include/") &&
           access(path, F_OK) == 0;
}

const char *find_source(struct arena *arena, const struct source_places *places, const char *recorded)
{
    const char *path = NULL;
    for (size_t i = 0; i < places->move_count && !path; i++)
        path = follow_move(arena, &places->moves[i], recorded);
    if (!path && places->folders && !is_installed_header(recorded))
        path = search_folders(arena, places->folders, recorded);
    return path ? path : recorded;
}
