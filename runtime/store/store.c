#include "runtime/store/store.h"

#include "runtime/settings/settings.h"
#include "runtime/store/heading.h"
#include "runtime/store/hidden.h"
#include "runtime/store/home.h"
#include "runtime/store/live.h"
#include "runtime/store/naming.h"
#include "runtime/store/packing.h"
#include "runtime/store/room.h"
#include "runtime/store/run.h"
#include "runtime/store/workers.h"
#include "runtime/system/clock.h"
#include "runtime/system/filter.h"
#include "runtime/system/footprint.h"
#include "runtime/system/memory.h"
#include "runtime/system/proc.h"
#include "runtime/system/warn.h"

#include <errno.h>

enum {
    USUAL_STEP = 64 << 10,
    /* Most children of a forking server make few calls. */
    CHILDS_FIRST_STEP = 16 << 10,
    DISK_BLOCK = 4096,
    /* A smaller trace is not worth the time that a second file takes. */
    LEAST_TO_PACK = 256 << 10,
    FIRST_RETRY_NS = 1000 * 1000,
    LATEST_RETRY_NS = 500 * 1000 * 1000,
};

static struct store {
    bool is_worker;   /* its spans are in the file of workers, and it has no home */
    bool is_finished; /* its home holds the trace, and not a pointer */
    bool is_renamed;  /* and is the live file itself */
    bool is_missing;  /* counted as a child that has no trace */
    uint64_t charged; /* to the run's children */
    uint64_t retry_ticks, retry_delay_ns;
} store;

static uint64_t children_extra; /* a forked child inherits it */

static void charge(uint64_t size)
{
    size = iflame_round_up((size_t)size, DISK_BLOCK);
    if (trace_is_child(iflame_header))
        iflame_run_add_children_bytes((int64_t)(size - store.charged));
    store.charged = size;
}

static bool children_have_room(const struct trace_header *own, uint64_t growth)
{
    return !trace_is_child(own) || iflame_run_children_bytes() + growth <= own->budget + children_extra;
}

void iflame_store_allow_children(uint64_t extra_bytes)
{
    children_extra = extra_bytes;
}

uint64_t iflame_store_room(void)
{
    return iflame_room_for_trace(iflame_home_disk());
}

uint64_t iflame_store_least_step(void)
{
    uint64_t size = iflame_spans.last->end;
    return trace_is_child(iflame_header) ? iflame_smaller(size, USUAL_STEP) : USUAL_STEP;
}

static bool is_beside_home(void)
{
    return iflame_file_exists(&iflame_live) && iflame_hidden_is_beside_home(iflame_live.path);
}

/* For a trace that is elsewhere, and will be copied there in the end. */
static int room_at_home(uint64_t size)
{
    return store.is_worker || is_beside_home() ? 0 : iflame_room_on_disk(iflame_home_disk(), size, size);
}

static void retry_later(void)
{
    store.retry_delay_ns =
        store.retry_delay_ns ? iflame_smaller(2 * store.retry_delay_ns, LATEST_RETRY_NS) : FIRST_RETRY_NS;
    store.retry_ticks = iflame_ticks() + iflame_ticks_of(store.retry_delay_ns);
}

static int give_memory(struct span *next, bool is_vital)
{
    if (store.is_worker)
        return iflame_workers_extend(next, is_vital);
    if (iflame_file_exists(&iflame_live)) {
        int error = iflame_live_extend(next, is_vital);
        if (error != -ESTALE || iflame_is_confined())
            return error;
        iflame_file_let_go(&iflame_live); /* someone has deleted it */
        retry_later();
    }
    next->memory = iflame_map_zeros(iflame_span_size(next));
    return next->memory ? 0 : -ENOMEM;
}

int iflame_store_extend(uint64_t end, bool is_vital)
{
    struct span *next = iflame_spans_next(end);
    if (!next || (!is_vital && !iflame_footprint_allows(MEMORY_FOR_PATHS, iflame_span_size(next))))
        return -ENOMEM;
    if (!is_vital && !children_have_room(iflame_header, next->end - iflame_spans.last->end))
        return STORE_CHILDREN_FULL;
    int error = iflame_check_file_size(next->end);
    if (!error && !is_vital)
        error = room_at_home(next->end);
    if (error || (error = give_memory(next, is_vital)))
        return error;
    iflame_spans_append(next);
    iflame_header->file_size = next->end;
    charge(next->end);
    return 0;
}

bool iflame_store_places(const char *places[TRACE_PLACE_COUNT])
{
    places[TRACE_PLACE_LIVE] = iflame_live.path;
    places[TRACE_PLACE_HOME] = iflame_home_exists() ? iflame_home_path() : "";
    places[TRACE_PLACE_WORKERS] = iflame_workers_own_path();
    return !store.is_worker;
}

static int write_pointer(int descriptor)
{
    const char *const places[TRACE_PLACE_COUNT] = {iflame_live.path, "", ""};
    uint32_t flags = TRACE_FLAG_NOT_LIVE | (iflame_file_exists(&iflame_live) ? TRACE_FLAG_POINTER : 0);
    int size = iflame_heading_write(descriptor, iflame_header, flags, places);
    return size < 0 ? size : iflame_truncate(descriptor, (uint64_t)size);
}

/* Other threads may be counting, so the records are as of no one moment, like those of a live trace. */
static int write_trace(int descriptor)
{
    uint64_t size = iflame_spans.used, reserved = iflame_header->file_size;
    int error = iflame_check_file_size(size);
    if (error || (error = iflame_reserve_blocks(descriptor, 0, size)))
        return error;
    iflame_header->file_size = size;
    error = iflame_spans_write(descriptor);
    iflame_header->file_size = reserved;
    return error;
}

static int write_packed_trace(int descriptor)
{
    const char *places[TRACE_PLACE_COUNT];
    iflame_store_places(places);
    return iflame_pack_trace(descriptor, places);
}

static void note_recorded(void)
{
    if (store.is_missing)
        iflame_run_note_recorded();
    store.is_missing = false;
    iflame_run_tell(iflame_header);
}

static bool may_pass(int error)
{
    static const int passing[] = {EMFILE, ENFILE, ENOSPC, TRACE_DISK_RESERVED, EDQUOT, ENOMEM, ENOENT,
                                  EIO,    EAGAIN, ESTALE};
    for (size_t i = 0; i < sizeof passing / sizeof passing[0]; i++)
        if (-error == passing[i])
            return true;
    return false;
}

static int point_to_records(void)
{
    int error = iflame_home_exists() ? 0 : iflame_room_on_disk(iflame_home_disk(), DISK_BLOCK, DISK_BLOCK);
    if (error || (error = iflame_home_write(iflame_header, write_pointer)))
        return error;
    store.is_finished = false;
    note_recorded();
    return 0;
}

/* Gives the trace a live file and a pointer, and plans another try if need be. Returns the pointer's error.
 */
static int settle(bool is_only_thread)
{
    bool wants_live = iflame_settings.live && !iflame_file_exists(&iflame_live);
    int live_error = !wants_live ? 0 : is_only_thread ? iflame_live_create() : -EAGAIN;
    bool has_new_file = wants_live && !live_error;
    int error = has_new_file || !iflame_home_exists() || store.is_finished ? point_to_records() : 0;
    if (error && has_new_file)
        iflame_live_remove();
    store.retry_ticks = 0;
    if (may_pass(error ? error : live_error))
        retry_later();
    return error;
}

bool iflame_store_wants_retry(uint64_t ticks)
{
    return store.retry_ticks && ticks >= store.retry_ticks;
}

bool iflame_store_retry(void)
{
    bool had_home = iflame_home_exists(), was_live = iflame_file_exists(&iflame_live);
    store.retry_ticks = 0;
    if (iflame_folder_is_in_reach())
        settle(iflame_thread_count() == 1);
    return had_home != iflame_home_exists() || was_live != iflame_file_exists(&iflame_live);
}

static int start_in_memory(const struct trace_header *model)
{
    uint64_t size = trace_is_child(model) ? CHILDS_FIRST_STEP : USUAL_STEP;
    iflame_spans = (struct spans){0};
    struct span *first = iflame_spans_next(size);
    if (first && iflame_check_file_size(first->end))
        first = iflame_spans_next(sizeof *model);
    if (first && iflame_check_file_size(first->end))
        return -EFBIG;
    if (!first || !(first->memory = iflame_map_zeros(iflame_span_size(first))))
        return -ENOMEM;
    iflame_spans_append(first);
    struct trace_header *header = (struct trace_header *)(void *)first->memory;
    iflame_copy(header, model, sizeof *model);
    header->used = iflame_spans.used = header->header_size = sizeof *header;
    header->file_size = first->end;
    iflame_header = header;
    return 0;
}

static int find_place(int naming_error)
{
    int error = naming_error ? naming_error : settle(true);
    if (!error || iflame_workers_join())
        return error;
    store = (struct store){.is_worker = true};
    return 0;
}

/* The report tells how many children are missing, so only the first of them warns. */
static void note_failure(const struct trace_header *own, int error)
{
    store.is_missing = trace_is_child(own);
    if (!store.is_missing || iflame_run_note_unrecorded(false))
        iflame_warn_failure("create", iflame_naming_wanted(), error,
                            store.retry_ticks
                                ? "the profile stays in memory until that is possible"
                                : "nothing is recorded. Set IFLAME_OUTPUT to a place that can be written");
}

static bool start(struct trace_header *model)
{
    int error = iflame_folder_is_in_reach() ? iflame_naming_choose() : -EACCES;
    iflame_run_join(model);
    if (!children_have_room(model, CHILDS_FIRST_STEP)) {
        iflame_run_note_unrecorded(true);
        return false;
    }
    int memory_error = start_in_memory(model);
    error = memory_error ? memory_error : find_place(error);
    if (error)
        note_failure(model, error);
    return !error || store.retry_ticks;
}

bool iflame_store_open(struct trace_header *model)
{
    store = (struct store){0};
    iflame_file_forget(&iflame_live);
    iflame_home_forget();
    iflame_workers_inherit();
    if (!start(model)) {
        if (!(model->flags & TRACE_FLAG_FORKED) && iflame_run_leave())
            iflame_run_tidy_up();
        return false;
    }
    charge(iflame_spans.last->end);
    iflame_run_tell(iflame_header);
    model->name_holder = iflame_header->name_holder;
    return true;
}

/* The process keeps its records mapped to the end, so the file gets a visible name only if that end is
 * near, and no child has inherited the mapping. */
static bool rename_live_file(void)
{
    store.is_renamed = is_beside_home() && !iflame_live_is_inherited() && iflame_live_trim() == 0 &&
                       iflame_home_take(iflame_header, &iflame_live) == 0;
    return store.is_renamed;
}

static int copy_to_home(home_writer *write, bool keeps_live_file)
{
    int error = is_beside_home() ? 0 : iflame_room_on_disk(iflame_home_disk(), iflame_spans.used, 0);
    if (!error)
        error = iflame_home_write(iflame_header, write);
    if (!error && keeps_live_file)
        iflame_header->flags |= TRACE_FLAG_COPIED;
    else if (!error && iflame_file_exists(&iflame_live))
        iflame_live_remove();
    return error;
}

/* The live file cannot be removed from here, so it is marked for the next run's sweep. */
static int copy_to_open_home(void)
{
    int error = iflame_home_overwrite(iflame_header, write_trace);
    if (!error)
        iflame_header->flags |= TRACE_FLAG_COPIED;
    return error;
}

/* A copy misses the calls that follow. An executable's runtime is the last to hear of an exit, so none can,
 * unless there is another thread. */
static bool has_made_last_call(void)
{
#ifdef IFLAME_IN_EXECUTABLE
    return iflame_header->state == TRACE_STATE_EXITED && iflame_thread_count() == 1;
#else
    return false;
#endif
}

static bool pack_to_home(void)
{
    return iflame_spans.used >= LEAST_TO_PACK && has_made_last_call() &&
           iflame_check_file_size(iflame_spans.used) == 0 &&
           iflame_room_on_disk(iflame_home_disk(), iflame_spans.used, 0) == 0 &&
           copy_to_home(write_packed_trace, false) == 0;
}

static int put_in_place(bool may_go_on)
{
    iflame_header->flags &= ~(uint32_t)TRACE_FLAG_COPIED;
    if (store.is_renamed)
        return iflame_live_trim();
    if (iflame_is_confined() && iflame_home_exists() && copy_to_open_home() == 0)
        return 0;
    if (!iflame_folder_is_in_reach())
        return -EACCES;
    if (pack_to_home() || (!may_go_on && rename_live_file()))
        return 0;
    /* If it goes on, only a process with one thread can make another live file. */
    return copy_to_home(write_trace, may_go_on && iflame_thread_count() != 1);
}

/* Whether the pointer still leads to the records. A confined process cannot tell, and has no cause to doubt.
 */
static bool has_live_file(void)
{
    if (!iflame_file_exists(&iflame_live))
        return false;
    int descriptor = iflame_file_acquire(&iflame_live);
    iflame_file_release(&iflame_live, descriptor);
    return descriptor != -ESTALE || iflame_is_confined();
}

void iflame_store_finish(bool may_go_on)
{
    store.retry_ticks = 0;
    if (!store.is_worker)
        charge(iflame_spans.used);
    iflame_run_tell(iflame_header);
    /* Under a filter that the runtime has not read, any call on a file might end the process. */
    if (store.is_worker || (iflame_file_exists(&iflame_live) && iflame_filter_is_unseen()))
        return;
    int error = put_in_place(may_go_on);
    store.is_finished |= !error;
    if (!error)
        note_recorded();
    else if (!has_live_file())
        WARN("cannot finish ", iflame_home_path(), ": ", iflame_describe_error(error),
             "; this run's profile is lost");
    if (iflame_folder_is_in_reach() && iflame_run_leave()) {
        iflame_workers_remove_if_unused();
        iflame_run_tidy_up();
    }
}

void iflame_store_resume(void)
{
    if (store.is_worker)
        return;
    iflame_run_return(iflame_header);
    charge(iflame_spans.last->end);
    iflame_header->flags &= ~(uint32_t)TRACE_FLAG_COPIED;
    if (iflame_is_confined() && iflame_home_overwrite(iflame_header, write_pointer) == 0)
        store.is_finished = false;
    else
        iflame_store_retry();
}

bool iflame_store_prepare_for_confinement(void)
{
    bool has_new_place = false;
    if (!store.is_worker && iflame_folder_is_in_reach()) {
        iflame_home_keep_open();
        iflame_file_keep_open(&iflame_live);
        has_new_place = iflame_home_exists() && iflame_workers_prepare(iflame_home_path());
    }
    iflame_confinement_expect();
    return has_new_place;
}

bool iflame_store_detach(bool copy)
{
    if (!iflame_spans.any_is_shared)
        return false;
    int descriptor = copy ? -ESTALE : iflame_file_acquire(&iflame_live);
    bool all = iflame_spans_make_private(descriptor);
    iflame_file_release(&iflame_live, descriptor);
    return all;
}
