/* The kernel keeps CLOCK_MONOTONIC_COARSE in the pages below the vDSO, at a place that changes between
 * releases. So it is looked for by its value: the seconds, and then the nanoseconds. */
#include "runtime/system/tick.h"

#include "runtime/system/clock.h"
#include "runtime/system/kernel.h"

#include <sys/auxv.h>

enum { PAGES_BELOW_VDSO = 6, ATTEMPTS = 3 };

static const volatile uint64_t *tick_word;
static uint32_t tick_ns;

static const volatile uint64_t *search_page(const volatile uint64_t *words, size_t count)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint64_t now = iflame_clock_ns(CLOCK_MONOTONIC_COARSE);
        for (size_t i = 1; i < count; i++)
            if (words[i] == now % NS_PER_SECOND && words[i - 1] == now / NS_PER_SECOND)
                return &words[i];
        if (now == iflame_clock_ns(CLOCK_MONOTONIC_COARSE))
            break;
    }
    return NULL;
}

uint32_t iflame_tick_start(void)
{
    uintptr_t vdso = ARCH_HAS_FRAME_CHAIN && iflame_can_tell_readable() ? getauxval(AT_SYSINFO_EHDR) : 0;
    size_t page = getauxval(AT_PAGESZ);
    for (size_t below = 1; vdso && !tick_word && below <= PAGES_BELOW_VDSO; below++) {
        const uint64_t *words = (const uint64_t *)(vdso - below * page);
        if (iflame_word_is_readable(words))
            tick_word = search_page(words, page / sizeof *words);
    }
    long resolution[2] = {0, 0};
    SYSCALL(clock_getres, CLOCK_MONOTONIC_COARSE, resolution);
    tick_ns = (uint32_t)resolution[1];
    return tick_word ? tick_ns : 0;
}

uint32_t iflame_tick_ns(void)
{
    return tick_ns;
}

const volatile uint64_t *iflame_tick_word(void)
{
    return tick_word;
}
