#include "runtime/store/sweep.h"

#include "runtime/store/file.h"
#include "runtime/store/heading.h"
#include "runtime/store/hidden.h"
#include "runtime/store/naming.h"
#include "runtime/system/clock.h"

#include <dirent.h>
#include <fcntl.h>

enum { MOST_ORPHANS = 256, LEAST_ORPHANS = 2, LONGEST_NAME = 32 };

#define MOST_ORPHAN_BYTES (UINT64_C(256) << 20)
/* A file that was made just now may still be waiting for its lock and its header. */
#define YOUNG_NS (UINT64_C(60) * NS_PER_SECOND)

/* The files whose pointers are not in place. */
static struct orphans {
    struct orphan {
        char name[LONGEST_NAME];
        uint64_t size, start_unix_ns;
    } items[MOST_ORPHANS + 1];
    uint32_t count;
    uint64_t bytes;
} orphans;

enum fate { KEEP, REMOVE, ORPHAN };

static bool has_trace_at(const char *folder, const char *home, const char *suffix, uint64_t trace_id)
{
    static char buffer[PATH_MAX];
    struct text path = TEXT_IN(buffer);
    iflame_append(&path, folder);
    iflame_append(&path, home);
    iflame_append(&path, suffix);
    struct trace_header header;
    return iflame_heading_read_at(buffer, &header) && header.trace_id == trace_id;
}

/* `above` is the folder that holds the hidden one, where the home is if both have been moved. */
static bool is_home_in_place(const char *above, const char *home, uint64_t trace_id)
{
    const char *name = iflame_base_name(home);
    return *home && (has_trace_at("", home, "", trace_id) || has_trace_at("", home, ".old", trace_id) ||
                     has_trace_at(above, name, "", trace_id) || has_trace_at(above, name, ".old", trace_id));
}

static bool is_run_file(const char *name)
{
    while (*name && *name != '.')
        name++;
    return iflame_equal(name, RUN_SUFFIX);
}

static enum fate fate_of(int descriptor, const char *above, struct orphan *file)
{
    struct file_status status;
    struct trace_header header;
    if (iflame_is_locked(descriptor) || iflame_status_of_descriptor(descriptor, &status))
        return KEEP;
    if (is_run_file(file->name))
        return REMOVE;
    if (!iflame_heading_read(descriptor, &header))
        return status.size == 0 && status.modified_ns + YOUNG_NS < iflame_clock_ns(CLOCK_REALTIME) ? REMOVE
                                                                                                   : KEEP;
    if (header.flags & TRACE_FLAG_COPIED ||
        (header.flags & TRACE_FLAG_WORKERS && header.used == header.file_size))
        return REMOVE;
    file->size = status.size;
    file->start_unix_ns = header.start_unix_ns;
    const char *home = iflame_heading_place(descriptor, &header, TRACE_PLACE_HOME);
    return is_home_in_place(above, home, header.trace_id) ? KEEP : ORPHAN;
}

static void remove_oldest(int folder)
{
    struct orphan *oldest = orphans.items;
    for (uint32_t i = 1; i < orphans.count; i++)
        if (orphans.items[i].start_unix_ns < oldest->start_unix_ns)
            oldest = &orphans.items[i];
    SYSCALL(unlinkat, folder, oldest->name, 0);
    orphans.bytes -= oldest->size;
    *oldest = orphans.items[--orphans.count];
}

static void look_at(int folder, const char *above, const char *name)
{
    struct orphan *file = &orphans.items[orphans.count];
    struct text copy = TEXT_IN(file->name);
    iflame_append(&copy, name);
    int descriptor =
        copy.overflowed || *name == '.' ? -1 : iflame_open_at(folder, name, O_RDONLY | O_NOFOLLOW);
    if (descriptor < 0)
        return;
    enum fate fate = fate_of(descriptor, above, file);
    iflame_close(descriptor);
    if (fate == REMOVE)
        SYSCALL(unlinkat, folder, name, 0);
    if (fate != ORPHAN)
        return;
    orphans.count++;
    orphans.bytes += file->size;
    while (orphans.count > MOST_ORPHANS ||
           (orphans.count > LEAST_ORPHANS && orphans.bytes > MOST_ORPHAN_BYTES))
        remove_oldest(folder);
}

void iflame_sweep(const char *path)
{
    static char above[PATH_MAX];
    static union {
        struct dirent64 first;
        char bytes[4096];
    } entries;
    int folder = iflame_hidden_open_folder(path);
    if (folder < 0)
        return;
    struct text text = TEXT_IN(above);
    iflame_append_folder(&text, path);
    iflame_append(&text, "../");
    orphans.count = 0;
    orphans.bytes = 0;
    for (long size; (size = SYSCALL(getdents64, folder, &entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(entries.bytes + at);
            look_at(folder, above, entry->d_name);
            at += entry->d_reclen;
        }
    }
    iflame_close(folder);
}
