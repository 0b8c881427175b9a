#include "post/transform/folders.h"

#include "post/support/text.h"

#include <stdlib.h>
#include <unistd.h>

/* The rest of `path` if its first parts are those of `folder`, or else NULL. */
static const char *below(const char *path, const char *folder)
{
    size_t length = folder ? strlen(folder) : 0;
    while (length > 0 && folder[length - 1] == '/')
        length--;
    bool is_below = folder && strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
    return is_below ? path + length : NULL;
}

static bool holds_anywhere(const char *path, const char *folder)
{
    for (const char *part = path; part; part = strchr(part, '/')) {
        part += *part == '/';
        if (below(part, folder))
            return true;
    }
    return false;
}

static void mark_folder(bool *is_inside, const struct frames *frames, const char *folder)
{
    /* A compiler may have seen a folder through a symbolic link, or by its real path. */
    SCOPED_FREE char *here = get_current_dir_name(), *real_here = realpath(".", NULL);
    SCOPED_FREE char *real = realpath(folder, NULL);
    const char *rest = below(folder, ".");
    SCOPED_FREE char *spelled = allocate_text("%s%s", rest ? or_empty(here) : "", rest ? rest : folder);
    bool is_place = *folder == '/' || rest || below(folder, "..");
    for (uint32_t i = 0; i < frames->count; i++) {
        const char *file = frames->items[i].file;
        if (!file)
            continue;
        const char *relative = below(file, here) ? below(file, here) : below(file, real_here);
        is_inside[i] |= is_place ? below(file, spelled) || below(file, real)
                                 : holds_anywhere(relative ? relative : file, folder);
    }
}

bool *folders_match(const struct folders *folders, const struct frames *frames, bool outside)
{
    if (!folders->count)
        return NULL;
    bool *matches = allocate(frames->count, sizeof(*matches));
    for (size_t i = 0; i < folders->count; i++)
        mark_folder(matches, frames, folders->items[i]);
    for (uint32_t i = 0; i < frames->count; i++)
        matches[i] = frame_is_function(&frames->items[i]) && frames->items[i].kind != FRAME_ZONE &&
                     matches[i] != outside;
    return matches;
}
