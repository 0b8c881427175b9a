#undef _FILE_OFFSET_BITS /* which renames some of them */

#include "runtime/link/libc_calls.h"

#include "runtime/link/next.h"
#include "runtime/process/fatal_signals.h"
#include "runtime/process/locking.h"
#include "runtime/process/process.h"
#include "runtime/process/sandbox.h"
#include "runtime/sample/relay.h"
#include "runtime/sample/signal_stack.h"
#include "runtime/sample/sources.h"
#include "runtime/state/phase.h"
#include "runtime/state/upcalls.h"
#include "runtime/support/text.h"
#include "runtime/system/kernel.h"
#include "runtime/system/lock.h"
#include "runtime/system/proc.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>

#if ARCH_HAS_FRAME_CHAIN

/* Variable arguments are declared as fixed ones, which these processors pass alike. */
typedef int open_function(const char *path, int flags, mode_t mode);
typedef int openat_function(int folder, const char *path, int flags, mode_t mode);
typedef int creat_function(const char *path, mode_t mode);
typedef FILE *fopen_function(const char *path, const char *mode);
typedef FILE *freopen_function(const char *path, const char *mode, FILE *stream);
typedef int sigaction_function(int number, const struct sigaction *action, struct sigaction *previous);
typedef sighandler_t signal_function(int number, sighandler_t handler);
typedef pid_t fork_function(void);
typedef int daemon_function(int keeps_folder, int keeps_descriptors);
typedef int clone_function(int (*routine)(void *), void *stack, int flags, void *argument, pid_t *parent_tid,
                           void *tls, pid_t *child_tid);
typedef long syscall_function(long number, long a, long b, long c, long d, long e, long f);

/* runtime/meson.build lists the same. The last column is how a static executable reaches libc's function,
 * whose own name may be taken. Its daemon calls _exit where intercept.h hears of it. */
#define FUNCTIONS(X)                                                                                         \
    X(open, open, __real_open64)                                                                             \
    X(open64, open, __real_open64)                                                                           \
    X(openat, openat, __real_openat)                                                                         \
    X(openat64, openat, __real_openat64)                                                                     \
    X(creat, creat, __real_creat64)                                                                          \
    X(creat64, creat, __real_creat64)                                                                        \
    X(fopen, fopen, __real_fopen)                                                                            \
    X(fopen64, fopen, __real_fopen64)                                                                        \
    X(freopen, freopen, __real_freopen)                                                                      \
    X(freopen64, freopen, __real_freopen64)                                                                  \
    X(sigaction, sigaction, __real_sigaction)                                                                \
    X(signal, signal, __real_bsd_signal)                                                                     \
    X(bsd_signal, signal, __real_bsd_signal)                                                                 \
    X(ssignal, signal, __real_bsd_signal)                                                                    \
    X(sysv_signal, signal, __real_sysv_signal)                                                               \
    X(__sysv_signal, signal, __real___sysv_signal)                                                           \
    X(_Fork, fork, __real__Fork)                                                                             \
    X(clone, clone, __clone)                                                                                 \
    X(syscall, syscall, iflame_static_syscall)                                                               \
    DYNAMIC_ONLY(X(sigset, signal, none) X(daemon, daemon, none))

#ifdef IFLAME_STATIC
#define DYNAMIC_ONLY(rows)
#else
#define DYNAMIC_ONLY(rows) rows
#endif

#define DECLARE(name, kind, in_static) HIDDEN PROFILER_CODE kind##_function iflame_libc_##name;
FUNCTIONS(DECLARE)
#define DEFINE_NEXT_OF_KIND(name, kind, in_static) DEFINE_NEXT(name, kind##_function, in_static)
FUNCTIONS(DEFINE_NEXT_OF_KIND)

/* The object that defines the name overrides this, with the address that it gives the name. */
HIDDEN __attribute__((weak)) char iflame_entry_sigaction;

#ifdef IFLAME_STATIC
HIDDEN syscall_function iflame_static_syscall;

long iflame_static_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    return iflame_libc_result(iflame_unfiltered_syscall(number, a, b, c, d, e, f));
}
#endif

PROFILER_CODE static void before_open(int folder, const char *path, int flags)
{
    if (path)
        iflame_process_before_open(folder, path, flags & O_CREAT || (flags & O_ACCMODE) != O_RDONLY);
}

PROFILER_CODE static int flags_of(const char *mode)
{
    for (; *mode && *mode != ','; mode++)
        if (*mode == 'w' || *mode == 'a' || *mode == '+')
            return O_WRONLY;
    return O_RDONLY;
}

#define DEFINE_OPENING(suffix)                                                                               \
    int iflame_libc_open##suffix(const char *path, int flags, mode_t mode)                                   \
    {                                                                                                        \
        before_open(AT_FDCWD, path, flags);                                                                  \
        return next_open##suffix()(path, flags, mode);                                                       \
    }                                                                                                        \
    int iflame_libc_openat##suffix(int folder, const char *path, int flags, mode_t mode)                     \
    {                                                                                                        \
        before_open(folder, path, flags);                                                                    \
        return next_openat##suffix()(folder, path, flags, mode);                                             \
    }                                                                                                        \
    int iflame_libc_creat##suffix(const char *path, mode_t mode)                                             \
    {                                                                                                        \
        before_open(AT_FDCWD, path, O_CREAT);                                                                \
        return next_creat##suffix()(path, mode);                                                             \
    }                                                                                                        \
    FILE *iflame_libc_fopen##suffix(const char *path, const char *mode)                                      \
    {                                                                                                        \
        before_open(AT_FDCWD, path, flags_of(mode));                                                         \
        return next_fopen##suffix()(path, mode);                                                             \
    }                                                                                                        \
    FILE *iflame_libc_freopen##suffix(const char *path, const char *mode, FILE *stream)                      \
    {                                                                                                        \
        before_open(AT_FDCWD, path, flags_of(mode));                                                         \
        return next_freopen##suffix()(path, mode, stream);                                                   \
    }
DEFINE_OPENING()
DEFINE_OPENING(64)

/* Makes an action that the kernel has told of look as in a plain build. */
PROFILER_CODE static void disguise(struct kernel_action *action, struct relayed relayed)
{
    iflame_relay_restore(action, relayed);
    if (iflame_is_stand_in((sighandler_t)(uintptr_t)action->handler))
        *action = (struct kernel_action){0};
}

PROFILER_CODE static struct kernel_action for_kernel(const struct sigaction *action)
{
    return (struct kernel_action){action->sa_sigaction, (unsigned)action->sa_flags, action->sa_restorer,
                                  *(const uint64_t *)(const void *)&action->sa_mask};
}

PROFILER_CODE static void store_for_libc(struct sigaction *action, const struct kernel_action *from)
{
    action->sa_sigaction = from->handler;
    action->sa_flags = (int)from->flags;
    action->sa_restorer = from->restorer;
    *(uint64_t *)(void *)&action->sa_mask = from->mask;
}

int iflame_libc_sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    struct kernel_action wanted = action ? for_kernel(action) : (struct kernel_action){0};
    struct relayed relayed = iflame_relay_insert(number, &wanted);
    struct sigaction changed;
    if (action) {
        iflame_copy(&changed, action, sizeof changed);
        store_for_libc(&changed, &wanted);
    }
    int outcome = next_sigaction()(number, action ? &changed : NULL, previous);
    if (outcome == 0 && previous) {
        struct kernel_action found = for_kernel(previous);
        disguise(&found, relayed);
        store_for_libc(previous, &found);
    }
    if (action && !wanted.handler)
        iflame_fatal_signal_watch(number);
    return outcome;
}

PROFILER_CODE static long rt_sigaction(int number, const struct kernel_action *action,
                                       struct kernel_action *previous, long mask_size)
{
    bool sets = action && iflame_word_is_readable(action) && mask_size == sizeof action->mask;
    struct kernel_action wanted = sets ? *action : (struct kernel_action){0};
    struct relayed relayed = iflame_relay_insert(number, &wanted);
    long outcome = next_syscall()(SYS_rt_sigaction, number, (long)(sets ? &wanted : action), (long)previous,
                                  mask_size, 0, 0);
    if (outcome == 0 && previous)
        disguise(previous, relayed);
    if (sets && !wanted.handler)
        iflame_fatal_signal_watch(number);
    return outcome;
}

PROFILER_CODE static sighandler_t set_handler(signal_function *next, int number, sighandler_t handler)
{
    sighandler_t previous = next(number, handler);
    struct kernel_action action;
    if (handler == SIG_DFL)
        iflame_fatal_signal_watch(number);
    else if (!iflame_action_get(number, &action) && action.flags & SA_RESETHAND) /* as in strict ISO C */
        rt_sigaction(number, &action, NULL, sizeof action.mask);
    return iflame_is_stand_in(previous) ? SIG_DFL : iflame_relay_target(previous);
}

#define DEFINE_SIGNAL(name)                                                                                  \
    sighandler_t iflame_libc_##name(int number, sighandler_t handler)                                        \
    {                                                                                                        \
        return set_handler(next_##name(), number, handler);                                                  \
    }
DEFINE_SIGNAL(signal)
DEFINE_SIGNAL(bsd_signal)
DEFINE_SIGNAL(ssignal)
DEFINE_SIGNAL(sysv_signal)
DEFINE_SIGNAL(__sysv_signal)

#ifndef IFLAME_STATIC
DEFINE_SIGNAL(sigset)

/* It ends the parent by a call within libc. */
int iflame_libc_daemon(int keeps_folder, int keeps_descriptors)
{
    iflame_process_before_replacement(TRACE_STATE_EXITED);
    return next_daemon()(keeps_folder, keeps_descriptors);
}
#endif

/* Where the kernel does not tell a child that it is one. */
PROFILER_CODE static long note_fork(long outcome)
{
    if (outcome == 0 && iflame_fork_page_is_inherited)
        iflame_process_after_fork();
    return outcome;
}

pid_t iflame_libc__Fork(void)
{
    return (pid_t)note_fork(next__Fork()());
}

PROFILER_CODE static bool may_fork(long number, long first)
{
#ifdef SYS_fork
    if (number == SYS_fork)
        return true;
#endif
    if (number == SYS_clone3 && iflame_word_is_readable((const void *)first))
        return !(*(const uint64_t *)first & CLONE_VM);
    return number == SYS_clone && !(first & CLONE_VM);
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

int iflame_libc_clone(int (*routine)(void *), void *stack, int flags, void *argument, pid_t *parent_tid,
                      void *tls, pid_t *child_tid)
{
    struct launch launch = {routine, argument};
    bool is_fork = routine && !(flags & (CLONE_VM | CLONE_SETTLS));
    return next_clone()(is_fork ? run_clone : routine, stack, flags, is_fork ? &launch : argument, parent_tid,
                        tls, child_tid);
}

long iflame_libc_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (iflame_fork_page_is_inherited && may_fork(number, a))
        return note_fork(next_syscall()(number, a, b, c, d, e, f));
    if (number == SYS_rt_sigaction)
        return rt_sigaction((int)a, (const struct kernel_action *)b, (struct kernel_action *)c, d);
    if (number == SYS_sigaltstack && iflame_process_records(false))
        return iflame_sigaltstack((const stack_t *)a, (stack_t *)b);
    if (number == SYS_mlockall)
        return iflame_mlockall((int)a, NULL);
    if (number == SYS_exit_group || (number == SYS_exit && iflame_thread_count() <= 1))
        iflame_process_finish(TRACE_STATE_EXITED);
    else if (number == SYS_execve || number == SYS_execveat)
        iflame_process_before_replacement(TRACE_STATE_EXECUTED);
    else if (number == SYS_setuid || number == SYS_setreuid || number == SYS_setresuid ||
             number == SYS_chroot || number == SYS_pivot_root)
        iflame_sandbox_prepare();
    else if ((number == SYS_prctl && (int)a == PR_SET_SECCOMP && b == SECCOMP_MODE_STRICT) ||
             (number == SYS_seccomp && (unsigned)a == SECCOMP_SET_MODE_STRICT && !(unsigned)b && !c))
        return iflame_sandbox_set_strict_mode();
    else if ((number == SYS_prctl && (int)a == PR_SET_SECCOMP && b == SECCOMP_MODE_FILTER) ||
             (number == SYS_seccomp && (unsigned)a == SECCOMP_SET_MODE_FILTER))
        return iflame_sandbox_set_filter(number, a, b, (const struct sock_fprog *)c);
    return next_syscall()(number, a, b, c, d, e, f);
}

bool iflame_libc_calls_start(void)
{
#define LOOK_UP(name, kind, in_static) next_##name();
    FUNCTIONS(LOOK_UP)
    /* Through a variable, or the compiler would know that two names have two addresses. */
    const volatile uintptr_t entry = (uintptr_t)&iflame_entry_sigaction;
    iflame_relays_are_given = entry == (uintptr_t)sigaction;
#ifdef IFLAME_STATIC
#ifdef DLFO_EH_SEGMENT_TYPE
#pragma weak _dl_find_object
    iflame_find_object = _dl_find_object; /* a static program has no exports to search */
#endif
    return iflame_relays_are_given;
#else
    /* A version script may keep it from the libraries. */
    return iflame_relays_are_given &&
           iflame_look_up(RTLD_DEFAULT, "sigaction") != (uintptr_t)next_sigaction();
#endif
}

#else

bool iflame_libc_calls_start(void)
{
    return false;
}

#endif
