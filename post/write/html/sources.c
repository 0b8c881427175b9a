/* The source files that go into the page. */
#include "post/support/hash.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/write/html/parts.h"
#include "post/write/html/values.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_BYTES_MAX = 4 << 20, ALL_BYTES_MAX = 16 << 20 };

static const char not_found[] =
    "it was not found. Name the sources' folder with --source-path or IFLAME_SOURCE_PATH";

struct source {
    const struct frame *frame; /* the first that names it */
    uint64_t weight;
};

struct sources {
    struct source *items;
    size_t count;
    size_t capacity;
};

static int compare_sources(const void *left, const void *right)
{
    const struct source *a = left;
    const struct source *b = right;
    return a->weight != b->weight ? compare_numbers(b->weight, a->weight)
                                  : strcmp(a->frame->file, b->frame->file);
}

/* Only debug information gives a frame a line. A file's name alone can come from the trace. */
static struct sources list_sources(const struct view *view)
{
    struct sources list = {0};
    SCOPED(map_deinit) struct map by_path = {0};
    for (uint32_t i = 0; i < view->node_count; i++) {
        const struct frame *frame = view_frame(view, i);
        if (!frame->file || !frame->line)
            continue;
        uint32_t at = map_intern(&by_path, hash_text(frame->file, 0), (uint32_t)list.count);
        if (at >= list.count)
            APPEND(&list, (struct source){.frame = frame});
        saturating_add_to(&list.items[at].weight, view_self_weight(view, i));
    }
    if (list.count)
        qsort(list.items, list.count, sizeof(*list.items), compare_sources);
    return list;
}

/* Debug information can name any file, such as a private key, and pages get passed on. */
static bool is_named_like_source(const char *path)
{
    static const char *const extensions[] = {"c",   "cc",  "cp",  "cpp", "cxx", "c++", "cppm", "ixx", "h",
                                             "hh",  "hpp", "hxx", "h++", "inc", "inl", "ipp",  "tcc", "tpp",
                                             "def", "s",   "y",   "yy",  "l",   "ll",  "cu",   "m",   "mm"};
    const char *dot = strrchr(base_name(path), '.');
    if (!dot)
        return strstr(path, "/include/c++/") != NULL;
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (strcasecmp(dot + 1, extensions[i]) == 0)
            return true;
    return false;
}

/* Returns why the file cannot go in, or NULL. `path` has no links. */
static const char *check_file(const char *path, struct stat *status, size_t room)
{
    if (!is_named_like_source(path))
        return "its name is not that of a source file";
    if (stat(path, status) != 0)
        return strerror(errno);
    if (!S_ISREG(status->st_mode))
        return "it is not a regular file";
    if (status->st_size > FILE_BYTES_MAX)
        return "it is larger than 4 MiB";
    return (size_t)status->st_size > room ? "the page already holds 16 MiB of heavier source files" : NULL;
}

/* Returns why `size` bytes of text could not be read, or NULL. */
static const char *read_text(const char *path, char *text, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return strerror(errno);
    ssize_t length = read(descriptor, text, size);
    close(descriptor);
    if (length != (ssize_t)size)
        return "it could not be read in full";
    return strlen(text) == size ? NULL : "it is not text";
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* Where the binary is no longer in its place, the start of the run is the latest that it can be from. */
static bool is_newer_than_binary(const struct profile *profile, const char *module, struct timespec modified)
{
    const struct run *first = profile->runs;
    if (first && first->start_unix_ns && (uint64_t)modified.tv_sec > first->start_unix_ns / 1000000000)
        return true;
    for (const struct run *run = first; run && module; run = run->next) {
        for (size_t i = 0; i < run->module_count; i++) {
            const char *path = run->modules[i].path;
            struct stat binary;
            if (path && strcmp(base_name(path), module) == 0 && stat(path, &binary) == 0)
                return is_later(modified, binary.st_mtim);
        }
    }
    return false;
}

static json_t *pack_source(const struct profile *profile, const struct frame *frame, const char *path,
                           size_t *room)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    struct stat status = {0};
    const char *problem = path ? check_file(path, &status, *room) : not_found;
    char *text = arena_allocate(&arena, problem ? 1 : (size_t)status.st_size + 1, 1);
    if (!problem)
        problem = read_text(path, text, (size_t)status.st_size);
    if (!problem)
        *room -= (size_t)status.st_size;
    return problem ? json_pack("{so}", "problem", page_text(problem))
                   : json_pack("{ss sb}", "text", text_repair(&arena, text), "newer",
                               is_newer_than_binary(profile, frame->module, status.st_mtim));
}

json_t *pack_sources(const struct view *view, const struct write_options *options)
{
    struct sources list = list_sources(view);
    SCOPED(arena_deinit) struct arena arena = {0};
    json_t *sources = json_object();
    size_t room = ALL_BYTES_MAX, found_count = 0;
    for (size_t i = 0; i < list.count; i++) {
        const struct frame *frame = list.items[i].frame;
        const char *place = find_source(&arena, &options->source_places, frame->file);
        SCOPED_FREE char *path = realpath(place, NULL);
        json_t *source = pack_source(view->profile, frame, path, &room);
        if (place != frame->file)
            json_object_set_new(source, "foundAt", page_text(place));
        json_object_set_new(sources, text_escape(&arena, frame->file, ""), source);
        found_count += path != NULL;
    }
    if (list.count && !found_count && options->notices)
        profile_notice(options->notices, NOTICE_HINT,
                       "--source found no source file, such as %s. Name their folder with --source-path.",
                       list.items[0].frame->file);
    free(list.items);
    return sources;
}
