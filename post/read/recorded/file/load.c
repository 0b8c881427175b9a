#include "post/read/recorded/file/load.h"

#include "post/estimate/times.h"
#include "post/read/recorded/file/blocks.h"
#include "post/read/recorded/file/clock.h"
#include "post/read/recorded/file/parsing.h"
#include "post/read/stored.h"

#include <byteswap.h>
#include <inttypes.h>
#include <math.h>
#include <stddef.h>

/* No reference reaches further. */
#define LARGEST_TRACE ((uint64_t)UINT32_MAX * TRACE_ALIGNMENT)

static const char copy_again[] = "Copy the whole file again, or run the program again.";

static bool read_header(struct trace_file *trace, struct input *input, struct error *error)
{
    struct trace_header *header = &trace->header;
    struct cursor start = input_load(input, sizeof(*header));
    uint32_t version = TRACE_VERSION;
    cursor_peek(start, offsetof(struct trace_header, version), &version, sizeof(version));
    if (version > UINT16_MAX && bswap_32(version) <= UINT8_MAX)
        return fail(error, "Run iflame-report on a machine like the one that recorded it.",
                    "%s: the trace was written with the other byte order", trace->path);
    if (version >= SAVED_FIRST_VERSION && version <= UINT16_MAX)
        return fail(error, "Name a snapshot that iflame_snapshot() or iflame-ctl made.",
                    "%s: this trace was saved by iflame-report, and is no snapshot", trace->path);
    if (version > TRACE_VERSION)
        return fail(error, "Use the iflame-report that came with the program's iflame-cc, or a newer one.",
                    "%s: the trace has format version %" PRIu32
                    ", newer than the version %d that this iflame reads",
                    trace->path, version, TRACE_VERSION);
    if (!header_from_bytes(start, header))
        return fail(error, copy_again, "%s: the trace is cut short at byte %zu, within its header",
                    trace->path, start.left);
    if (version == 0 || header->header_size < TRACE_SHORTEST_HEADER ||
        header->header_size % TRACE_ALIGNMENT != 0 || header->used < header->header_size ||
        header->used > LARGEST_TRACE)
        return fail(error, copy_again, "%s: the trace's header is damaged", trace->path);

    if (header->flags & TRACE_FLAG_WORKERS)
        return fail(error, "Name the folder that holds their parent's trace.",
                    "%s: this file holds the traces of several workers", trace->path);

    /* A process that is ending may have trimmed its file since the header was read. */
    bool is_size_final =
        header->flags & TRACE_FLAG_PACKED || (header->file_size > header->used && !input->was_locked);
    uint64_t expected = is_size_final ? header->file_size : header->used;
    trace->size = input_size(input, expected);
    if (trace->size < expected)
        return fail(error, copy_again, "%s: the trace is cut short at byte %" PRIu64 " of %" PRIu64,
                    trace->path, trace->size, expected);
    return true;
}

static uint64_t end_of_run(const struct trace_file *trace)
{
    uint64_t end = greatest_number(trace->header.end_ticks, trace->header.start_ticks);
    /* A dead process has only these to go by, and other threads run on while one of them exits. */
    FOR_EACH_ENTRY (thread_entry, thread, trace->threads)
        end = greatest_number(end, thread->record.last_ticks);
    return end;
}

/* A thread takes a pause out of its clock only when it next runs. This does it for one that has not. */
static void apply_unseen_pause(const struct trace_file *trace, struct thread_entry *thread)
{
    struct trace_thread *record = &thread->record;
    if (!record->running || record->last_ticks >= trace->end_ticks)
        return;
    uint64_t off = trace->end_ticks - record->last_ticks;
    if (!(record->flags & TRACE_THREAD_SUSPENDED)) {
        uint64_t ns = trace_thread_unseen_pause_ns(record, trace->header.pause_switch, record->pause_switch,
                                                   trace_end_ns(trace));
        off = whole_number(fmin((double)ns * (double)trace->header.ticks_per_second / 1e9, (double)off));
    }
    thread->unseen_pause_ticks = off;
    record->last_ticks += off;
    saturating_add_to(&record->stopped_ticks, off);
    saturating_add_to(&record->unrecorded_ticks, off);
}

bool trace_file_init(struct trace_file *trace, struct input *input, enum slot_extent extent,
                     struct error *error)
{
    *trace = (struct trace_file){.path = input->path, .extent = extent};
    if (!read_header(trace, input, error))
        return false;
    trace->live = trace->header.state == TRACE_STATE_RUNNING && (input->was_locked || input_is_locked(input));
    trace->in_flux = trace->live || trace->header.state == TRACE_STATE_SNAPSHOT;
    if (trace->header.flags & TRACE_FLAG_POINTER)
        return refuse_pointer(trace->path, NULL, error);
    if (trace->header.state == TRACE_STATE_RUNNING && trace->header.flags & TRACE_FLAG_NOT_LIVE)
        return fail(
            error,
            trace->live
                ? "Wait until it exits."
                : "Run it without IFLAME_LIVE=off, and with IFLAME_OUTPUT on a local disk that has room.",
            "%s: this trace is only written when its process ends, and process %" PRIu32 " %s", trace->path,
            trace->header.pid, trace->live ? "is still running" : "could not write it");
    /* The clock is read before the records. Otherwise a short call that was caught running would be
     * charged for as long as it took to read the rest of the file. */
    if (trace->live) {
        trace->end_ticks = trace_ticks_now(&trace->header);
        input_rewind(input);
    }
    parse_records(trace, input);
    if (!trace->live)
        trace->end_ticks = end_of_run(trace);
    for (struct thread_entry *thread = trace->threads.first; thread; thread = thread->entry.next) {
        if (thread->record.flags & TRACE_THREAD_LEFT_OUT)
            thread_entry_clear(thread);
        apply_unseen_pause(trace, thread);
        add_up_blocks(trace, thread);
    }
    if (trace->header.timing != TRACE_TIMING_OFF && trace->header.ticks_per_second == 0)
        trace_file_note_damage(trace, offsetof(struct trace_header, ticks_per_second));
    return true;
}
