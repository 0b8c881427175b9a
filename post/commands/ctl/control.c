#include "post/commands/ctl/control.h"

#include "post/formats/saved/saved.h"
#include "post/read/recorded/file/clock.h"
#include "post/read/stored.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { COPY_BYTES = 1 << 16 };

struct target {
    const char *path;
    struct input input;
    struct trace_header header;
    bool running;
};

static bool check_header(const struct target *target, struct error *error)
{
    const struct trace_header *header = &target->header;
    if (!target->input.is_regular || memcmp(header->magic, TRACE_MAGIC, sizeof(header->magic)) != 0)
        return fail(error, "Name the file that a running program records into, such as trace.bin.",
                    "%s: this is not an iflame trace", target->path);
    if (file_is_saved_trace(target->path))
        return fail(error, "Name the file that a running program records into, such as trace.bin.",
                    "%s: this trace was saved by iflame-report, and has no process", target->path);
    if (header->version == 0 || header->version > TRACE_VERSION ||
        header->header_size < TRACE_SHORTEST_HEADER)
        return fail(error, "Use the iflame-ctl that came with the program's iflame-cc.",
                    "%s: the trace is of another format version", target->path);
    if (header->state == TRACE_STATE_RUNNING && header->flags & TRACE_FLAG_NOT_LIVE)
        return fail(error, "Run it without IFLAME_LIVE=off, and with IFLAME_OUTPUT on a local disk.",
                    "%s: the program keeps this trace in its own memory until it exits", target->path);
    return true;
}

/* Call input_deinit() even after a failure. */
static bool open_target(struct target *target, const char *path, struct error *error)
{
    *target = (struct target){.path = path};
    if (!stored_input_init(&target->input, path, error))
        return false;
    header_from_file(target->input.descriptor, &target->header);
    target->running = target->header.state == TRACE_STATE_RUNNING && target->input.was_locked;
    return check_header(target, error);
}

static void list_threads(const struct target *target, struct control_status *status)
{
    size_t capacity = 0;
    struct trace_thread thread;
    for (uint64_t at = target->header.header_size; at < target->header.used; at += thread.record.size) {
        thread = (struct trace_thread){0};
        if (pread(target->input.descriptor, &thread, sizeof(thread), (off_t)at) <
                (ssize_t)sizeof(thread.record) ||
            thread.record.size == 0 || thread.record.size % TRACE_ALIGNMENT != 0)
            return;
        if (thread.record.type != TRACE_RECORD_THREAD || thread.record.size < sizeof(thread) ||
            !thread.running)
            continue;
        struct controlled_thread listed = {
            .ref = (trace_ref)(at / TRACE_ALIGNMENT),
            .tid = thread.tid,
            .recorded = !trace_switch_is_off(thread.pause_switch),
        };
        memcpy(listed.name, thread.name, sizeof(thread.name));
        APPEND_TO(status->threads, status->thread_count, capacity, listed);
    }
}

bool control_read_status(const char *trace_path, struct control_status *status, struct error *error)
{
    struct target target;
    bool opened = open_target(&target, trace_path, error);
    *status = (struct control_status){
        .pid = target.header.pid,
        .start_unix_ns = target.header.start_unix_ns,
        .running = opened && target.running,
        .paused = opened && trace_switch_is_off(target.header.pause_switch),
    };
    if (status->running)
        list_threads(&target, status);
    input_deinit(&target.input);
    return opened;
}

static bool has_thread(const struct target *target, trace_ref ref)
{
    struct control_status status = {0};
    list_threads(target, &status);
    bool found = false;
    for (size_t i = 0; i < status.thread_count; i++)
        found |= status.threads[i].ref == ref;
    free(status.threads);
    return found;
}

/* The program's own threads may set the switch at the same moment, so this needs the very memory. */
static bool set_switch(const struct target *target, uint64_t offset, bool off, struct error *error)
{
    size_t size = (size_t)offset + sizeof(uint64_t);
    size = size > sizeof(struct trace_header) ? size : sizeof(struct trace_header);
    SCOPED_FREE char *stored = stored_path(target->path);
    int descriptor = open(stored, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    struct stat opened, checked;
    bool is_same = descriptor >= 0 && !fstat(descriptor, &opened) &&
                   !fstat(target->input.descriptor, &checked) && is_same_file(&opened, &checked) &&
                   (uint64_t)opened.st_size >= size;
    char *memory = is_same ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0) : MAP_FAILED;
    int cause = descriptor >= 0 && !is_same ? ESTALE : errno;
    if (descriptor >= 0)
        close(descriptor);
    if (memory == MAP_FAILED)
        return fail(error, "Run this as the user that the program runs as.",
                    "%s: cannot change the trace: %s", target->path, strerror(cause));
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    trace_switch_set((void *)(memory + offset), off,
                     (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
    /* Pairs with iflame_window_update. */
    __atomic_fetch_add(&((struct trace_header *)(void *)memory)->switch_count, 1, __ATOMIC_RELEASE);
    munmap(memory, size);
    return true;
}

bool control_set_paused(const char *trace_path, trace_ref thread, bool paused, struct error *error)
{
    struct target target;
    bool done = open_target(&target, trace_path, error);
    if (done && !target.running)
        done = fail(error, "Name the trace of a running program. Its children have traces of their own.",
                    "%s: process %u is no longer running", trace_path, target.header.pid);
    if (done && !target.header.places && target.header.trace_id)
        done =
            fail(error, "Have the program call iflame_pause() and iflame_resume().",
                 "%s: a worker that shares its file with others cannot be switched from outside", trace_path);
    if (done && thread && !has_thread(&target, thread))
        done = fail(error, NULL, "%s: that thread has ended", trace_path);
    uint64_t offset = thread
                          ? (uint64_t)thread * TRACE_ALIGNMENT + offsetof(struct trace_thread, pause_switch)
                          : offsetof(struct trace_header, pause_switch);
    done = done && set_switch(&target, offset, paused, error);
    input_deinit(&target.input);
    /* A running thread looks at the switches when it is next sampled. */
    if (done && target.header.sample_hz)
        nanosleep(&(struct timespec){0, TRACE_HEARTBEAT_NS}, NULL);
    return done;
}

static bool copy_records(const struct target *target, uint64_t first, uint64_t end, FILE *stream,
                         struct error *error)
{
    char buffer[COPY_BYTES];
    for (uint64_t at = first; at < end;) {
        uint64_t left = end - at;
        ssize_t length =
            pread(target->input.descriptor, buffer, left < sizeof(buffer) ? left : sizeof(buffer), (off_t)at);
        if (length <= 0)
            return fail(error, "Copy the whole file again, or run the program again.", "%s: %s", target->path,
                        length ? strerror(errno) : "the trace is cut short");
        fwrite(buffer, 1, (size_t)length, stream);
        at += (uint64_t)length;
    }
    return true;
}

bool control_snapshot(const char *trace_path, FILE *stream, struct error *error)
{
    struct target target;
    bool done = open_target(&target, trace_path, error);
    if (done) {
        struct trace_header header = target.header;
        if (!(header.flags & TRACE_FLAG_PACKED))
            header.file_size = header.used;
        if (target.running) {
            header.state = TRACE_STATE_SNAPSHOT;
            header.end_ticks = trace_ticks_now(&header);
        }
        header.places = 0;
        size_t size = header.header_size < sizeof(header) ? TRACE_SHORTEST_HEADER : sizeof(header);
        fwrite(&header, size, 1, stream);
        done = copy_records(&target, size, header.file_size, stream, error);
    }
    input_deinit(&target.input);
    return done;
}
