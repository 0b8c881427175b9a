/* The wrapper asks for this object when it links an executable with a glibc before 2.34; see
 * wrapper/c_library.h. */
#include "runtime/link/next.h"
#include "runtime/locks/calls.h"

HIDDEN const char iflame_old_glibc = 0; /* what the wrapper asks the linker for */

#ifndef IFLAME_STATIC

bool iflame_avoids_dlsym = true;

#elif ARCH_HAS_FRAME_CHAIN

/* libpthread.a may be one object, whose C11 names cannot be overridden. So lock_calls.c gets them by --wrap.
 */
#define JUMP(from, to)                                                                                       \
    lock_function from, to;                                                                                  \
    PROFILER_CODE int from(void *first, void *second, void *third, void *fourth)                             \
    {                                                                                                        \
        return to(first, second, third, fourth);                                                             \
    }
#define WRAP(name) JUMP(__wrap_##name, iflame_libc_##name) JUMP(iflame_real_##name, __real_##name)
WRAP(mtx_lock)
WRAP(mtx_timedlock)
WRAP(mtx_trylock)
WRAP(mtx_unlock)
WRAP(mtx_init)
WRAP(mtx_destroy)
WRAP(cnd_wait)
WRAP(cnd_timedwait)

#endif
