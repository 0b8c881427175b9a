#include "post/read/workers.h"

#include "post/read/stored.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

static bool read_extent(int descriptor, uint64_t at, struct trace_extent *extent)
{
    return at <= INT64_MAX && pread(descriptor, extent, sizeof(*extent), (off_t)at) == sizeof(*extent) &&
           memcmp(extent->magic, TRACE_EXTENT_MAGIC, sizeof(extent->magic)) == 0 && extent->size > 0 &&
           extent->size <= INT64_MAX && extent->size % TRACE_EXTENT_ALIGNMENT == 0 &&
           extent->first_at < extent->size;
}

static void list_extents(int descriptor, const char *path, void (*take)(const char *name, void *context),
                         void *context)
{
    struct stat status;
    struct trace_header header;
    if (fstat(descriptor, &status) != 0 || !header_from_file(descriptor, &header))
        return;
    for (uint64_t at = header.file_size; at < (uint64_t)status.st_size;) {
        struct trace_extent extent;
        bool is_extent = read_extent(descriptor, at, &extent);
        if (is_extent && extent.first == 0) {
            SCOPED_FREE char *name = allocate_text("%s#%" PRIu64, path, at / TRACE_EXTENT_ALIGNMENT);
            take(name, context);
        }
        at += is_extent ? extent.size : TRACE_EXTENT_ALIGNMENT;
    }
}

void list_workers(const char *path, void (*take)(const char *name, void *context), void *context)
{
    char *live_path, *found;
    int trace = open_stored(path, &live_path);
    free(live_path);
    if (trace < 0)
        return;
    int descriptor = open_hidden_file(trace, path, TRACE_PLACE_WORKERS, &found);
    close(trace);
    if (descriptor < 0)
        return;
    list_extents(descriptor, found, take, context);
    close(descriptor);
    free(found);
}

static bool read_header(struct worker *worker)
{
    struct trace_header whole;
    struct trace_extent extent;
    uint8_t bytes[sizeof(worker->header)];
    return header_from_file(worker->descriptor, &whole) && whole.flags & TRACE_FLAG_WORKERS &&
           read_extent(worker->descriptor, worker->first_extent, &extent) && extent.first == 0 &&
           pread(worker->descriptor, bytes, sizeof(bytes), (off_t)(worker->first_extent + extent.first_at)) ==
               sizeof(bytes) &&
           header_from_bytes((struct cursor){bytes, sizeof(bytes)}, &worker->header);
}

bool worker_open(struct worker *worker, const char *name)
{
    const char *mark = strrchr(name, '#');
    char *end;
    uint64_t number = mark ? strtoull(mark + 1, &end, 10) : 0;
    if (number == 0 || *end || access(name, F_OK) == 0)
        return false;
    SCOPED_FREE char *path = allocate_text("%.*s", (int)(mark - name), name);
    *worker = (struct worker){.descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC),
                              .first_extent = number * TRACE_EXTENT_ALIGNMENT};
    if (worker->descriptor >= 0 && read_header(worker))
        return true;
    worker_close(worker);
    return false;
}

void worker_close(struct worker *worker)
{
    if (worker->descriptor >= 0)
        close(worker->descriptor);
    worker->descriptor = -1;
}

/* A worker that closes its descriptors loses its own lock. That of the whole file shows that it would be on
 * this machine. */
bool worker_is_alive(const struct worker *worker)
{
    return is_range_locked(worker->descriptor, worker->first_extent, 1) ||
           (is_range_locked(worker->descriptor, 0, 1) && worker->header.pid > 0 &&
            worker->header.pid <= INT32_MAX && (kill((pid_t)worker->header.pid, 0) == 0 || errno == EPERM));
}

static bool copy_extent(int into, int from, uint64_t at, const struct trace_extent *extent)
{
    off_t offset = (off_t)(at + extent->first_at);
    if (lseek(into, (off_t)extent->first, SEEK_SET) < 0)
        return false;
    for (uint64_t left = extent->size - extent->first_at; left > 0;) {
        ssize_t copied = sendfile(into, from, &offset, left);
        if (copied <= 0)
            return copied == 0; /* the reader will find the trace cut short */
        left -= (uint64_t)copied;
    }
    return true;
}

/* The header is copied first, so it promises no record that the later extents lack. */
int worker_assemble(const struct worker *worker, const char *name, struct error *error)
{
    int whole = memfd_create("worker", MFD_CLOEXEC);
    bool done = whole >= 0;
    struct trace_extent extent;
    for (uint64_t at = worker->first_extent, size = 0;
         done && at && read_extent(worker->descriptor, at, &extent) && extent.first <= size;
         at = extent.next > at ? extent.next : 0) {
        done = copy_extent(whole, worker->descriptor, at, &extent);
        size = extent.first + extent.size - extent.first_at;
    }
    if (done && lseek(whole, 0, SEEK_SET) == 0)
        return whole;
    fail(error, NULL, "%s: cannot read this worker's trace: %s", name, strerror(errno));
    if (whole >= 0)
        close(whole);
    return -1;
}
