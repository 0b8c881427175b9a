#include "runtime/locks/calls.h"

#include "runtime/locks/blame.h"
#include "runtime/system/proc.h"

#include <linux/futex.h>
#include <threads.h>

/* In a mutex's `__kind`. Programs hold these values in their static initializers and shared memory. */
enum {
    KIND_TYPE = 3,
    KIND_ROBUST = 16,
    KIND_INHERITS_PRIORITY = 32,
    KIND_HAS_CEILING = 64,
    KIND_SHARED = 128, /* also set if it is robust */
};

/* The part of `__lock` that is not the ceiling, in a mutex that has one. */
enum { BELOW_CEILING = (1 << 19) - 1 };

bool iflame_locks_are_heard, iflame_locks_miss_libraries;
static bool is_recording;

void iflame_locks_start_trace(void)
{
    is_recording = iflame_locks_are_heard && iflame_lock_table_start();
}

void iflame_locks_leave_wait(void)
{
    iflame_blame_end_wait(true);
}

/* The gate comes first, since there may be no TLS yet. */
__attribute__((always_inline)) static inline bool observes(void)
{
    return iflame_gate_is_open() && is_recording && !iflame_local.bookkeeping_depth && !iflame_local.muted &&
           !(iflame_local.vfork_parent && iflame_in_vfork_child());
}

static const volatile struct __pthread_mutex_s *as_mutex(const void *lock)
{
    return &((const pthread_mutex_t *)lock)->__data;
}

static const volatile struct __pthread_rwlock_arch_t *as_rwlock(const void *lock)
{
    return &((const pthread_rwlock_t *)lock)->__data;
}

/* 0 if readers hold it. A robust mutex has another mark there after its holder's death. */
static uint32_t holder_of(const void *lock, enum lock_access access)
{
    if (access != ACCESS_MUTEX)
        return (uint32_t)as_rwlock(lock)->__cur_writer;
    return as_mutex(lock)->__kind & KIND_ROBUST ? (uint32_t)as_mutex(lock)->__lock & FUTEX_TID_MASK
                                                : (uint32_t)as_mutex(lock)->__owner;
}

static bool is_held_by_caller(const void *lock, enum lock_access access)
{
    uint32_t holder = holder_of(lock, access);
    return holder && holder == (iflame_local.thread ? iflame_local.thread->tid : iflame_tid());
}

/* Whether libc looks at who holds it, and so lets a holder neither wait for it nor another release it. */
static bool checks_holder(const void *lock, enum lock_access access)
{
    int type = access == ACCESS_MUTEX ? as_mutex(lock)->__kind & KIND_TYPE : PTHREAD_MUTEX_ERRORCHECK;
    return type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK;
}

static bool is_taken(const void *lock, enum lock_access access)
{
    uint32_t word = iflame_lock_look(lock, access);
    if (access == ACCESS_MUTEX)
        return word & (as_mutex(lock)->__kind & KIND_HAS_CEILING ? BELOW_CEILING : FUTEX_TID_MASK);
    /* A reader goes past a writer that only waits, unless the lock prefers writers. */
    return word && (access == ACCESS_WRITE || as_rwlock(lock)->__readers & RWLOCK_WRITE_PHASE ||
                    as_rwlock(lock)->__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
}

/* A failed attempt at these is not without effect: it can leave an unrecoverable mutex locked. */
static bool bears_attempts(const void *lock, enum lock_access access)
{
    return access != ACCESS_MUTEX ||
           !(as_mutex(lock)->__kind & (KIND_ROBUST | KIND_INHERITS_PRIORITY | KIND_HAS_CEILING));
}

static struct holding holding_of(const void *lock, bool reads)
{
    uint32_t word = reads ? as_rwlock(lock)->__readers : 0;
    return (struct holding){word >> RWLOCK_READER_SHIFT, word & RWLOCK_HAS_WRITER};
}

static struct contended_lock *add_contended(const void *lock, enum lock_access access)
{
    bool is_shared =
        access == ACCESS_MUTEX ? as_mutex(lock)->__kind & KIND_SHARED : as_rwlock(lock)->__shared;
    return iflame_contended_add((uintptr_t)lock, access == ACCESS_MUTEX ? 0 : TRACE_LOCK_READ_WRITE,
                                is_shared || iflame_locks_miss_libraries);
}

static bool has_succeeded(int result)
{
    return result == 0 || result == EOWNERDEAD;
}

/* A look could miss a thread that takes the lock just after it. So a call on a contended lock either makes an
 * attempt first, or is taken for a wait until it has turned out to be none. */
int iflame_lock_take(void *lock, void *second, void *third, void *fourth, const struct lock_call *call)
{
    enum lock_access access = call->access;
    if (!observes() || (checks_holder(lock, access) && is_held_by_caller(lock, access)))
        return call->next(lock, second, third, fourth);
    struct contended_lock *contended = iflame_contended_find((uintptr_t)lock);
    if (!contended && (call->never_waits || !is_taken(lock, access)))
        return call->next(lock, second, third, fourth);
    if (!contended)
        contended = add_contended(lock, access);

    lock_function *attempt = call->never_waits              ? call->next
                             : bears_attempts(lock, access) ? call->attempt
                                                            : NULL;
    int result = attempt ? attempt(lock, second, third, fourth) : EBUSY;
    bool has_waited = false;
    if (result != 0 && !call->never_waits) {
        if (!contended->is_watched)
            iflame_contended_watch(contended, (uintptr_t)lock);
        iflame_blame_begin_wait(contended, holder_of(lock, access));
        has_waited = attempt || is_taken(lock, access);
        if (has_waited || !contended->is_watched)
            iflame_contended_watch(contended, (uintptr_t)lock);
        result = call->next(lock, second, third, fourth);
        iflame_blame_end_wait(has_waited && (has_succeeded(result) || result == ETIMEDOUT ||
                                             result == thrd_timedout || result == ENOTRECOVERABLE));
    }
    if (!has_succeeded(result) || !iflame_gate_is_open())
        return result;
    iflame_blame_taken(contended, holding_of(lock, access == ACCESS_READ), has_waited);
    if (!has_waited)
        iflame_contended_note_quiet(contended, (uintptr_t)lock);
    return result;
}

/* It comes before the call, after which another thread may free the lock. */
static void before_release(const void *lock, enum lock_access access)
{
    struct contended_lock *contended = observes() ? iflame_contended_find((uintptr_t)lock) : NULL;
    if (!contended)
        return;
    bool stays_held = access == ACCESS_MUTEX && checks_holder(lock, access) &&
                      (as_mutex(lock)->__count > 1 || !is_held_by_caller(lock, access));
    if (!stays_held)
        iflame_blame_release(contended, holding_of(lock, access != ACCESS_MUTEX && !holder_of(lock, access)));
}

int iflame_lock_release(void *lock, void *second, void *third, void *fourth, const struct lock_call *call)
{
    before_release(lock, call->access);
    return call->next(lock, second, third, fourth);
}

int iflame_lock_release_for_condition(void *condition, void *lock, void *third, void *fourth,
                                      const struct lock_call *call)
{
    before_release(lock, ACCESS_MUTEX);
    return call->next(condition, lock, third, fourth);
}

int iflame_lock_make(void *lock, void *second, void *third, void *fourth, const struct lock_call *call)
{
    if (observes())
        iflame_lock_table_note_birth((uintptr_t)lock);
    return call->next(lock, second, third, fourth);
}

int iflame_lock_destroy(void *lock, void *second, void *third, void *fourth, const struct lock_call *call)
{
    if (observes() && !is_taken(lock, call->access))
        iflame_lock_table_note_death((uintptr_t)lock);
    return call->next(lock, second, third, fourth);
}
