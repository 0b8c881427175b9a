/* Programs that put a seccomp filter on themselves. $INSTALL_BY is "prctl" for that call, and anything else
 * for the call seccomp. */
#include "tests/runtime/programs/scenario.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define LOAD_NUMBER BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0)
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define RULE(number, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1), RETURN(action)
#define FORBID(name) RULE(SYS_##name, SECCOMP_RET_KILL_PROCESS)
#define ALLOW(name) RULE(SYS_##name, SECCOMP_RET_ALLOW)
#define INSTALL(...)                                                                                         \
    install(&(struct sock_fprog){sizeof((struct sock_filter[]){__VA_ARGS__}) / sizeof(struct sock_filter),   \
                                 (struct sock_filter[]){__VA_ARGS__}})

UNHOOKED static int install(const struct sock_fprog *program)
{
    const char *call = getenv("INSTALL_BY");
    if (call && strcmp(call, "prctl") == 0)
        return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program) == 0;
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, program) == 0;
}

APART static void nap(void)
{
    sleep_ms(20);
}

/* Its 4,094 new paths make the trace grow. */
UNHOOKED static void work(void)
{
    call_leaf(5);
    branch(11);
}

static void do_nothing(void)
{
}

UNHOOKED static void in_child(void (*function)(void))
{
    int status;
    if (fork() == 0) {
        function();
        _exit(0);
    }
    REQUIRE(wait(&status) > 0 && status == 0);
}

UNHOOKED static void in_thread(void *(*function)(void *))
{
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, function, NULL) && !pthread_join(thread, NULL));
}

static void *work_apart(void *unused)
{
    work();
    return unused;
}

static void forbid_one_call(void)
{
    int number = seccomp_syscall_resolve_name(arguments[0]);
    REQUIRE(number != __NR_SCMP_ERROR);
    REQUIRE(
        INSTALL(LOAD_NUMBER, RULE((unsigned)number, SECCOMP_RET_KILL_PROCESS), RETURN(SECCOMP_RET_ALLOW)));
    work();
    in_child(do_nothing);
}

static void allow_next_to_nothing(void)
{
    REQUIRE(INSTALL(LOAD_NUMBER, ALLOW(exit_group), ALLOW(rt_sigreturn), ALLOW(clock_nanosleep),
                    RETURN(SECCOMP_RET_TRAP)));
    nap();
    work();
}

/* libseccomp first probes the kernel with empty filters. Its own looks at the architecture and at arguments.
 */
static void use_libseccomp(void)
{
    scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ALLOW);
    REQUIRE(rules && !seccomp_rule_add(rules, SCMP_ACT_KILL, SCMP_SYS(pwrite64), 1, SCMP_A0(SCMP_CMP_GT, 2)));
    REQUIRE(!seccomp_load(rules));
    REQUIRE(INSTALL(RETURN(SECCOMP_RET_ALLOW))); /* a later filter lifts no ban */
    work();
}

/* It may no longer make, rename or remove files, nor signal itself. */
static void fork_under_filter(void)
{
    REQUIRE(INSTALL(LOAD_NUMBER, FORBID(mkdirat), FORBID(renameat2), FORBID(unlinkat), FORBID(tgkill),
                    RETURN(SECCOMP_RET_ALLOW)));
    int status;
    if (fork() == 0) {
        call_leaf(2);
        kill(getpid(), SIGTERM);
    }
    REQUIRE(wait(&status) > 0 && status == SIGTERM);
    call_leaf(3);
}

/* None of these binds the process. */
static void try_filters(void)
{
    REQUIRE(!install(NULL) && errno == EFAULT);
    REQUIRE(!install(&(struct sock_fprog){1, (struct sock_filter *)8}) && errno == EFAULT);
    REQUIRE(!INSTALL(RETURN(SECCOMP_RET_KILL_PROCESS), LOAD_NUMBER) && errno == EINVAL);
    if (vfork() == 0) /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        _exit(!INSTALL(LOAD_NUMBER, FORBID(newfstatat), RETURN(SECCOMP_RET_ALLOW)));
    int status;
    REQUIRE(wait(&status) > 0 && status == 0);
    work();
    raise(SIGTERM);
}

static void *filter_own_thread(void *unused)
{
    REQUIRE(INSTALL(LOAD_NUMBER, ALLOW(exit), ALLOW(madvise), ALLOW(rt_sigreturn),
                    RETURN(SECCOMP_RET_ERRNO | EPERM)));
    return unused;
}

static void filter_another_thread(void)
{
    in_thread(filter_own_thread);
    in_thread(work_apart);
    in_child(work);
}

static void pass_filter_to_thread(void)
{
    REQUIRE(INSTALL(LOAD_NUMBER, FORBID(fstatfs), RETURN(SECCOMP_RET_ALLOW)));
    in_thread(work_apart);
}

/* The second filter takes the first along. */
static void *filter_all_threads(void *unused)
{
    struct sock_filter allow = RETURN(SECCOMP_RET_ALLOW);
    REQUIRE(INSTALL(LOAD_NUMBER, FORBID(fstatfs), RETURN(SECCOMP_RET_ALLOW)));
    REQUIRE(!syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                     &(struct sock_fprog){1, &allow}));
    return unused;
}

static void get_filter_from_thread(void)
{
    in_thread(filter_all_threads);
    work();
}

/* It may block signals or unblock them, but not both. */
static void forbid_one_mask_change(void)
{
    REQUIRE(INSTALL(LOAD_NUMBER, BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigprocmask, 0, 3),
                    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
                    RULE((unsigned)argument(0), SECCOMP_RET_KILL_PROCESS), RETURN(SECCOMP_RET_ALLOW)));
    work();
    sigset_t mask;
    REQUIRE(!sigprocmask(SIG_UNBLOCK, NULL, &mask));
    for (int number = 1; number <= SIGSYS; number++)
        REQUIRE(!sigismember(&mask, number));
}

/* Only by libseccomp's own call of libc. */
static void forbid_renaming(void)
{
    scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ALLOW);
    REQUIRE(rules && !seccomp_rule_add(rules, SCMP_ACT_KILL, SCMP_SYS(renameat2), 0) && !seccomp_load(rules));
    work();
}

/* No libc call tells of this filter. */
static void forbid_renaming_by_assembly(void)
{
    struct sock_filter steps[] = {LOAD_NUMBER, FORBID(renameat2), RETURN(SECCOMP_RET_ALLOW)};
    struct sock_fprog program = {sizeof steps / sizeof steps[0], steps};
#ifdef __x86_64__
    long outcome;
    __asm__ volatile("syscall"
                     : "=a"(outcome)
                     : "a"((long)SYS_seccomp), "D"((long)SECCOMP_SET_MODE_FILTER), "S"(0L), "d"(&program)
                     : "rcx", "r11", "memory");
    REQUIRE(outcome == 0);
#else
    REQUIRE(install(&program));
#endif
    work();
}

static void forbid_what_nobody_needs(void)
{
    REQUIRE(INSTALL(LOAD_NUMBER, FORBID(acct), RETURN(SECCOMP_RET_ALLOW)));
    in_child(work);
}

/* The runtime makes these calls on the program's behalf. */
static void get_the_filters_own_answers(void)
{
    REQUIRE(INSTALL(LOAD_NUMBER, RULE(SYS_sigaltstack, SECCOMP_RET_ERRNO | EDOM),
                    RULE(SYS_getppid, SECCOMP_RET_ERRNO | ERANGE), RETURN(SECCOMP_RET_ALLOW)));
    REQUIRE(sigaltstack(NULL, &(stack_t){0}) == -1 && errno == EDOM);
    REQUIRE(syscall(SYS_getppid) == -1 && errno == ERANGE);
}

static void use_strict_mode(void)
{
    const char *call = getenv("INSTALL_BY");
    if (prctl(PR_GET_SECCOMP) == SECCOMP_MODE_DISABLED) /* a container's filter rules it out */
        REQUIRE(!(strcmp(call, "prctl") == 0 ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT)
                                             : syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 0, NULL)));
    else if (argument(0))
        abort();
    work();
    if (argument(0))
        getppid();
    syscall(SYS_exit, 0);
}

int main(int argc, char **argv)
{
    REQUIRE(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    OFFER(forbid_one_call);
    OFFER(allow_next_to_nothing);
    OFFER(use_libseccomp);
    OFFER(use_strict_mode);
    OFFER(fork_under_filter);
    OFFER(try_filters);
    OFFER(filter_another_thread);
    OFFER(pass_filter_to_thread);
    OFFER(get_filter_from_thread);
    OFFER(forbid_one_mask_change);
    OFFER(forbid_renaming);
    OFFER(forbid_renaming_by_assembly);
    OFFER(forbid_what_nobody_needs);
    OFFER(get_the_filters_own_answers);
    return 0;
}
