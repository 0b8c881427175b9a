#include "runtime/trace/records.h"

#include "runtime/settings/settings.h"
#include "runtime/store/heading.h"
#include "runtime/store/home.h"
#include "runtime/store/run.h"
#include "runtime/store/store.h"
#include "runtime/support/text.h"
#include "runtime/system/clock.h"
#include "runtime/system/memory.h"
#include "runtime/system/warn.h"

#include <errno.h>
#include <sys/auxv.h>

enum {
    GROWTH_DIVISOR = 32,
    /* Paths leave an eighth of the budget, or at least this, for functions and their names. */
    BUDGET_RESERVE = 256 << 10,
    /* Timelines of the usual size take at most half of that eighth. */
    TIMELINE_DIVISOR = 16,
    RING_DIVISOR = 64,
    /* Only the rings and the history grow with the length of a run. Together they stay below 8 MB, however
     * many threads there are. */
    ALL_USUAL_RINGS = 4 << 20,
    USUAL_RING_DIVISOR = 12,
    LARGEST_HISTORY = 3 << 20,
    HISTORY_DIVISOR = 64,
    /* The children of a run share a budget. Once they have used this share of it, which is long before their
     * paths give way, each history stays small. */
    CHILDREN_HISTORY_DIVISOR = 8,
    SMALL_HISTORY = 16 << 10,
    STEP_DIVISOR = 256,
    SMALLEST_STEP = 2 << 10,
};

/* With the largest budget, this stays within the reach of a trace_ref. */
#define LARGEST_TIMELINES (UINT64_C(12) << 30)

bool iflame_records_met_shortage;
uint32_t iflame_records_fullness;

static struct records {
    uint64_t reserved, private_size;
    uint64_t fixed_size;   /* the part of private_size that is fixed shares */
    uint64_t reserve_size; /* of the records that counts have needed since room became short */
    uint64_t timeline_size, timeline_share;
    uint64_t history_size; /* a part of timeline_size */
    bool are_inherited, are_children_fuller;
} records;

static uint64_t whole_pages_within(uint64_t size)
{
    uint64_t page = getauxval(AT_PAGESZ);
    return size / page * page;
}

static uint64_t largest_size(void)
{
    return iflame_header->budget + (iflame_settings.timeline_beyond_budget ? records.timeline_share : 0);
}

/* Grows by a share of the size, so that it is rare, and by as little as will do if that fails. */
static int grow(uint64_t needed_end, bool is_vital)
{
    uint64_t size = iflame_spans.last->end;
    if (needed_end <= size)
        return 0;
    uint64_t step = iflame_store_least_step();
    step = size / GROWTH_DIVISOR < step ? step : size / GROWTH_DIVISOR;
    uint64_t ample_end = iflame_smaller(size + step, whole_pages_within(largest_size()));
    int error = ample_end > needed_end && !iflame_store_extend(ample_end, false)
                    ? 0
                    : iflame_store_extend(needed_end, is_vital);
    iflame_records_met_shortage |= error != 0;
    iflame_header->ticks_per_second = iflame_ticks_per_second();
    return error;
}

/* Where the file has to end for a record and some spare room, which does not take it past the budget. That
 * room is for the functions that are first called after the file has stopped growing. */
static uint64_t end_with_spare_room(size_t size)
{
    uint64_t end = iflame_spans.used + size;
    uint64_t limit = whole_pages_within(largest_size());
    return end < limit ? iflame_smaller(end + iflame_store_least_step() / 2, limit) : end;
}

static bool make_room(size_t size, bool is_vital)
{
    int error = grow(is_vital ? iflame_spans.used + size : end_with_spare_room(size), is_vital);
    if (error == STORE_CHILDREN_FULL) {
        iflame_header->flags |= TRACE_FLAG_CHILDREN_FULL;
    } else if (error) {
        iflame_header->grow_errno = (uint32_t)-error;
        iflame_header->flags |= error == -ENOMEM ? TRACE_FLAG_OUT_OF_MEMORY : TRACE_FLAG_CANNOT_GROW;
        iflame_warn_failure("extend", iflame_home_path(), error, "the profile will be incomplete");
    }
    return !error;
}

/* A larger share leaves enough of the disk for the whole budget. */
static uint64_t timeline_share(uint64_t budget)
{
    uint64_t room = iflame_store_room();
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

uint64_t iflame_records_largest_ring(void)
{
    if (iflame_settings.timeline_beyond_budget)
        return iflame_records_timeline_room();
    uint64_t rings = iflame_smaller(records.timeline_size - records.history_size, ALL_USUAL_RINGS);
    return iflame_smaller((iflame_records_timeline_room() + records.history_size) / RING_DIVISOR,
                          (ALL_USUAL_RINGS - rings) / USUAL_RING_DIVISOR);
}

static bool make_room_for_timeline(size_t size)
{
    if (size > iflame_records_timeline_room())
        return false;
    if (grow(end_with_spare_room(size), false)) {
        records.timeline_share = records.timeline_size;
        return false;
    }
    records.timeline_size += size;
    return true;
}

static bool make_room_for_history(size_t size)
{
    uint64_t budget = iflame_header->budget;
    uint64_t largest = iflame_smaller(budget / HISTORY_DIVISOR, LARGEST_HISTORY);
    if (trace_is_child(iflame_header) && iflame_run_children_bytes() > budget / CHILDREN_HISTORY_DIVISOR)
        largest = iflame_smaller(largest, SMALL_HISTORY);
    if (records.history_size + size > largest || !make_room_for_timeline(size))
        return false;
    records.history_size += size;
    return true;
}

static void share_out_timelines(void)
{
    uint64_t share = timeline_share(iflame_header->budget);
    records.timeline_share = share > records.timeline_size ? share : records.timeline_size;
    iflame_store_allow_children(largest_size() - iflame_header->budget);
}

uint64_t iflame_records_budget_used(void)
{
    return iflame_spans.used - records.timeline_size;
}

static uint64_t budget_reserve(void)
{
    uint64_t budget = iflame_header->budget;
    return budget / 8 < BUDGET_RESERVE ? iflame_smaller(BUDGET_RESERVE, budget / 2) : budget / 8;
}

static uint64_t size_of_paths(void)
{
    return iflame_records_budget_used() + records.private_size - records.reserve_size;
}

static bool file_has_room(size_t size, unsigned quarters_of_reserve)
{
    return iflame_records_budget_used() + size <=
           iflame_header->budget - budget_reserve() / 4 * (4 - quarters_of_reserve);
}

static bool budget_allows_paths(size_t size)
{
    if (size_of_paths() + size <= iflame_header->budget - budget_reserve() && file_has_room(size, 2))
        return true;
    iflame_header->flags |= TRACE_FLAG_BUDGET_REACHED;
    return false;
}

bool iflame_records_can_spare(size_t size)
{
    return !iflame_records_met_shortage && file_has_room(size, 0);
}

enum record_need iflame_records_need_for_time(size_t size)
{
    bool uses_reserve = iflame_records_fullness >= FULLNESS_NEW_FUNCTIONS_ONLY &&
                        !iflame_records_met_shortage && file_has_room(size, 1);
    return uses_reserve ? NEEDED_FOR_COUNTS : NEEDED_FOR_PATHS;
}

uint64_t iflame_records_step(void)
{
    uint64_t step = iflame_header->budget / STEP_DIVISOR;
    return step < SMALLEST_STEP ? SMALLEST_STEP : step;
}

/* The children of a run share a budget, so each of them also gives way as they fill it together. */
static void note_fullness(void)
{
    uint64_t room = iflame_header->budget - budget_reserve() - records.fixed_size;
    uint64_t used = size_of_paths() - records.fixed_size;
    uint64_t own = iflame_smaller(used * FULLNESS_FULL / (room + 1), FULLNESS_FULL);
    uint64_t shared = trace_is_child(iflame_header) ? iflame_run_children_bytes() : 0;
    shared = iflame_smaller(shared * FULLNESS_FULL / largest_size(), FULLNESS_FIRST_PATHS_ONLY);
    uint32_t fullness = (uint32_t)(own > shared ? own : shared);
    if (fullness > iflame_records_fullness)
        iflame_records_fullness = fullness;
    records.are_children_fuller = shared > own;
}

enum trace_flag iflame_records_cause_of_fullness(void)
{
    return records.are_children_fuller ? TRACE_FLAG_CHILDREN_FULL : TRACE_FLAG_BUDGET_REACHED;
}

bool iflame_records_open(struct trace_header *model)
{
    records = (struct records){.are_inherited = true};
    iflame_records_met_shortage = false;
    iflame_records_fullness = 0;
    if (!iflame_store_open(model))
        return false;
    records.are_inherited = false;
    share_out_timelines();
    iflame_records_add_places();
    return true;
}

bool iflame_records_recover(void)
{
    if (grow(end_with_spare_room((size_t)iflame_store_least_step() / 2), false))
        return false;
    iflame_records_met_shortage = false;
    share_out_timelines();
    return true;
}

void *iflame_records_reserve(enum trace_record_type type, size_t size, enum record_need need, trace_ref *ref)
{
    size = iflame_round_up(size, TRACE_ALIGNMENT);
    if (records.are_inherited || (need == NEEDED_FOR_PATHS && !budget_allows_paths(size)))
        return NULL;
    if (need == WANTED_FOR_TIMELINE  ? !make_room_for_timeline(size)
        : need == WANTED_FOR_HISTORY ? !make_room_for_history(size)
                                     : !make_room(size, need == NEEDED_FOR_COUNTS))
        return NULL;
    const struct span *span = iflame_spans.last;
    struct trace_record *record = (void *)(span->memory + (iflame_spans.used - span->start));
    *record = (struct trace_record){type, (uint32_t)size};
    records.reserved = size;
    if (need == NEEDED_FOR_COUNTS && iflame_records_fullness >= FULLNESS_FIRST_PATHS_ONLY)
        records.reserve_size += size;
    if (ref)
        *ref = (trace_ref)(iflame_spans.used / TRACE_ALIGNMENT);
    return record;
}

bool iflame_records_pad(size_t offset, size_t size)
{
    size_t padding = -(iflame_spans.used + offset) % CACHE_LINE;
    if (!budget_allows_paths(padding + size))
        return false;
    if (padding && iflame_records_reserve(TRACE_RECORD_PADDING, padding, NEEDED_FOR_PATHS, NULL))
        iflame_records_publish();
    return true;
}

void iflame_records_publish(void)
{
    iflame_spans.used += records.reserved;
    records.reserved = 0;
    /* Pairs with a reader of the live file, which reads `used` before the records. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
    iflame_header->used = iflame_spans.used;
    note_fullness();
}

static void *allocate_within_budget(size_t size)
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

void *iflame_records_allocate_for_paths(size_t size)
{
    /* A table that doubles must not take the room of new functions all at once. */
    uint64_t kept = (iflame_header->budget - budget_reserve()) / FULLNESS_FULL *
                    (FULLNESS_FULL - FULLNESS_NEW_FUNCTIONS_ONLY);
    if (size > iflame_records_step() && !budget_allows_paths(size + (size_t)kept))
        return NULL;
    void *memory = allocate_within_budget(size);
    note_fullness();
    return memory;
}

void *iflame_records_allocate_share(size_t size)
{
    void *memory = allocate_within_budget(size);
    records.fixed_size += memory ? size : 0;
    return memory;
}

void iflame_records_note_out_of_memory(void)
{
    iflame_records_met_shortage = true;
    iflame_header->flags |= TRACE_FLAG_OUT_OF_MEMORY;
    iflame_warn_failure("extend", iflame_home_path(), -ENOMEM, "the profile will be incomplete");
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

void iflame_records_add_places(void)
{
    const char *places[TRACE_PLACE_COUNT];
    if (!iflame_store_places(places))
        return;
    trace_ref ref;
    struct trace_places *record =
        iflame_records_reserve(TRACE_RECORD_PLACES, iflame_places_size(places), NEEDED_FOR_COUNTS, &ref);
    if (!record)
        return;
    iflame_places_fill(record, places);
    iflame_records_publish();
    iflame_header->places = ref;
}

bool iflame_records_make_private(bool copy)
{
    bool were_inherited = records.are_inherited;
    records.are_inherited = true;
    return !were_inherited && iflame_store_detach(copy);
}
