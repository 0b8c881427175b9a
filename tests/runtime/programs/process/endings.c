/* Every way to end or replace a process. Each scenario calls leaf 5 times in all. */
#include "tests/runtime/programs/scenario.h"

#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static char *const true_command[] = {(char *)"/bin/true", NULL};

static int clone_routine(void *unused)
{
    call_leaf(2);
    return unused != NULL;
}

static void last_words(void)
{
    call_leaf(2);
}

static void *last_thread(void *unused)
{
    call_leaf(2);
    return unused;
}

static ssize_t flush_at_exit(void *cookie, const char *bytes, size_t size)
{
    call_leaf(2);
    return cookie || bytes ? (ssize_t)size : 0;
}

UNHOOKED static int is(const char *how)
{
    return strcmp(arguments[0], how) == 0;
}

static void end_normally(void)
{
    static char stack[1 << 16];
    pthread_t thread;
    call_leaf(3);
    if (is("clone") && waitpid(clone(clone_routine, stack + sizeof stack, SIGCHLD, NULL), NULL, 0) > 0)
        return;
    if (is("quick_exit") && at_quick_exit(last_words) == 0)
        quick_exit(0);
    if (is("pthread_exit") && pthread_create(&thread, NULL, last_thread, NULL) == 0)
        pthread_exit(NULL);
    if (is("stream") &&
        fputs("x", fopencookie(NULL, "w", (cookie_io_functions_t){.write = flush_at_exit})) >= 0)
        exit(0);
    if (is("daemon"))
        REQUIRE(daemon(0, 1) == 0);
    call_leaf(2);
    if (is("errx"))
        errx(0, "done");
    if (is("_Exit"))
        _Exit(0);
    if (is("exit_group"))
        syscall(SYS_exit_group, 0);
    if (is("exit"))
        syscall(SYS_exit, 0);
    if (is("execveat"))
        execveat(AT_FDCWD, true_command[0], true_command, environ, 0);
    if (is("execve"))
        syscall(SYS_execve, true_command[0], true_command, environ);
    REQUIRE(is("daemon"));
}

static void pass_on(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static volatile sig_atomic_t signal_noted;

static void note(int number)
{
    signal_noted = number;
}

APART static long overflow(volatile const char *above)
{
    volatile char room[1 << 14];
    room[0] = above[0];
    return room[0] ? overflow(room) + room[0] : 0;
}

APART static void hang(int number)
{
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    sleep_ms(50);
    sigprocmask(SIG_BLOCK, &all, NULL);
    raise(number);
    sigsuspend(&none);
}

static void end_by_signal(void)
{
    int number = (int)argument(1);
    call_leaf(5);
    if (is("handler"))
        REQUIRE(signal(number, pass_on) == SIG_DFL && raise(number));
    if (is("once"))
        REQUIRE(!sigaction(number, &(struct sigaction){.sa_handler = note, .sa_flags = (int)SA_RESETHAND},
                           NULL) &&
                !raise(number) && signal_noted == number);
    if (is("sysv"))
        REQUIRE(sysv_signal(number, note) == SIG_DFL && sysv_signal(number, note) == note && !raise(number) &&
                signal_noted == number);
    if (is("restored")) {
        struct sigaction before;
        REQUIRE(!sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, &before) &&
                before.sa_handler == SIG_DFL);
        raise(number);
        sigaction(number, &before, NULL);
    }
    if (is("fault"))
        *(volatile int *)(long)number = 0;
    if (is("overflow"))
        overflow("x");
    hang(number);
}

static volatile int is_watching;

static void *watch(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (int trace; (trace = open(arguments[0], O_RDONLY)) >= 0; close(trace)) {
        is_watching = 1;
        if (lseek(trace, 0, SEEK_END) > 1 << 20)
            dprintf(STDOUT_FILENO, "too late\n");
    }
    return unused;
}

/* The other threads watch for the finished trace, which a plain build's would never live to see. */
static void crash_among_threads(void)
{
    pthread_t thread;
    branch(13);
    for (int i = 0; i < 20; i++)
        REQUIRE(!pthread_create(&thread, NULL, watch, NULL));
    while (!is_watching)
        continue;
    abort();
}

static void *sleeper(void *unused)
{
    pause();
    return unused;
}

static void fail_to_exec(void)
{
    pthread_t thread;
    REQUIRE(!argument(0) || !pthread_create(&thread, NULL, sleeper, NULL));
    call_leaf(3);
    execl("./missing", "missing", (char *)NULL);
    call_leaf(2);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    OFFER(end_normally);
    OFFER(end_by_signal);
    OFFER(crash_among_threads);
    OFFER(fail_to_exec);
    return 0;
}
