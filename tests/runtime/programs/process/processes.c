/* Every way to make a process. Parents call leaf 3 times in all, and children 5 times. */
#include "tests/runtime/programs/scenario.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static char *child_command[] = {(char *)"./app", (char *)"child", NULL};

static void child(void)
{
    call_leaf(5);
}

UNHOOKED static void await(pid_t process)
{
    int status;
    REQUIRE(process > 0 && waitpid(process, &status, 0) == process && status == 0);
}

UNHOOKED static void part_ways(pid_t process)
{
    if (process == 0) {
        child();
        exit(0);
    }
    await(process);
    call_leaf(3);
}

static void by_fork(void)
{
    part_ways(fork());
}

static void by_bare_fork(void)
{
    part_ways(_Fork());
}

static void by_clone(void)
{
    part_ways((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
}

/* Nothing tells the runtime of this fork, and its caller counts on before it calls anything else. */
UNHOOKED __attribute__((noinline)) static pid_t fork_unseen(void)
{
#ifdef __x86_64__
    long result = SYS_fork;
    __asm__ volatile("syscall" : "+a"(result) : : "rcx", "r11", "memory");
    return (pid_t)result;
#else
    return _Fork();
#endif
}

static void by_instruction(void)
{
    part_ways(fork_unseen());
}

static void by_vfork(void)
{
    leaf();
    pid_t process = vfork();
    if (process == 0) {
        execv(child_command[0], child_command);
        _exit(1);
    }
    await(process);
    call_leaf(2);
}

static void call_within_vfork(void)
{
    pid_t process = vfork();
    if (process == 0) {
        call_leaf(5);
        _exit(0);
    }
    part_ways(process);
}

UNHOOKED static pid_t spawn(void)
{
    pid_t process;
    REQUIRE(!posix_spawn(&process, child_command[0], NULL, NULL, child_command, environ));
    return process;
}

static void by_spawn(void)
{
    part_ways(spawn());
}

static void by_spawn_and_exit(void)
{
    call_leaf(3);
    spawn();
}

static void by_exec(void)
{
    call_leaf(3);
    execv(child_command[0], child_command);
}

static void failed_exec(void)
{
    leaf();
    execl("./missing", "missing", (char *)NULL);
    call_leaf(2);
    raise(SIGKILL);
}

static void *make_paths(void *unused)
{
    branch(15);
    return unused;
}

static void fork_among_threads(void)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, make_paths, NULL));
    for (int i = 0; i < 20; i++)
        part_ways(fork());
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    print_tallies();
}

/* Keeps only standard output, by which the test can tell that it has ended. */
static void become_daemon(void)
{
    REQUIRE(daemon(0, 1) == 0);
    close(STDIN_FILENO);
    closefrom(STDERR_FILENO);
    branch(13);
    closefrom(STDERR_FILENO);
    call_leaf(5);
    print_tallies();
}

static void drop_privileges(void)
{
    REQUIRE(setgid(65534) == 0 && setuid(65534) == 0);
    branch(13);
    print_tallies();
}

/* Says that it is there, and stays until its input ends. */
static void linger(void)
{
    call_leaf(argument(0));
    puts("ready");
    fflush(stdout);
    getchar();
}

int main(int argc, char **argv)
{
    OFFER(child);
    OFFER(by_fork);
    OFFER(by_bare_fork);
    OFFER(by_clone);
    OFFER(by_instruction);
    OFFER(by_vfork);
    OFFER(call_within_vfork);
    OFFER(by_spawn);
    OFFER(by_spawn_and_exit);
    OFFER(by_exec);
    OFFER(failed_exec);
    OFFER(fork_among_threads);
    OFFER(become_daemon);
    OFFER(drop_privileges);
    OFFER(linger);
    return 0;
}
