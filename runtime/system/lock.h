/* The process lock, and the gate that every hook tests first.
 *
 * Both live on a page that the kernel clears in a forked child. So the child's first hook finds the
 * gate shut, whichever call made the child, and no lock is held by a thread that is not there. */
#ifndef IFLAME_LOCK_H
#define IFLAME_LOCK_H

#include "runtime/system/arch.h"

#include <stddef.h>

struct fork_page {
    _Alignas(ARCH_LARGEST_PAGE) uint64_t gate; /* 0 unless this process has a trace */
    _Alignas(64) uint32_t lock;
    uint32_t pid; /* for when a seccomp filter forbids asking; 0 until it is known */
    /* For footprint.c: a child inherits neither perf's mappings nor locks on memory. */
    size_t perf_size, perf_count;
    bool unlocks_memory;
};

extern HIDDEN struct fork_page iflame_fork_page;

/* Pairs with the release in iflame_gate_stir. */
static inline uint64_t iflame_gate(void)
{
    return __atomic_load_n(&iflame_fork_page.gate, __ATOMIC_ACQUIRE);
}

static inline bool iflame_gate_is_open(void)
{
    return iflame_gate() != 0;
}

/* Opens the gate with a new value, which is news to every thread. With the lock. */
void iflame_gate_stir(void);
void iflame_gate_close(void);
void iflame_fork_page_start(void);
/* Kernels before 4.14, gVisor and emulators do not clear the page. A child must then do that itself. */
extern HIDDEN bool iflame_fork_page_is_inherited;
void iflame_fork_page_clear(void);

/* Guards the trace file, the allocator and the process's lists. Take it only with signals blocked,
 * and never hold it around a call that could run the program's code or wait for its locks. */
void iflame_lock(void);
void iflame_unlock(void);

/* The same for another lock, which starts as 0. Its owner must clear it in a forked child. */
void iflame_lock_word(uint32_t *lock);
void iflame_unlock_word(uint32_t *lock);

#endif
