#include "runtime/system/footprint.h"

#include "runtime/system/kernel.h"
#include "runtime/system/lock.h"
#include "runtime/system/proc.h"

#include <sys/auxv.h>
#include <sys/resource.h>

enum {
    /* The runtime may always take this much, which serves a small program in full. */
    LEAST_SHARE = 512 << 10,
    /* However full the process is, this part of its limit counts as free. */
    LEAST_FREE_DIVISOR = 4,
    /* Perf's pages count against the same limit as those of io_uring and RDMA. */
    LOCKED_DIVISOR = 4,
    /* The trace, which can grow without end, gets this part of the share for paths. */
    TRACE_DIVISOR = 3,
    MAPPINGS_DIVISOR = 32,
    FEW_MAPPINGS = 64,
    /* Any further ones are locked with the program's memory. */
    MOST_RANGES = 256,
};

/* For each use, the part of the process's free memory that the whole runtime may reach. */
static const uint8_t divisors[] = {
    [MEMORY_FOR_COUNTS] = 8, [MEMORY_FOR_PATHS] = 10, [MEMORY_FOR_SIGNALS] = 64, [MEMORY_FOR_PERF] = 128};

static struct memory_range ranges[MOST_RANGES];
static size_t mapping_count, mapped_size, trace_size;

/* The runtime's part of an executable; see link/runtime.ld. */
#ifdef IFLAME_IN_EXECUTABLE
extern HIDDEN const char iflame_text_start[], iflame_text_end[], iflame_bss_start[], iflame_bss_end[];
#define PAGES_OF(section) pages_between(iflame_##section##_start, iflame_##section##_end)
#else
#define PAGES_OF(section) pages_between(NULL, NULL)
#endif

static uint64_t taken(void)
{
    return mapped_size + iflame_fork_page.perf_size;
}

static uint64_t free_under(uint64_t limit, uint64_t used)
{
    return limit - iflame_smaller(used, limit - limit / LEAST_FREE_DIVISOR);
}

static bool memory_allows(enum memory_use use, size_t size)
{
    uint64_t wanted = taken() + size;
    if (use != MEMORY_FOR_COMFORT && wanted <= LEAST_SHARE)
        return true;
    uint64_t space = iflame_limit(RLIMIT_AS), data = iflame_limit(RLIMIT_DATA);
    if (space == UINT64_MAX && data == UINT64_MAX)
        return true;
    if (use == MEMORY_FOR_COMFORT || wanted > iflame_smaller(space, data) / divisors[use])
        return false;
    struct process_size used = iflame_process_size();
    uint64_t share = iflame_smaller(free_under(space, used.all), free_under(data, used.data)) / divisors[use];
    return wanted <= share && (use != MEMORY_FOR_PATHS || trace_size + size <= share / TRACE_DIVISOR);
}

static bool may_add_mapping(void)
{
    size_t count = mapping_count + iflame_fork_page.perf_count;
    return count < FEW_MAPPINGS || count < iflame_most_mappings() / MAPPINGS_DIVISOR;
}

static bool may_pin(size_t size)
{
    uint64_t pinned = iflame_fork_page.perf_size + size;
    return pinned <= LEAST_SHARE || getauxval(AT_EUID) == 0 ||
           pinned <= iflame_limit(RLIMIT_MEMLOCK) / LOCKED_DIVISOR;
}

/* The other uses map ever larger pieces. */
bool iflame_footprint_allows(enum memory_use use, size_t size)
{
    return (use < MEMORY_FOR_PERF || may_add_mapping()) && (use != MEMORY_FOR_PERF || may_pin(size)) &&
           memory_allows(use, size);
}

static void unlock(struct memory_range range)
{
    if (iflame_fork_page.unlocks_memory)
        SYSCALL(munlock, range.start, range.end - range.start);
}

void iflame_footprint_add(enum memory_use use, const void *memory, size_t size)
{
    size += -size % getauxval(AT_PAGESZ);
    struct memory_range range = {(uintptr_t)memory, (uintptr_t)memory + size};
    size_t index = SHARED_ADD(&mapping_count, 1);
    SHARED_ADD(&mapped_size, size);
    SHARED_ADD(&trace_size, use == MEMORY_FOR_PATHS ? size : 0);
    if (index < MOST_RANGES)
        ranges[index] = range;
    unlock(range);
}

void *iflame_footprint_map(enum memory_use use, size_t size)
{
    void *memory = iflame_footprint_allows(use, size) ? iflame_map_zeros(size) : NULL;
    if (memory)
        iflame_footprint_add(use, memory, size);
    return memory;
}

void iflame_footprint_add_perf(long size)
{
    SHARED_ADD(&iflame_fork_page.perf_size, (size_t)size);
    SHARED_ADD(&iflame_fork_page.perf_count, size < 0 ? SIZE_MAX : 1);
}

static struct memory_range pages_between(const char *start, const char *end)
{
    size_t page = getauxval(AT_PAGESZ);
    return (struct memory_range){((uintptr_t)start + page - 1) / page * page, (uintptr_t)end / page * page};
}

uint64_t iflame_footprint_size(void)
{
    struct memory_range text = PAGES_OF(text), bss = PAGES_OF(bss);
    return taken() + (text.end - text.start) + (bss.end - bss.start);
}

struct memory_range iflame_footprint_after(uintptr_t address)
{
    struct memory_range lowest = PAGES_OF(text);
    if (lowest.end <= address)
        lowest = PAGES_OF(bss);
    if (lowest.end <= address)
        lowest = (struct memory_range){UINTPTR_MAX, UINTPTR_MAX};
    for (size_t i = 0; i < MOST_RANGES; i++)
        if (ranges[i].end > address && ranges[i].start < lowest.start)
            lowest = ranges[i];
    return lowest;
}

void iflame_footprint_stay_unlocked(void)
{
    iflame_fork_page.unlocks_memory = true;
    for (struct memory_range range = {0}; (range = iflame_footprint_after(range.end)).end != UINTPTR_MAX;)
        unlock(range);
}
