#include "post/commands/fleet/push/files.h"

#include "post/commands/fleet/support/console.h"
#include "post/commands/readers.h"
#include "post/read/folder.h"
#include "post/support/hash.h"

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

static void let_go(struct shared_reader **shared)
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
    memo_deinit(&source->memo);
    let_go(&source->reader);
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
    let_go(&sources->fresh_reader);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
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
    char *stored = stored_path(source->path);
    source->descriptor = open(stored, O_PATH | O_CLOEXEC);
    free(stored);
    if (source->descriptor >= 0 &&
        ((rlim_t)source->descriptor > limit.rlim_cur / 2 || fstat(source->descriptor, &status) != 0 ||
         !is_same_file(&status, &source->status)))
        close_source(source);
}

struct scan {
    struct trace_sources *sources;
    struct map by_inode;
    struct trace_source **known;
    size_t capacity;
};

/* Returns where the source of this file is noted, which holds NULL for a new one. */
static struct trace_source **slot_of(struct scan *scan, const struct stat *status)
{
    uint32_t count = (uint32_t)scan->by_inode.count;
    uint32_t index = map_intern(&scan->by_inode, hash_number(status->st_ino, status->st_dev), count);
    scan->known = grow(scan->known, &scan->capacity, index + 1, sizeof(struct trace_source *));
    if (index == count)
        scan->known[index] = NULL;
    return &scan->known[index];
}

static bool has_changed(const struct stat *before, const struct stat *now)
{
    return before->st_size != now->st_size || before->st_mtim.tv_sec != now->st_mtim.tv_sec ||
           before->st_mtim.tv_nsec != now->st_mtim.tv_nsec;
}

static bool note(struct scan *scan, const char *path, bool is_former)
{
    struct stat status;
    if (stored_stat(path, &status) != 0)
        return false;
    struct trace_source **slot = slot_of(scan, &status), *source = *slot;
    if (!source) {
        struct trace_sources *sources = scan->sources;
        source = *slot = allocate(1, sizeof(*source));
        *source = (struct trace_source){.descriptor = -1, .is_former = is_former};
        *(sources->last ? &sources->last->next : &sources->first) = source;
        sources->last = source;
    } else if (has_changed(&source->status, &status)) {
        source->is_settled = false;
        source->failed_reads = 0;
    }
    free(source->path);
    source->path = allocate_text("%s", path);
    source->status = status;
    source->is_former &= is_former;
    source->is_listed = true;
    if (!source->is_settled)
        hold_open(source);
    return true;
}

static bool note_all(struct scan *scan, const char *path, bool with_former, struct error *error)
{
    struct arena arena = {0};
    struct sources found = {0};
    bool succeeded = sources_add(&found, &arena, path, error);
    for (size_t i = 0; i < found.count; i++) {
        const char *inner = found.items[i].path;
        if (with_former)
            note(scan, arena_print(&arena, "%s.old", inner), true);
        if (!note(scan, inner, false))
            succeeded = fail(error, "Name a trace, or a folder of them.", "%s: %s", inner, strerror(errno));
    }
    free(found.items);
    arena_deinit(&arena);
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

size_t trace_sources_scan(struct trace_sources *sources, char *const *paths, size_t count, bool with_former,
                          bool complains)
{
    let_go(&sources->fresh_reader);
    struct scan scan = {.sources = sources};
    for (struct trace_source *source = sources->first; source; source = source->next) {
        source->is_listed = false;
        *slot_of(&scan, &source->status) = source;
    }
    size_t failures = 0;
    struct error error = {0};
    for (size_t i = 0; i < count; i++) {
        if (note_all(&scan, paths[i], with_former, &error))
            continue;
        failures++;
        if (complains)
            say_error(&error);
    }
    error_deinit(&error);
    map_deinit(&scan.by_inode);
    free(scan.known);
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
