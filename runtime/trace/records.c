#include "runtime/trace/records.h"

#include "runtime/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/kernel.h"
#include "runtime/system/memory.h"
#include "runtime/system/text.h"
#include "runtime/system/warn.h"
#include "runtime/trace/file.h"
#include "runtime/trace/naming.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum {
    SMALLEST_GROWTH = 64 << 10,
    GROWTH_DIVISOR = 32,
    /* Paths leave this much of the file free, for the functions first called after it stops growing. */
    FILE_RESERVE = 32 << 10,
    /* And they leave an eighth of the budget, or at least this, for functions and their names. */
    BUDGET_RESERVE = 256 << 10,
    /* Timelines of the usual size take at most half of that eighth. */
    TIMELINE_DIVISOR = 16,
};

/* With the largest budget, this stays within the reach of a trace_ref. */
#define LARGEST_TIMELINES (UINT64_C(12) << 30)

/* The memory for the records from `first` up to the next window's. Each window starts on the page
 * where the previous one's records end, so the file has no gaps. */
struct window {
    struct window *previous;
    char *memory;
    uint64_t start, first, end;
};

struct trace_header *iflame_header;

static struct records {
    struct window *window;
    uint64_t used, reserved, private_size;
    uint64_t timeline_size, timeline_share;
    bool are_inherited;
} records;

static int add_window(uint64_t end)
{
    uint64_t page = getauxval(AT_PAGESZ);
    struct window window = {records.window, NULL, records.used / page * page, records.used,
                            (end + page - 1) / page * page};
    static struct window *spare;
    if (!spare && !(spare = iflame_allocate(sizeof window)))
        return -ENOMEM;
    int error = iflame_file_extend(window.start, window.end, &window.memory);
    if (error)
        return error;
    *spare = window;
    /* A fork by another thread may copy the list at any moment. */
    __atomic_store_n(&records.window, spare, __ATOMIC_RELEASE);
    spare = NULL;
    return 0;
}

static uint64_t whole_pages_within(uint64_t size)
{
    uint64_t page = getauxval(AT_PAGESZ);
    return size / page * page;
}

/* Grows by a share of the size, so that it is rare, and by as little as will do if that fails. */
static int grow(uint64_t needed_end, uint64_t budget)
{
    uint64_t size = records.window ? records.window->end : 0;
    uint64_t step = size / GROWTH_DIVISOR < SMALLEST_GROWTH ? SMALLEST_GROWTH : size / GROWTH_DIVISOR;
    uint64_t ample_end = iflame_smaller(size + step, whole_pages_within(budget));
    return ample_end > needed_end && !add_window(ample_end) ? 0 : add_window(needed_end);
}

static uint64_t largest_size(void)
{
    return iflame_header->budget + (iflame_settings.timeline_beyond_budget ? records.timeline_share : 0);
}

/* Where the file has to end for a record and FILE_RESERVE, which does not take it past the budget. */
static uint64_t end_with_reserve(size_t size)
{
    uint64_t end = records.used + size;
    uint64_t limit = whole_pages_within(largest_size());
    return end < limit ? iflame_smaller(end + FILE_RESERVE, limit) : end;
}

static bool make_room(uint64_t end)
{
    if (end <= records.window->end)
        return true;
    int error = grow(end, largest_size());
    if (error) {
        iflame_header->grow_errno = (uint32_t)-error;
        iflame_header->flags |= error == -ENOMEM ? TRACE_FLAG_OUT_OF_MEMORY : TRACE_FLAG_CANNOT_GROW;
        iflame_warn_failure("extend", iflame_naming_path(), error, "the profile will be incomplete");
        return false;
    }
    iflame_header->file_size = records.window->end;
    iflame_header->ticks_per_second = iflame_ticks_per_second();
    return true;
}

/* A larger share leaves enough of the disk for the whole budget. */
static uint64_t timeline_share(uint64_t budget)
{
    uint64_t room = iflame_file_room();
    if (!iflame_settings.timeline_beyond_budget)
        return iflame_smaller(budget, room) / TIMELINE_DIVISOR;
    uint64_t spare = room - iflame_smaller(room, budget);
    return iflame_smaller(spare > room / TIMELINE_DIVISOR ? spare : room / TIMELINE_DIVISOR,
                          LARGEST_TIMELINES);
}

uint64_t iflame_records_timeline_room(void)
{
    return records.timeline_share - records.timeline_size;
}

static bool make_room_for_timeline(size_t size)
{
    uint64_t end = end_with_reserve(size);
    if (size > iflame_records_timeline_room())
        return false;
    if (end > records.window->end && grow(end, largest_size())) {
        records.timeline_share = records.timeline_size;
        return false;
    }
    iflame_header->file_size = records.window->end;
    records.timeline_size += size;
    return true;
}

uint64_t iflame_records_budget_used(void)
{
    return records.used - records.timeline_size;
}

static bool budget_allows_paths(size_t size)
{
    uint64_t budget = iflame_header->budget;
    uint64_t reserve = budget / 8 < BUDGET_RESERVE ? iflame_smaller(BUDGET_RESERVE, budget / 2) : budget / 8;
    if (iflame_records_budget_used() + records.private_size + size <= budget - reserve)
        return true;
    iflame_header->flags |= TRACE_FLAG_BUDGET_REACHED;
    return false;
}

bool iflame_records_open(const struct trace_header *model)
{
    records = (struct records){0};
    int error = iflame_file_create();
    if (!error && (error = grow(sizeof *model, model->budget)))
        iflame_file_discard();
    if (error) {
        iflame_warn_failure("create", iflame_naming_path(), error,
                            "nothing is recorded. Set IFLAME_OUTPUT to a place that can be written");
        return false;
    }
    struct trace_header *header = (struct trace_header *)records.window->memory;
    iflame_copy(header, model, sizeof *model);
    header->used = records.used = header->header_size = sizeof *header;
    header->file_size = records.window->end;
    if (!iflame_file_is_live()) {
        header->flags |= TRACE_FLAG_NOT_LIVE;
        iflame_file_write(header, sizeof *header, 0);
    }
    records.timeline_share = timeline_share(model->budget);
    iflame_header = header;
    iflame_naming_claim(header);
    return true;
}

void *iflame_records_reserve(enum trace_record_type type, size_t size, enum record_need need, trace_ref *ref)
{
    size = iflame_round_up(size, TRACE_ALIGNMENT);
    if (records.are_inherited || (need == NEEDED_FOR_PATHS && !budget_allows_paths(size)))
        return NULL;
    if (need == WANTED_FOR_TIMELINE
            ? !make_room_for_timeline(size)
            : !make_room(need == NEEDED_FOR_PATHS ? end_with_reserve(size) : records.used + size))
        return NULL;
    struct trace_record *record = (void *)(records.window->memory + (records.used - records.window->start));
    *record = (struct trace_record){type, (uint32_t)size};
    records.reserved = size;
    if (ref)
        *ref = (trace_ref)(records.used / TRACE_ALIGNMENT);
    return record;
}

void iflame_records_publish(void)
{
    records.used += records.reserved;
    records.reserved = 0;
    /* Pairs with a reader of the live file, which reads `used` before the records. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
    iflame_header->used = records.used;
}

void *iflame_records_allocate_for_paths(size_t size)
{
    if (!budget_allows_paths(size))
        return NULL;
    void *memory = iflame_allocate(size);
    if (memory)
        records.private_size += size;
    else
        iflame_records_note_out_of_memory();
    return memory;
}

void iflame_records_note_out_of_memory(void)
{
    iflame_header->flags |= TRACE_FLAG_OUT_OF_MEMORY;
    iflame_warn_failure("extend", iflame_naming_path(), -ENOMEM, "the profile will be incomplete");
}

void iflame_records_add_property(trace_ref module, const char *key, const char *value)
{
    size_t key_size = iflame_length(key) + 1;
    size_t value_size = iflame_length(value) + 1;
    struct trace_property *property = iflame_records_reserve(
        TRACE_RECORD_PROPERTY, sizeof *property + key_size + value_size, NEEDED_FOR_COUNTS, NULL);
    if (!property)
        return;
    property->module = module;
    property->text_at = sizeof *property;
    iflame_copy(property + 1, key, key_size);
    iflame_copy((char *)(property + 1) + key_size, value, value_size);
    iflame_records_publish();
}

trace_ref iflame_records_add_code(trace_ref module, uint64_t address, uint64_t size, const char *name)
{
    size_t name_size = iflame_length(name) + 1;
    trace_ref ref = 0;
    struct trace_code *code =
        iflame_records_reserve(TRACE_RECORD_CODE, sizeof *code + name_size, NEEDED_FOR_PATHS, &ref);
    if (!code)
        return 0;
    code->module = module;
    code->text_at = sizeof *code;
    code->address = address;
    code->size = size;
    iflame_copy(code + 1, name, name_size);
    iflame_records_publish();
    return ref;
}

/* Last window first, so that the header never promises records that are not there yet.
 * Without a descriptor they go to the trace's own file. */
static int write_windows(int descriptor)
{
    int error = 0;
    uint64_t end = records.used;
    for (const struct window *window = records.window; window && !error; window = window->previous) {
        const char *bytes = window->memory + (window->first - window->start);
        size_t size = (size_t)(end - window->first);
        error = descriptor < 0 ? iflame_file_write(bytes, size, window->first)
                               : iflame_write_at(descriptor, bytes, size, window->first);
        end = window->first;
    }
    return error;
}

int iflame_records_copy(int descriptor)
{
    return write_windows(descriptor);
}

static bool replace_with_copy(const struct window *window)
{
    size_t size = (size_t)(window->end - window->start);
    void *copy = iflame_map_zeros(size);
    if (!copy)
        return false;
    iflame_copy(copy, window->memory, size);
    if (SYSCALL(mremap, copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, window->memory) ==
        (long)window->memory)
        return true;
    SYSCALL(munmap, copy, size);
    return false;
}

static bool map_privately(const struct window *window, int descriptor)
{
    size_t size = (size_t)(window->end - window->start);
    int protection = PROT_READ | PROT_WRITE;
    if (iflame_map_at(window->memory, size, protection, MAP_PRIVATE | MAP_FIXED, descriptor, window->start))
        return true;
    /* A failure may have left nothing there. */
    iflame_map_at(window->memory, size, protection, MAP_SHARED | MAP_FIXED, descriptor, window->start);
    return false;
}

bool iflame_records_make_private(bool copy)
{
    bool is_shared = !records.are_inherited && iflame_file_is_live();
    records.are_inherited = true;
    if (!is_shared)
        return false;
    int descriptor = copy ? -1 : iflame_file_acquire();
    bool all = true;
    for (const struct window *window = records.window; window; window = window->previous)
        all &= descriptor < 0 ? replace_with_copy(window) : map_privately(window, descriptor);
    iflame_file_release(descriptor);
    return all;
}

void iflame_records_flush(void)
{
    int error = iflame_file_is_live() ? iflame_file_check() : write_windows(-1);
    /* A live trace is complete even if it can no longer be opened from here. */
    bool lost = iflame_file_is_live() ? error == -ESTALE : error != 0;
    if (lost)
        iflame_warn_failure("finish", iflame_naming_path(), error, "this run's profile is lost");
}
