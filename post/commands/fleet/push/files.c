#include "post/commands/fleet/push/files.h"

#include "post/commands/command.h"
#include "post/commands/readers.h"
#include "post/read/folder.h"
#include "post/support/hash.h"
#include "post/support/pointer_map.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

struct shared_reader {
    struct reader *reader;
    size_t users;
};

static void release_reader(struct shared_reader **shared)
{
    if (*shared && --(*shared)->users == 0) {
        reader_destroy((*shared)->reader);
        free(*shared);
    }
    *shared = NULL;
}

static void close_source(struct trace_source *source)
{
    if (source->descriptor >= 0)
        close(source->descriptor);
    source->descriptor = -1;
}

void trace_source_settle(struct trace_source *source)
{
    source->is_settled = true;
    close_source(source);
    sent_cache_deinit(&source->cache);
    release_reader(&source->reader);
}

static void destroy(struct trace_source *source)
{
    trace_source_settle(source);
    free(source->path);
    free(source);
}

void trace_sources_deinit(struct trace_sources *sources)
{
    for (struct trace_source *next; sources->first; sources->first = next) {
        next = sources->first->next;
        destroy(sources->first);
    }
    release_reader(&sources->fresh_reader);
}

static bool is_at(const char *path, const struct stat *file)
{
    struct stat status;
    return stored_stat(path, &status) == 0 && is_same_file(&status, file);
}

/* Half of the descriptors stay free, for modules and the connection. */
static void hold_open(struct trace_source *source)
{
    struct rlimit limit;
    struct stat status;
    if (source->descriptor >= 0 || !S_ISREG(source->status.st_mode) || getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    SCOPED_FREE char *stored = stored_path(source->path);
    source->descriptor = open(stored, O_PATH | O_CLOEXEC);
    if (source->descriptor >= 0 &&
        ((rlim_t)source->descriptor > limit.rlim_cur / 2 || fstat(source->descriptor, &status) != 0 ||
         !is_same_file(&status, &source->status)))
        close_source(source);
}

static uint64_t inode_key(const struct stat *status)
{
    return hash_pair(status->st_ino, status->st_dev);
}

static bool has_changed(const struct stat *before, const struct stat *now)
{
    return before->st_size != now->st_size || before->st_mtim.tv_sec != now->st_mtim.tv_sec ||
           before->st_mtim.tv_nsec != now->st_mtim.tv_nsec;
}

static bool note(struct trace_sources *sources, struct pointer_map *by_inode, const char *path, bool is_old)
{
    struct stat status;
    if (stored_stat(path, &status) != 0)
        return false;
    void **slot = pointer_map_slot(by_inode, inode_key(&status));
    struct trace_source *source = *slot;
    if (!source) {
        source = *slot = allocate(1, sizeof(*source));
        *source = (struct trace_source){.descriptor = -1, .is_old = is_old};
        *(sources->last ? &sources->last->next : &sources->first) = source;
        sources->last = source;
    } else if (has_changed(&source->status, &status)) {
        source->is_settled = false;
        source->failed_reads = 0;
    }
    free(source->path);
    source->path = allocate_text("%s", path);
    source->status = status;
    source->is_old &= is_old;
    source->is_listed = true;
    if (!source->is_settled)
        hold_open(source);
    return true;
}

static bool note_all(struct trace_sources *sources, struct pointer_map *by_inode, const char *path,
                     bool with_old, struct error *error)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    struct sources found = {0};
    bool succeeded = sources_add(&found, &arena, path, error);
    for (size_t i = 0; i < found.count; i++) {
        const char *inner = found.items[i].path;
        if (with_old)
            note(sources, by_inode, arena_print(&arena, "%s.old", inner), true);
        if (!note(sources, by_inode, inner, false))
            succeeded = fail(error, "Name a trace, or a folder of them.", "%s: %s", inner, strerror(errno));
    }
    free(found.items);
    return succeeded;
}

static void drop_vanished(struct trace_sources *sources)
{
    sources->last = NULL;
    for (struct trace_source **link = &sources->first, *source; (source = *link);) {
        if (source->is_listed || source->descriptor >= 0) {
            sources->last = source;
            link = &source->next;
        } else {
            *link = source->next;
            destroy(source);
        }
    }
}

size_t trace_sources_scan(struct trace_sources *sources, char *const *paths, size_t count, bool with_old,
                          bool complains)
{
    release_reader(&sources->fresh_reader);
    SCOPED(pointer_map_deinit) struct pointer_map by_inode = {0};
    for (struct trace_source *source = sources->first; source; source = source->next) {
        source->is_listed = false;
        *pointer_map_slot(&by_inode, inode_key(&source->status)) = source;
    }
    size_t failures = 0;
    SCOPED(error_deinit) struct error error = {0};
    for (size_t i = 0; i < count; i++) {
        if (note_all(sources, &by_inode, paths[i], with_old, &error))
            continue;
        failures++;
        if (complains)
            say_error(&error);
    }
    drop_vanished(sources);
    return failures;
}

static struct reader *reader_for(struct trace_sources *sources, struct trace_source *source)
{
    if (!source->reader) {
        if (!sources->fresh_reader) {
            sources->fresh_reader = allocate(1, sizeof(*sources->fresh_reader));
            *sources->fresh_reader = (struct shared_reader){
                reader_create(input_formats, &(struct read_options){.expects_running = true}), 1};
        }
        source->reader = sources->fresh_reader;
        source->reader->users++;
    }
    return source->reader->reader;
}

bool trace_source_read(struct trace_sources *sources, struct trace_source *source, struct profile *profile,
                       struct error *error)
{
    struct reader *reader = reader_for(sources, source);
    /* Its own path is better while it holds: messages show it, and debug files may lie beside it. */
    if (source->descriptor < 0 || is_at(source->path, &source->status)) {
        bool is_read = reader_read(reader, source->path, profile, error);
        if (source->descriptor < 0 || is_at(source->path, &source->status))
            return is_read;
        profile_deinit(profile);
        profile_init(profile);
    }
    return reader_read(reader, arena_print(&profile->arena, "/proc/self/fd/%d", source->descriptor), profile,
                       error);
}
