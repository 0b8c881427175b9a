#undef _FILE_OFFSET_BITS /* which renames some of them */

#include "runtime/link/libc_calls.h"

#include "runtime/fatal_signals.h"
#include "runtime/process.h"
#include "runtime/system/proc.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>

#if ARCH_HAS_FRAME_CHAIN

/* Variable arguments are declared as fixed ones, which these processors pass alike. */
typedef int open_function(const char *path, int flags, mode_t mode);
typedef int openat_function(int folder, const char *path, int flags, mode_t mode);
typedef int creat_function(const char *path, mode_t mode);
typedef FILE *fopen_function(const char *path, const char *mode);
typedef FILE *freopen_function(const char *path, const char *mode, FILE *stream);
typedef int sigaction_function(int number, const struct sigaction *action, struct sigaction *previous);
typedef sighandler_t signal_function(int number, sighandler_t handler);
typedef int daemon_function(int keeps_folder, int keeps_descriptors);
typedef int clone_function(int (*routine)(void *), void *stack, int flags, void *argument, pid_t *parent_tid,
                           void *tls, pid_t *child_tid);
typedef long syscall_function(long number, long a, long b, long c, long d, long e, long f);

/* runtime/meson.build lists the same. */
#define FUNCTIONS(X)                                                                                         \
    X(open, open)                                                                                            \
    X(open64, open)                                                                                          \
    X(openat, openat)                                                                                        \
    X(openat64, openat)                                                                                      \
    X(creat, creat)                                                                                          \
    X(creat64, creat)                                                                                        \
    X(fopen, fopen)                                                                                          \
    X(fopen64, fopen)                                                                                        \
    X(freopen, freopen)                                                                                      \
    X(freopen64, freopen)                                                                                    \
    X(sigaction, sigaction)                                                                                  \
    X(signal, signal)                                                                                        \
    X(bsd_signal, signal)                                                                                    \
    X(sysv_signal, signal)                                                                                   \
    X(__sysv_signal, signal)                                                                                 \
    X(sigset, signal)                                                                                        \
    X(daemon, daemon)                                                                                        \
    X(clone, clone)                                                                                          \
    X(syscall, syscall)

#ifdef IFLAME_STATIC
#define SYMBOL(name) "__wrap_" #name
#define DECLARE_NEXT(name, kind) kind##_function __real_##name;
#define NEXT(name, kind) __real_##name
#else
#define SYMBOL(name) #name
#define DECLARE_NEXT(name, kind) static void *next_##name;
#define NEXT(name, kind) ((kind##_function *)(uintptr_t)find_next(&next_##name, #name))

static void *find_next(void **known, const char *name)
{
    if (!*known)
        *known = dlsym(RTLD_NEXT, name);
    return *known;
}
#endif

/* Weak, so that a sanitizer's or the program's own definition wins. */
#define DECLARE(name, kind)                                                                                  \
    DECLARE_NEXT(name, kind)                                                                                 \
    __attribute__((weak, visibility("default")))                                                             \
    PROFILER_CODE kind##_function our_##name __asm__(SYMBOL(name));
FUNCTIONS(DECLARE)

PROFILER_CODE static void before_open(int folder, const char *path, int flags)
{
    if (path && (flags & O_CREAT || (flags & O_ACCMODE) != O_RDONLY))
        iflame_process_before_write(folder, path);
}

PROFILER_CODE static int flags_of(const char *mode)
{
    for (; *mode && *mode != ','; mode++)
        if (*mode == 'w' || *mode == 'a' || *mode == '+')
            return O_WRONLY;
    return O_RDONLY;
}

#define DEFINE_OPENING(suffix)                                                                               \
    int our_open##suffix(const char *path, int flags, mode_t mode)                                           \
    {                                                                                                        \
        before_open(AT_FDCWD, path, flags);                                                                  \
        return NEXT(open##suffix, open)(path, flags, mode);                                                  \
    }                                                                                                        \
    int our_openat##suffix(int folder, const char *path, int flags, mode_t mode)                             \
    {                                                                                                        \
        before_open(folder, path, flags);                                                                    \
        return NEXT(openat##suffix, openat)(folder, path, flags, mode);                                      \
    }                                                                                                        \
    int our_creat##suffix(const char *path, mode_t mode)                                                     \
    {                                                                                                        \
        before_open(AT_FDCWD, path, O_CREAT);                                                                \
        return NEXT(creat##suffix, creat)(path, mode);                                                       \
    }                                                                                                        \
    FILE *our_fopen##suffix(const char *path, const char *mode)                                              \
    {                                                                                                        \
        before_open(AT_FDCWD, path, flags_of(mode));                                                         \
        return NEXT(fopen##suffix, fopen)(path, mode);                                                       \
    }                                                                                                        \
    FILE *our_freopen##suffix(const char *path, const char *mode, FILE *stream)                              \
    {                                                                                                        \
        before_open(AT_FDCWD, path, flags_of(mode));                                                         \
        return NEXT(freopen##suffix, freopen)(path, mode, stream);                                           \
    }
DEFINE_OPENING()
DEFINE_OPENING(64)

PROFILER_CODE static int hide_stand_in(int number, const struct sigaction *action, struct sigaction *previous)
{
    bool sets_default = action && action->sa_handler == SIG_DFL;
    int outcome = NEXT(sigaction, sigaction)(number, action, previous);
    if (outcome == 0 && previous && iflame_is_stand_in(previous->sa_handler)) {
        previous->sa_handler = SIG_DFL;
        previous->sa_flags = 0;
        previous->sa_restorer = NULL;
        *(uint64_t *)(void *)&previous->sa_mask = 0;
    }
    if (sets_default)
        iflame_fatal_signal_watch(number);
    return outcome;
}
__attribute__((alias("hide_stand_in"))) sigaction_function our_sigaction;

PROFILER_CODE static sighandler_t set_handler(signal_function *next, int number, sighandler_t handler)
{
    sighandler_t previous = next(number, handler);
    if (handler == SIG_DFL)
        iflame_fatal_signal_watch(number);
    return iflame_is_stand_in(previous) ? SIG_DFL : previous;
}

#define DEFINE_SIGNAL(name)                                                                                  \
    sighandler_t our_##name(int number, sighandler_t handler)                                                \
    {                                                                                                        \
        return set_handler(NEXT(name, signal), number, handler);                                             \
    }
DEFINE_SIGNAL(signal)
DEFINE_SIGNAL(bsd_signal)
DEFINE_SIGNAL(sysv_signal)
DEFINE_SIGNAL(__sysv_signal)
DEFINE_SIGNAL(sigset)

/* It ends the parent by a call within libc. */
int our_daemon(int keeps_folder, int keeps_descriptors)
{
    iflame_process_before_replacement(TRACE_STATE_EXITED);
    return NEXT(daemon, daemon)(keeps_folder, keeps_descriptors);
}

struct launch {
    int (*routine)(void *);
    void *argument;
};

/* libc ends the child by a bare system call. The launch is in the child's copy of its parent's stack. */
PROFILER_CODE static int run_clone(void *argument)
{
    const struct launch *launch = argument;
    iflame_process_after_fork();
    int status = launch->routine(launch->argument);
    iflame_process_finish(TRACE_STATE_EXITED);
    return status;
}

int our_clone(int (*routine)(void *), void *stack, int flags, void *argument, pid_t *parent_tid, void *tls,
              pid_t *child_tid)
{
    struct launch launch = {routine, argument};
    bool is_fork = routine && !(flags & (CLONE_VM | CLONE_SETTLS));
    return NEXT(clone, clone)(is_fork ? run_clone : routine, stack, flags, is_fork ? &launch : argument,
                              parent_tid, tls, child_tid);
}

long our_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_exit_group || (number == SYS_exit && iflame_thread_count() == 1))
        iflame_process_finish(TRACE_STATE_EXITED);
    else if (number == SYS_execve || number == SYS_execveat)
        iflame_process_before_replacement(TRACE_STATE_EXECUTED);
    else if (number == SYS_setuid || number == SYS_setreuid || number == SYS_setresuid ||
             number == SYS_chroot || number == SYS_pivot_root)
        iflame_process_before_confinement();
    return NEXT(syscall, syscall)(number, a, b, c, d, e, f);
}

bool iflame_libc_calls_start(void)
{
#define LOOK_UP(name, kind) (void)NEXT(name, kind);
    FUNCTIONS(LOOK_UP)
    sigaction_function *volatile chosen = our_sigaction;
    return chosen == hide_stand_in;
}

#else

bool iflame_libc_calls_start(void)
{
    return false;
}

#endif
