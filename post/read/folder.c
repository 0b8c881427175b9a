#include "post/read/folder.h"

#include "post/read/read.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void append(struct sources *sources, struct source source)
{
    sources->items = grow(sources->items, &sources->capacity, sources->count + 1, sizeof(source));
    sources->items[sources->count++] = source;
}

/* An empty, damaged or forbidden trace can only be told by its name, and must be reported. */
static bool may_be_trace(const char *path, const char *name)
{
    if (name[0] == '.' || fnmatch("*.old", name, 0) == 0)
        return false;
    bool is_named_so = fnmatch("*.bin?(.gz)", name, FNM_EXTMATCH) == 0;
    struct stat status;
    if (stat(path, &status) != 0)
        return is_named_so;
    return S_ISREG(status.st_mode) && (is_named_so || file_is_trace(path));
}

bool sources_add(struct sources *sources, struct arena *arena, const char *path, struct error *error)
{
    if (!is_folder(path)) {
        append(sources, (struct source){path, false});
        return true;
    }
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, versionsort);
    if (count < 0)
        return fail(error, "Ask the folder's owner for permission to read it.", "%s: %s", path,
                    strerror(errno));
    size_t before = sources->count;
    const char *separator = path[strlen(path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        const char *inner = arena_print(arena, "%s%s%s", path, separator, entries[i]->d_name);
        if (may_be_trace(inner, entries[i]->d_name))
            append(sources, (struct source){inner, true});
        free(entries[i]);
    }
    free(entries);
    return sources->count > before ||
           fail(error,
                "Name the folder that the program ran in, or that IFLAME_OUTPUT named. Other tools' files "
                "must be named one by one.",
                "%s: this folder holds no traces", path);
}
