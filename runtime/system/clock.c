#include "runtime/system/clock.h"

#include "runtime/support/text.h"
#include "runtime/system/kernel.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#ifdef ARCH_X86_64
#include <cpuid.h>
#endif

enum { READING_ATTEMPTS = 4 };

/* Rates are in fixed point, since floating point would raise the program's flags and set off its traps. */
enum { FRACTION_BITS = 32 };
#define ONE (UINT64_C(1) << FRACTION_BITS)

/* The kernel's own timespec, whatever libc's time_t is. */
struct kernel_time {
    long seconds, nanoseconds;
};

struct reading {
    uint64_t ticks, ns;
};

typedef int clock_function(clockid_t clock, struct kernel_time *time);

bool iflame_clock_counts_cycles;
static clock_function *vdso_clock;
static struct reading first_reading;
static volatile uint64_t ticks_per_ns = ONE, ns_per_tick = ONE;

/* The vDSO is called directly, since the program or a preloaded library may fake clock_gettime. */
static clock_function *find_vdso_clock(void)
{
    const char *image = (const char *)getauxval(AT_SYSINFO_EHDR);
    if (!image || !ARCH_HAS_FRAME_CHAIN)
        return NULL;
    const ElfW(Ehdr) *header = (const void *)image;
    const ElfW(Shdr) *sections = (const void *)(image + header->e_shoff);
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_DYNSYM)
            continue;
        const ElfW(Sym) *symbols = (const void *)(image + table->sh_offset);
        for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
            const char *name = image + sections[table->sh_link].sh_offset + symbols[i].st_name;
            if (iflame_equal(name, "__vdso_clock_gettime") || iflame_equal(name, "__kernel_clock_gettime"))
                return (clock_function *)((uintptr_t)image + table->sh_offset - table->sh_addr +
                                          symbols[i].st_value);
        }
    }
    return NULL;
}

static bool cycle_counter_is_invariant(void)
{
#if defined(ARCH_X86_64)
    enum { POWER_MANAGEMENT_LEAF = 7, INVARIANT_BIT = 1 << 8 };
    unsigned a, b, c, d;
    int access = PR_TSC_ENABLE;
    SYSCALL(prctl, PR_GET_TSC, &access);
    return access == PR_TSC_ENABLE && __get_cpuid(0x80000000U + POWER_MANAGEMENT_LEAF, &a, &b, &c, &d) &&
           (d & INVARIANT_BIT);
#elif defined(ARCH_AARCH64)
    return true;
#else
    return false;
#endif
}

uint64_t iflame_clock_ns(clockid_t clock)
{
    struct kernel_time time = {0, 0};
    if (!vdso_clock || vdso_clock(clock, &time))
        SYSCALL(clock_gettime, clock, &time);
    return (uint64_t)time.seconds * NS_PER_SECOND + (uint64_t)time.nanoseconds;
}

/* Reads both clocks at one instant. The tightest of several tries is free of interrupts. */
static struct reading read_both(void)
{
    struct reading best = {0, 0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < READING_ATTEMPTS; i++) {
        uint64_t before = iflame_ticks();
        uint64_t ns = iflame_clock_ns(CLOCK_MONOTONIC);
        uint64_t width = iflame_ticks() - before;
        if (width < tightest) {
            tightest = width;
            best = (struct reading){before + width / 2, ns};
        }
    }
    return best;
}

void iflame_clock_read_both(uint64_t *ticks, uint64_t *ns)
{
    struct reading now = read_both();
    *ticks = now.ticks;
    *ns = now.ns;
}

void iflame_clock_start(bool allow_cycle_counter)
{
    vdso_clock = find_vdso_clock();
    iflame_clock_counts_cycles = allow_cycle_counter && cycle_counter_is_invariant();
    first_reading = read_both();
}

static uint64_t ratio(uint64_t dividend, uint64_t divisor)
{
    for (; dividend >= ONE; dividend /= 2)
        divisor /= 2;
    return divisor ? dividend * ONE / divisor : ONE;
}

static uint64_t scale(uint64_t amount, uint64_t rate)
{
    return amount / ONE * rate + amount % ONE * (rate / ONE) + amount % ONE * (rate % ONE) / ONE;
}

uint64_t iflame_ticks_per_second(void)
{
    if (!iflame_clock_counts_cycles)
        return NS_PER_SECOND;
    struct reading now = read_both();
    if (now.ns <= first_reading.ns || now.ticks <= first_reading.ticks)
        return NS_PER_SECOND;
    ticks_per_ns = ratio(now.ticks - first_reading.ticks, now.ns - first_reading.ns);
    ns_per_tick = ratio(now.ns - first_reading.ns, now.ticks - first_reading.ticks);
    return iflame_ticks_of(NS_PER_SECOND);
}

uint64_t iflame_ticks_of(uint64_t ns)
{
    return scale(ns, ticks_per_ns);
}

uint64_t iflame_ns_of(uint64_t ticks)
{
    return scale(ticks, ns_per_tick);
}

/* How the kernel names a thread's clocks. */
enum thread_clock { BOTH_BY_TICKS, USER_BY_TICKS, BY_SCHEDULER };
enum { ID_SHIFT = 3, PER_THREAD = 4 };

static uint64_t read_cpu_clock(clockid_t clock)
{
    struct kernel_time time = {0, 0};
    SYSCALL(clock_gettime, clock, &time);
    return (uint64_t)time.seconds * NS_PER_SECOND + (uint64_t)time.nanoseconds;
}

static clockid_t thread_clock(uint32_t tid, enum thread_clock kind)
{
    return (clockid_t)(~tid << ID_SHIFT | PER_THREAD | kind);
}

uint64_t iflame_cpu_ns(uint32_t tid)
{
    return read_cpu_clock(tid ? thread_clock(tid, BY_SCHEDULER) : CLOCK_THREAD_CPUTIME_ID);
}

uint64_t iflame_process_cpu_ns(void)
{
    return read_cpu_clock(CLOCK_PROCESS_CPUTIME_ID);
}

/* A tick between the two readings passes for one in the kernel, until the next call. */
struct ticked_time iflame_ticked_time(void)
{
    uint64_t user_ns = read_cpu_clock(thread_clock(0, USER_BY_TICKS));
    return (struct ticked_time){user_ns, read_cpu_clock(thread_clock(0, BOTH_BY_TICKS)) - user_ns};
}
