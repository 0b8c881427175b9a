/* What happens around libc's functions for mutexes and read-write locks; link/lock_calls.c leads here.
 *
 * The runtime reads glibc's own fields of a lock, to tell whether it is taken and by whom. libc does all the
 * locking, with the program's arguments, and its result is the program's. Only an executable has this folder.
 */
#ifndef IFLAME_LOCKS_CALLS_H
#define IFLAME_LOCKS_CALLS_H

#include "runtime/locks/table.h"

#include <pthread.h>

/* None of libc's has more arguments, and all are passed as pointers are. */
typedef int lock_function(void *first, void *second, void *third, void *fourth);

enum lock_access { ACCESS_MUTEX, ACCESS_READ, ACCESS_WRITE };

struct lock_call {
    lock_function *next;
    lock_function *attempt; /* one that never waits, and where it succeeds has done the same; or NULL */
    enum lock_access access;
    bool never_waits;
};

/* In a read-write lock's `__readers`, below their number. */
enum { RWLOCK_WRITE_PHASE = 1, RWLOCK_HAS_WRITER = 2, RWLOCK_READER_SHIFT = 3 };

/* Not 0 if a call might wait. It is a quick look, which may say so of a lock that is free. */
static inline uint32_t iflame_lock_look(const void *lock, enum lock_access access)
{
    if (access == ACCESS_MUTEX)
        return (uint32_t)((const volatile pthread_mutex_t *)lock)->__data.__lock;
    return ((const volatile pthread_rwlock_t *)lock)->__data.__readers &
           (access == ACCESS_READ ? RWLOCK_HAS_WRITER : ~(uint32_t)RWLOCK_WRITE_PHASE);
}

/* Each of these makes the call. The lock is the first argument, or the second of a wait for a condition. */
typedef int lock_handler(void *first, void *second, void *third, void *fourth, const struct lock_call *call);
HIDDEN lock_handler iflame_lock_take, iflame_lock_release, iflame_lock_release_for_condition,
    iflame_lock_make, iflame_lock_destroy;

#ifdef IFLAME_IN_EXECUTABLE
/* Set before the process starts to record, if the program's calls come here. */
extern HIDDEN bool iflame_locks_are_heard;
/* Likewise, if those of shared libraries do not, since the link has hidden the names. */
extern HIDDEN bool iflame_locks_miss_libraries;

/* For a new trace, with the process lock. */
void iflame_locks_start_trace(void);

/* For a thread that jumps or ends, and so leaves any wait that a signal has interrupted. */
void iflame_locks_leave_wait(void);
#else
static inline void iflame_locks_start_trace(void)
{
}

static inline void iflame_locks_leave_wait(void)
{
}
#endif

#endif
