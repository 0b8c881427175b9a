#include "post/read/stored.h"

#include "post/read/workers.h"
#include "post/support/text.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

bool starts_like_trace(struct cursor start)
{
    size_t size = strlen(TRACE_MAGIC);
    return memcmp(start.at, TRACE_MAGIC, start.left < size ? start.left : size) == 0;
}

bool header_from_bytes(struct cursor start, struct trace_header *header)
{
    *header = (struct trace_header){0};
    if (!cursor_peek(start, 0, header, TRACE_SHORTEST_HEADER))
        return false;
    return memcmp(header->magic, TRACE_MAGIC, sizeof(header->magic)) == 0 &&
           header->version <= TRACE_VERSION &&
           (header->header_size < sizeof(*header) || cursor_peek(start, 0, header, sizeof(*header)));
}

bool header_from_file(int descriptor, struct trace_header *header)
{
    uint8_t bytes[sizeof(*header)];
    ssize_t size = pread(descriptor, bytes, sizeof(bytes), 0);
    return header_from_bytes((struct cursor){bytes, size > 0 ? (size_t)size : 0}, header);
}

/* Opening a FIFO to look would release whoever waits to write to it. */
static int open_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                                                               : -1;
}

/* The caller frees the text. NULL if the trace names no such file. */
static char *read_hidden_path(int descriptor, const struct trace_header *header, enum trace_place place)
{
    uint8_t bytes[sizeof(struct trace_places) + (size_t)TRACE_PLACE_COUNT * PATH_MAX];
    ssize_t size =
        header->places ? pread(descriptor, bytes, sizeof(bytes), (off_t)header->places * TRACE_ALIGNMENT) : 0;
    struct cursor cursor = {bytes, size > 0 ? (size_t)size : 0};
    struct trace_places record;
    if (!cursor_peek(cursor, 0, &record, sizeof(record)) || record.record.type != TRACE_RECORD_PLACES ||
        !cursor_skip(&cursor, record.text_at))
        return NULL;
    const char *text = cursor_text(&cursor);
    for (unsigned i = 0; i < place && text; i++)
        text = cursor_text(&cursor);
    return text && *text ? allocate_text("%s", text) : NULL;
}

/* A folder may have been moved or copied whole, or be mounted elsewhere, as a container's is. */
static char *moved_along(const char *hidden, const char *trace)
{
    const char *tail = base_name(hidden);
    for (tail -= tail > hidden; tail > hidden && tail[-1] != '/';)
        tail--;
    return allocate_text("%.*s%s", folder_length(trace), trace, tail);
}

static int open_if_of(const char *path, uint64_t trace_id)
{
    int descriptor = open_regular(path);
    struct trace_header header;
    if (descriptor < 0 || (header_from_file(descriptor, &header) && header.trace_id == trace_id &&
                           !(header.flags & TRACE_FLAG_POINTER)))
        return descriptor;
    close(descriptor);
    return -1;
}

int open_hidden_file(int descriptor, const char *path, enum trace_place place, char **found)
{
    struct trace_header header;
    SCOPED_FREE char *recorded =
        header_from_file(descriptor, &header) ? read_hidden_path(descriptor, &header, place) : NULL;
    if (!recorded)
        return -1;
    SCOPED_FREE char *beside = moved_along(recorded, path);
    int opened = open_if_of(beside, header.trace_id);
    bool is_beside = opened >= 0;
    if (!is_beside)
        opened = open_if_of(recorded, header.trace_id);
    if (opened >= 0)
        *found = allocate_text("%s", is_beside ? beside : recorded);
    return opened;
}

static bool is_pointer(int descriptor, struct trace_header *header)
{
    return header_from_file(descriptor, header) && header->flags & TRACE_FLAG_POINTER;
}

int open_stored(const char *path, char **live_path)
{
    *live_path = NULL;
    int descriptor = open_regular(path);
    struct trace_header header;
    if (descriptor < 0 || !is_pointer(descriptor, &header))
        return descriptor;
    int live = open_hidden_file(descriptor, path, TRACE_PLACE_LIVE, live_path);
    if (live < 0)
        return descriptor;
    close(descriptor);
    return live;
}

bool refuse_pointer(const char *path, const char *live_path, struct error *error)
{
    return fail(
        error,
        "Read it where the program left it, on that machine and as that user. To copy the trace of a "
        "running or killed program, use 'iflame-ctl snapshot'.",
        "%s: this only points to the trace of a process that was running or had been killed, and %s is "
        "out of reach",
        path, live_path ? live_path : "that trace");
}

/* Fails if the input is a pointer to a file that is not there. */
static bool follow_pointer(struct input *input, struct error *error)
{
    struct trace_header header;
    if (!input->is_regular || !is_pointer(input->descriptor, &header))
        return true;
    char *found;
    int live = open_hidden_file(input->descriptor, input->path, TRACE_PLACE_LIVE, &found);
    if (live >= 0) {
        close(input->descriptor);
        input->descriptor = live;
        input->was_locked = input_is_locked(input);
    } else {
        found = read_hidden_path(input->descriptor, &header, TRACE_PLACE_LIVE);
        refuse_pointer(input->path, found, error);
    }
    free(found);
    return live >= 0;
}

bool stored_input_init(struct input *input, const char *path, struct error *error)
{
    struct worker worker;
    if (worker_open(&worker, path)) {
        *input = (struct input){.path = path, .is_regular = true, .was_locked = worker_is_alive(&worker)};
        input->descriptor = worker_assemble(&worker, path, error);
        worker_close(&worker);
        return input->descriptor >= 0;
    }
    if (!input_init(input, path, error))
        return false;
    if (follow_pointer(input, error))
        return true;
    /* The process may have ended just now, and put the trace in its pointer's place. */
    input_deinit(input);
    return input_init(input, path, error) && follow_pointer(input, error);
}

static void glance_unpacked(struct glance *glance, const char *path)
{
    SCOPED(input_deinit) struct input input;
    SCOPED(error_deinit) struct error ignored = {0};
    if (input_init(&input, path, &ignored)) {
        input_unpack(&input);
        glance->is_recorded = header_from_bytes(input_load(&input, sizeof(glance->header)), &glance->header);
    }
}

struct glance glance_at(const char *path)
{
    struct glance glance = {0};
    struct worker worker;
    if (worker_open(&worker, path)) {
        glance = (struct glance){.is_recorded = true, .header = worker.header};
        worker_close(&worker);
        return glance;
    }
    SCOPED_FREE char *live_path = NULL;
    int descriptor = strcmp(path, "-") == 0 ? -1 : open_stored(path, &live_path);
    if (descriptor >= 0) {
        glance.is_recorded = header_from_file(descriptor, &glance.header);
        glance.is_pointer = live_path != NULL;
        glance.is_running = is_range_locked(descriptor, 0, 0);
        close(descriptor);
    }
    if (descriptor >= 0 && !glance.is_recorded && fnmatch("*.gz", path, 0) == 0)
        glance_unpacked(&glance, path);
    return glance;
}

char *stored_path(const char *path)
{
    char *live_path;
    int descriptor = open_stored(path, &live_path);
    if (descriptor >= 0)
        close(descriptor);
    return live_path ? live_path : allocate_text("%s", path);
}

int stored_stat(const char *path, struct stat *status)
{
    struct worker worker;
    if (worker_open(&worker, path)) {
        int outcome = fstat(worker.descriptor, status);
        status->st_ino = worker.header.trace_id;
        worker_close(&worker);
        return outcome;
    }
    SCOPED_FREE char *stored = stored_path(path);
    return stat(stored, status);
}
