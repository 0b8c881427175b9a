#include "runtime/code/generated.h"

#include "runtime/code/jit_files.h"
#include "runtime/code/ranges.h"
#include "runtime/support/text.h"
#include "runtime/system/clock.h"
#include "runtime/trace/records.h"

enum {
    READS_PER_SECOND = 20000, /* often enough for every sample, but not for each of its frames */
    FIRST_SEARCHES_PER_SECOND = 1000,
};

static struct ranges names;
static bool names_are_changing; /* so a child that is forked now must not trust them */
static uint32_t epoch = 1;      /* a name's `ref` is of this trace only if it has this */

static struct state {
    struct ranges unnamed; /* the addresses of samples that got no record */
    uint64_t next_read_at, next_search_at, search_interval;
    bool was_sampled, overflowed;
} state;

static void begin_change(void)
{
    names_are_changing = true;
    SIGNAL_FENCE();
}

static void end_change(void)
{
    SIGNAL_FENCE();
    names_are_changing = false;
}

static uint64_t end_of(uint64_t start, uint64_t size)
{
    return size > UINT64_MAX - start ? UINT64_MAX : start + size;
}

void iflame_generated_name(uint64_t start, uint64_t size, const char *name)
{
    begin_change();
    if (!name || !*name) {
        iflame_ranges_erase(&names, start, end_of(start, size));
    } else if (!iflame_ranges_set(&names, start, end_of(start, size), name) && !state.overflowed) {
        iflame_records_add_property(0, "jit-overflow", "");
        state.overflowed = true;
    }
    end_change();
}

/* Takes out the code that starts at an address, and returns its size and name; or else 0. */
static uint64_t take_out(uint64_t start, const char **name)
{
    static char copy[LONGEST_RANGE_NAME + 1];
    const struct named_range *range = iflame_ranges_find(&names, start, end_of(start, 1));
    *name = copy;
    if (!range)
        return 0;
    uint64_t size = range->end - start;
    iflame_copy(copy, range->name, iflame_length(range->name) + 1);
    iflame_generated_name(start, size, NULL);
    return size;
}

void iflame_generated_move(uint64_t from, uint64_t to)
{
    const char *name;
    uint64_t size = take_out(from, &name);
    iflame_generated_name(to, size, name);
}

static void name_earlier_samples(uint64_t start, uint64_t size, const char *name)
{
    if (!*name || !iflame_ranges_find(&state.unnamed, start, end_of(start, size)))
        return;
    iflame_records_add_code(0, start, size, name);
    iflame_ranges_erase(&state.unnamed, start, end_of(start, size));
}

static void load(uint64_t start, uint64_t size, const char *name)
{
    name_earlier_samples(start, size, name);
    iflame_generated_name(start, size, name);
}

static void move(uint64_t from, uint64_t to)
{
    const char *name;
    uint64_t size = take_out(from, &name);
    load(to, size, name);
}

static const struct jit_listener listener = {load, move};

/* A program whose code is in no file would otherwise pay for a search with every sample. */
static bool search_is_due(void)
{
    uint64_t second = iflame_header->ticks_per_second;
    if (iflame_ticks() < state.next_search_at)
        return false;
    if (state.search_interval < second)
        state.search_interval = state.search_interval * 2 + second / FIRST_SEARCHES_PER_SECOND;
    state.next_search_at = iflame_ticks() + state.search_interval;
    return true;
}

static struct named_range *current_name(uint64_t address)
{
    if (iflame_ticks() >= state.next_read_at) {
        iflame_jit_files_read(&listener, false);
        state.next_read_at = iflame_ticks() + iflame_header->ticks_per_second / READS_PER_SECOND;
    }
    if (!iflame_ranges_find(&names, address, address + 1) && search_is_due()) {
        iflame_jit_files_search();
        iflame_jit_files_read(&listener, false);
    }
    return iflame_ranges_find(&names, address, address + 1);
}

trace_ref iflame_generated_at(uintptr_t address)
{
    state.was_sampled = true;
    struct named_range *range = current_name(address);
    if (!range) {
        iflame_ranges_set(&state.unnamed, address, (uint64_t)address + 1, "");
        return 0;
    }
    if (range->epoch != epoch || !range->ref) {
        /* With a size, it would also name the samples of whatever unnamed code is here at another time. */
        range->ref = iflame_records_add_code(0, range->start, 0, range->name);
        range->epoch = epoch;
    }
    return range->ref;
}

static void ignore_move(uint64_t from, uint64_t to)
{
    (void)from;
    (void)to;
}

void iflame_generated_finish(void)
{
    if (!state.was_sampled)
        return;
    if (state.unnamed.root)
        iflame_jit_files_search();
    iflame_jit_files_read(&listener, true);
    if (state.overflowed && state.unnamed.root)
        iflame_jit_files_repeat(&(struct jit_listener){name_earlier_samples, ignore_move});
    iflame_jit_files_store_problems();
}

void iflame_generated_start(void)
{
#ifdef IFLAME_IN_EXECUTABLE
    iflame_jit_files_start(true);
#else
    iflame_jit_files_start(false);
#endif
}

void iflame_generated_restart(void)
{
    static const struct ranges no_names;
    static const struct state fresh;
    if (names_are_changing)
        iflame_copy(&names, &no_names, sizeof names);
    names_are_changing = false;
    iflame_copy(&state, &fresh, sizeof state);
    epoch++;
    iflame_jit_files_start(false);
}
