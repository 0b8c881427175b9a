#include "runtime/system/lock.h"

#include "runtime/system/kernel.h"

#include <linux/futex.h>
#include <sys/mman.h>

enum { UNLOCKED, LOCKED, CONTENDED };

struct fork_page iflame_fork_page;
bool iflame_fork_page_is_inherited;

void iflame_gate_stir(void)
{
    static uint64_t stirs;
    __atomic_store_n(&iflame_fork_page.gate, ++stirs, __ATOMIC_RELEASE);
}

void iflame_gate_close(void)
{
    iflame_fork_page.gate = 0;
}

/* An emulator may accept any advice, and follow none. */
void iflame_fork_page_start(void)
{
    enum { NO_SUCH_ADVICE = -1 };
    iflame_fork_page_is_inherited =
        SYSCALL(madvise, &iflame_fork_page, sizeof iflame_fork_page, MADV_WIPEONFORK) ||
        !SYSCALL(madvise, &iflame_fork_page, sizeof iflame_fork_page, NO_SUCH_ADVICE);
}

void iflame_fork_page_clear(void)
{
    iflame_gate_close();
    iflame_fork_page.lock = UNLOCKED;
    iflame_fork_page.pid = 0;
    iflame_fork_page.perf_size = iflame_fork_page.perf_count = 0;
    iflame_fork_page.unlocks_memory = false;
}

/* The acquires here pair with the release in iflame_unlock_word. */
void iflame_lock_word(uint32_t *lock)
{
    uint32_t expected = UNLOCKED;
    if (__atomic_compare_exchange_n(lock, &expected, LOCKED, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        return;
    while (__atomic_exchange_n(lock, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
        SYSCALL(futex, lock, FUTEX_WAIT_PRIVATE, CONTENDED);
}

void iflame_unlock_word(uint32_t *lock)
{
    if (__atomic_exchange_n(lock, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
        SYSCALL(futex, lock, FUTEX_WAKE_PRIVATE, 1);
}

void iflame_lock(void)
{
    iflame_lock_word(&iflame_fork_page.lock);
}

void iflame_unlock(void)
{
    iflame_unlock_word(&iflame_fork_page.lock);
}
