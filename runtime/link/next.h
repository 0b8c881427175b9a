/* Reaches libc's own definition of a name that an executable's runtime has taken. */
#ifndef IFLAME_LINK_NEXT_H
#define IFLAME_LINK_NEXT_H

#include "runtime/link/runtime.h"

#include <dlfcn.h>

#ifndef IFLAME_STATIC
/* The linker defines this if the program has a --wrap=dlsym, which is meant for its own calls. */
extern __typeof__(dlsym) __real_dlsym __attribute__((weak, visibility("default")));

/* `scope` is RTLD_NEXT or RTLD_DEFAULT. */
PROFILER_CODE static inline uintptr_t iflame_look_up(void *scope, const char *name)
{
    return (uintptr_t)(__real_dlsym ? __real_dlsym : dlsym)(scope, name);
}
#endif

/* Defines next_NAME(), which returns that function. A static executable knows it as `in_static`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is one */
#ifdef IFLAME_STATIC
#define DEFINE_NEXT(name, type, in_static)                                                                   \
    static type *next_##name(void)                                                                           \
    {                                                                                                        \
        extern type in_static;                                                                               \
        return in_static;                                                                                    \
    }
#else
#define DEFINE_NEXT(name, type, in_static)                                                                   \
    PROFILER_CODE static type *next_##name(void)                                                             \
    {                                                                                                        \
        static type *next;                                                                                   \
        if (!next)                                                                                           \
            next = (type *)iflame_look_up(RTLD_NEXT, #name);                                                 \
        return next;                                                                                         \
    }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
