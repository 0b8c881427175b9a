#include "runtime/process/locking.h"

#include "runtime/code/lines.h"
#include "runtime/system/footprint.h"
#include "runtime/system/kernel.h"
#include "runtime/system/lock.h"
#include "runtime/system/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

static long lock_all(int flags)
{
    return iflame_unfiltered_syscall(SYS_mlockall, flags, 0, 0, 0, 0, 0);
}

/* Like mlockall, it passes over what cannot be locked. */
static void lock_programs_part(uintptr_t start, uintptr_t end, int flags)
{
    while (start < end) {
        struct memory_range own = iflame_footprint_after(start);
        if (own.start > start)
            SYSCALL(mlock2, start, iflame_smaller(own.start, end) - start,
                    flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
        start = own.end;
    }
}

/* The kernel refuses MCL_CURRENT if all mappings together exceed the limit. */
static long lock_one_by_one(int flags)
{
    if (iflame_process_size().all - iflame_footprint_size() > iflame_limit(RLIMIT_MEMLOCK))
        return -ENOMEM;
    struct lines lines = {.descriptor = iflame_open("/proc/self/maps", O_RDONLY)};
    if (lines.descriptor < 0)
        return -ENOMEM;
    for (struct mapping mapping; iflame_next_mapping(&lines, &mapping);)
        lock_programs_part((uintptr_t)mapping.start, (uintptr_t)mapping.end, flags);
    iflame_close(lines.descriptor);
    return flags & MCL_FUTURE ? lock_all(flags & ~MCL_CURRENT) : 0;
}

int iflame_mlockall(int flags, int (*next)(int))
{
    int saved_errno = errno;
    int outcome = next ? next(flags) : (int)iflame_libc_result(lock_all(flags));
    if (outcome && (outcome != -1 || errno != ENOMEM))
        return outcome;
    errno = saved_errno;
    struct signal_set mask;
    iflame_block_signals(&mask);
    iflame_lock();
    long error = outcome ? lock_one_by_one(flags) : 0;
    /* Where nothing limits it, the program has asked that no access should wait for the disk. */
    if (!error && iflame_limit(RLIMIT_MEMLOCK) != UINT64_MAX)
        iflame_footprint_stay_unlocked();
    iflame_unlock();
    iflame_restore_signals(&mask);
    return (int)iflame_libc_result(error);
}
