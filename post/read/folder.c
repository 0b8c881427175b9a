#include "post/read/folder.h"

#include "post/read/read.h"
#include "post/read/workers.h"
#include "post/support/text.h"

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

static void append(struct sources *sources, const char *path, bool in_folder)
{
    APPEND(sources, (struct source){path, in_folder, glance_at(path)});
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

struct listing {
    struct sources *sources;
    struct arena *arena;
};

static void append_worker(const char *name, void *context)
{
    const struct listing *listing = context;
    append(listing->sources, arena_copy(listing->arena, name), true);
}

/* `folder` is empty or ends in a slash. Returns false, with errno set, if it cannot be read. */
static bool add_from_folder(struct listing listing, const char *folder, const char *prefix)
{
    struct dirent **entries;
    int count = scandir(*folder ? folder : ".", &entries, NULL, versionsort);
    if (count < 0)
        return false;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *path =
            starts_with(name, prefix) ? arena_print(listing.arena, "%s%s", folder, name) : NULL;
        if (path && may_be_trace(path, name)) {
            append(listing.sources, path, true);
            if (listing.sources->items[listing.sources->count - 1].glance.is_recorded)
                list_workers(path, append_worker, &listing);
        }
        free(entries[i]);
    }
    free(entries);
    return true;
}

void sources_add_namesakes(struct sources *sources, struct arena *arena, const char *path)
{
    const char *name = base_name(path);
    add_from_folder((struct listing){sources, arena}, arena_print(arena, "%.*s", folder_length(path), path),
                    arena_print(arena, "%.*s.", (int)strcspn(name, "."), name));
}

static void put_recorded_first(struct source *items, size_t count)
{
    SCOPED_FREE struct source *others = allocate(count, sizeof(*others));
    size_t recorded = 0, other_count = 0;
    for (size_t i = 0; i < count; i++)
        *(items[i].glance.is_recorded ? &items[recorded++] : &others[other_count++]) = items[i];
    for (size_t i = 0; i < other_count; i++)
        items[recorded + i] = others[i];
}

void sources_add_file(struct sources *sources, const char *path)
{
    append(sources, path, false);
}

bool sources_add(struct sources *sources, struct arena *arena, const char *path, struct error *error)
{
    if (!is_folder(path)) {
        sources_add_file(sources, path);
        return true;
    }
    size_t before = sources->count;
    const char *folder = *base_name(path) ? arena_print(arena, "%s/", path) : path;
    if (!add_from_folder((struct listing){sources, arena}, folder, ""))
        return fail(error, "Ask the folder's owner for permission to read it.", "%s: %s", path,
                    strerror(errno));
    if (sources->count == before)
        return fail(
            error,
            "Name the folder that the program ran in, or that IFLAME_OUTPUT named. Other tools' files "
            "must be named one by one.",
            "%s: this folder holds no traces", path);
    put_recorded_first(sources->items + before, sources->count - before);
    return true;
}
