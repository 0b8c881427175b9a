/* Reads memory that may not be there, by asking the kernel about each page first.
 *
 * An answer is trusted for one walk only, since fiber stacks and libraries come and go. What a true chain
 * refers to cannot go away meanwhile. A fault is still possible if a false pointer passes the walk's checks
 * and another thread unmaps its page in the microseconds between the question and the read. */
#ifndef IFLAME_PROBE_H
#define IFLAME_PROBE_H

#include "runtime/system/arch.h"

#include <stddef.h>

enum { PROBE_PAGE = 4096, PROBE_SLOTS = 64 };

struct probe {
    uintptr_t page_ends[PROBE_SLOTS]; /* the last byte of pages that were found readable */
};

/* Memory of any type and alignment. */
typedef uint32_t __attribute__((may_alias, aligned(1))) any_uint32;
typedef uint64_t __attribute__((may_alias, aligned(1))) any_uint64;

void iflame_probe_forget(struct probe *probe);
bool iflame_probe_new_page(struct probe *probe, uintptr_t address);

static inline uintptr_t *probe_slot(struct probe *probe, uintptr_t address)
{
    return &probe->page_ends[address / PROBE_PAGE % PROBE_SLOTS];
}

static inline bool probe_byte(struct probe *probe, uintptr_t address)
{
    return LIKELY(*probe_slot(probe, address) == (address | (PROBE_PAGE - 1))) ||
           iflame_probe_new_page(probe, address);
}

/* `size` is from 1 up to a page. */
static inline bool probe_range(struct probe *probe, uintptr_t address, size_t size)
{
    return probe_byte(probe, address) && probe_byte(probe, address + size - 1);
}

static inline bool probe_word(struct probe *probe, uintptr_t address, uintptr_t *word)
{
    if (address % sizeof *word || !probe_byte(probe, address))
        return false;
    *word = *(const any_uint64 *)address; /* NOLINT(clang-analyzer-core.NullDereference): probed */
    return true;
}

#endif
