/* Reaches libc's own definition of a name that an executable's runtime has taken. */
#ifndef IFLAME_LINK_NEXT_H
#define IFLAME_LINK_NEXT_H

#include "runtime/link/runtime.h"
#include "runtime/system/exports.h"

#include <dlfcn.h>

#ifndef IFLAME_STATIC
/* The linker defines this if the program has a --wrap=dlsym, which is meant for its own calls. */
extern __typeof__(dlsym) __real_dlsym __attribute__((weak, visibility("default")));

/* Before glibc 2.34, dlsym calls calloc, which may be the program's and take a lock that is yet to be looked
 * up. */
extern HIDDEN bool iflame_avoids_dlsym;

/* `scope` is RTLD_NEXT or RTLD_DEFAULT. */
PROFILER_CODE static inline uintptr_t iflame_look_up(void *scope, const char *name)
{
#ifdef IFLAME_IN_EXECUTABLE
    if (iflame_avoids_dlsym)
        return scope == RTLD_NEXT ? iflame_export_of_library(name) : iflame_export_find(name).address;
#endif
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
