/* Takes the names of libc's functions for locks. A call on a lock that is free and has not been contended
 * lately jumps on to libc after a few instructions. The others go to runtime/locks/calls.h.
 *
 * This comes after the program's own libraries, and its names are weak, so that their definitions win. A
 * static executable gets the calls by --wrap. Programs use C11's names, such as mtx_init, for other things,
 * so those are taken one by one as in libc_calls.h. */
#include "runtime/link/libc_calls.h"
#include "runtime/link/next.h"
#include "runtime/locks/calls.h"
#include "runtime/trace/modules.h"

#if ARCH_HAS_FRAME_CHAIN

/* runtime/meson.build lists the same. Each row is a name, what it does, and to which kind of lock. */
#define POSIX_FUNCTIONS(X)                                                                                   \
    X(pthread_mutex_lock, TAKES, MUTEX)                                                                      \
    X(pthread_mutex_timedlock, TAKES, MUTEX)                                                                 \
    X(pthread_mutex_trylock, TRIES, MUTEX)                                                                   \
    X(pthread_mutex_unlock, RELEASES, MUTEX)                                                                 \
    X(pthread_mutex_init, MAKES, MUTEX)                                                                      \
    X(pthread_mutex_destroy, DESTROYS, MUTEX)                                                                \
    X(pthread_rwlock_rdlock, TAKES, READ)                                                                    \
    X(pthread_rwlock_timedrdlock, TAKES, READ)                                                               \
    X(pthread_rwlock_tryrdlock, TRIES, READ)                                                                 \
    X(pthread_rwlock_wrlock, TAKES, WRITE)                                                                   \
    X(pthread_rwlock_timedwrlock, TAKES, WRITE)                                                              \
    X(pthread_rwlock_trywrlock, TRIES, WRITE)                                                                \
    X(pthread_rwlock_unlock, RELEASES, WRITE)                                                                \
    X(pthread_rwlock_init, MAKES, WRITE)                                                                     \
    X(pthread_rwlock_destroy, DESTROYS, WRITE)                                                               \
    VERSIONED_FUNCTIONS(X)

/* On x86-64 these also have an old version, for another layout of a condition. A library that asks for that
 * gets the definitions here as well, so it must get all six. */
#define VERSIONED_FUNCTIONS(X)                                                                               \
    X(pthread_cond_wait, SLEEPS, MUTEX)                                                                      \
    X(pthread_cond_timedwait, SLEEPS, MUTEX)                                                                 \
    X(pthread_cond_init, PASSES, MUTEX)                                                                      \
    X(pthread_cond_destroy, PASSES, MUTEX)                                                                   \
    X(pthread_cond_signal, PASSES, MUTEX)                                                                    \
    X(pthread_cond_broadcast, PASSES, MUTEX)

/* These came with glibc 2.30, so their names are taken one by one too. */
#define CLOCK_FUNCTIONS(X)                                                                                   \
    X(pthread_mutex_clocklock, TAKES, MUTEX)                                                                 \
    X(pthread_rwlock_clockrdlock, TAKES, READ)                                                               \
    X(pthread_rwlock_clockwrlock, TAKES, WRITE)                                                              \
    X(pthread_cond_clockwait, SLEEPS, MUTEX)

#define C11_FUNCTIONS(X)                                                                                     \
    X(mtx_lock, TAKES, MUTEX)                                                                                \
    X(mtx_timedlock, TAKES, MUTEX)                                                                           \
    X(mtx_trylock, TRIES, MUTEX)                                                                             \
    X(mtx_unlock, RELEASES, MUTEX)                                                                           \
    X(mtx_init, MAKES, MUTEX)                                                                                \
    X(mtx_destroy, DESTROYS, MUTEX)                                                                          \
    X(cnd_wait, SLEEPS, MUTEX)                                                                               \
    X(cnd_timedwait, SLEEPS, MUTEX)

#define PARAMETERS void *first, void *second, void *third, void *fourth
#define ARGUMENTS first, second, third, fourth

enum deed { TAKES, TRIES, RELEASES, SLEEPS, MAKES, DESTROYS, PASSES };

#define DEFINE_CALL(name, deed, kind, first_next)                                                            \
    static struct lock_call call_##name = {first_next, NULL, ACCESS_##kind, (deed) == TRIES};

#ifdef IFLAME_STATIC
#define SYMBOL(name) "__wrap_" #name
#define DEFINE_POSIX_CALL(name, deed, kind)                                                                  \
    lock_function __real_##name;                                                                             \
    DEFINE_CALL(name, deed, kind, __real_##name)
#define DEFINE_C11_CALL(name, deed, kind)                                                                    \
    lock_function __##name;                                                                                  \
    DEFINE_CALL(name, deed, kind, __##name)
#else
#define SYMBOL(name) #name
static void look_up_all(void);
/* The loader or a sanitizer may have the program's malloc take a lock before the runtime has started. */
#define DEFINE_POSIX_CALL(name, deed, kind)                                                                  \
    static lock_function early_##name;                                                                       \
    DEFINE_CALL(name, deed, kind, early_##name)                                                              \
    PROFILER_CODE static int early_##name(PARAMETERS)                                                        \
    {                                                                                                        \
        look_up_all();                                                                                       \
        return call_##name.next(ARGUMENTS);                                                                  \
    }
#define DEFINE_C11_CALL DEFINE_POSIX_CALL
#endif

POSIX_FUNCTIONS(DEFINE_POSIX_CALL)
CLOCK_FUNCTIONS(DEFINE_POSIX_CALL)
C11_FUNCTIONS(DEFINE_C11_CALL)

__attribute__((always_inline)) static inline int enter(PARAMETERS, const struct lock_call *call,
                                                       enum deed deed, enum lock_access access)
{
    if (deed == MAKES)
        return iflame_lock_make(ARGUMENTS, call);
    if (deed == DESTROYS)
        return iflame_lock_destroy(ARGUMENTS, call);
    uint32_t doubts =
        deed == PASSES ? 0 : *iflame_contended_count((uintptr_t)(deed == SLEEPS ? second : first));
    doubts |= deed == TAKES ? iflame_lock_look(first, access) : 0;
    if (LIKELY(!doubts))
        return call->next(ARGUMENTS);
    if (deed == SLEEPS)
        return iflame_lock_release_for_condition(ARGUMENTS, call);
    return deed == RELEASES ? iflame_lock_release(ARGUMENTS, call) : iflame_lock_take(ARGUMENTS, call);
}

#define DEFINE_ENTRY(name, deed, kind)                                                                       \
    HIDDEN lock_function iflame_libc_##name;                                                                 \
    PROFILER_CODE __attribute__((aligned(32))) int iflame_libc_##name(PARAMETERS)                            \
    {                                                                                                        \
        return enter(ARGUMENTS, &call_##name, deed, ACCESS_##kind);                                          \
    }
POSIX_FUNCTIONS(DEFINE_ENTRY)
CLOCK_FUNCTIONS(DEFINE_ENTRY)
C11_FUNCTIONS(DEFINE_ENTRY)

#define DEFINE_NAME(name, deed, kind)                                                                        \
    lock_function named_##name __asm__(SYMBOL(name))                                                         \
        __attribute__((weak, alias("iflame_libc_" #name), visibility("default")));
POSIX_FUNCTIONS(DEFINE_NAME)

#ifdef IFLAME_STATIC

static void look_up_all(void)
{
}

/* glibc's second names for those that allow_attempt asks about. A program may define the first itself. */
__attribute__((weak)) lock_function ___pthread_mutex_lock, ___pthread_mutex_trylock, ___pthread_rwlock_rdlock,
    ___pthread_rwlock_tryrdlock, ___pthread_rwlock_wrlock, ___pthread_rwlock_trywrlock;

static bool is_libcs(lock_function *function)
{
    return function == ___pthread_mutex_lock || function == ___pthread_mutex_trylock ||
           function == ___pthread_rwlock_rdlock || function == ___pthread_rwlock_tryrdlock ||
           function == ___pthread_rwlock_wrlock || function == ___pthread_rwlock_trywrlock ||
           function == __mtx_lock || function == __mtx_trylock;
}

static bool are_hidden_from_libraries(void)
{
    return false;
}

#else

/* Before glibc 2.36, dlsym gave the oldest version of the next definition. */
static void choose_version(struct lock_call *call, const char *name)
{
#ifdef ARCH_X86_64
    if (!iflame_avoids_dlsym && (uintptr_t)call->next == (uintptr_t)dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
        call->next = (lock_function *)(uintptr_t)dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
#else
    (void)call;
    (void)name;
#endif
}

static void look_up_all(void)
{
#define LOOK_UP(name, deed, kind) call_##name.next = (lock_function *)iflame_look_up(RTLD_NEXT, #name);
    POSIX_FUNCTIONS(LOOK_UP)
    CLOCK_FUNCTIONS(LOOK_UP)
    C11_FUNCTIONS(LOOK_UP)
#define CHOOSE_VERSION(name, deed, kind) choose_version(&call_##name, #name);
    VERSIONED_FUNCTIONS(CHOOSE_VERSION)
}

static bool is_libcs(lock_function *function)
{
    struct module_image own, libc;
    return iflame_module_image_of((uintptr_t)function, &own) &&
           iflame_module_image_of(iflame_look_up(RTLD_NEXT, "pthread_mutex_consistent"), &libc) &&
           own.segments == libc.segments;
}

/* By a version script, or by --exclude-libs. */
static bool are_hidden_from_libraries(void)
{
    return iflame_look_up(RTLD_DEFAULT, "pthread_mutex_unlock") ==
               (uintptr_t)call_pthread_mutex_unlock.next ||
           iflame_look_up(RTLD_DEFAULT, "pthread_cond_wait") == (uintptr_t)call_pthread_cond_wait.next;
}

#endif

/* A sanitizer or a preloaded library must see the very calls that the program makes. */
static void allow_attempt(struct lock_call *call, const struct lock_call *attempt)
{
    if (is_libcs(call->next) && is_libcs(attempt->next))
        call->attempt = attempt->next;
}

bool iflame_lock_calls_start(void)
{
    look_up_all();
    allow_attempt(&call_pthread_mutex_lock, &call_pthread_mutex_trylock);
    allow_attempt(&call_pthread_rwlock_rdlock, &call_pthread_rwlock_tryrdlock);
    allow_attempt(&call_pthread_rwlock_wrlock, &call_pthread_rwlock_trywrlock);
    allow_attempt(&call_mtx_lock, &call_mtx_trylock);
    iflame_locks_miss_libraries = are_hidden_from_libraries();
    /* Through variables, or the compiler would know that an alias has the same address. */
    lock_function *const volatile lock = named_pthread_mutex_lock;
    lock_function *const volatile unlock = named_pthread_mutex_unlock;
    return lock == iflame_libc_pthread_mutex_lock && unlock == iflame_libc_pthread_mutex_unlock;
}

#else

bool iflame_lock_calls_start(void)
{
    return false;
}

#endif
