/* A vfork child enters a function and execs while sharing the parent's memory.
   Only the parent's calls are expected, on undisturbed paths. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static __attribute__((noinline, noreturn)) void become_shell(void)
{
    execl("/bin/sh", "sh", "-c", "exit 3", (char *)NULL);
    _exit(99);
}

static int reap(pid_t pid)
{
    int status;
    waitpid(pid, &status, 0);
    return WEXITSTATUS(status);
}

static int spawn(void)
{
    pid_t pid = vfork();
    if (pid == 0)
        become_shell();
    return reap(pid);
}

int main(void)
{
    int sum = spawn();
    sum += spawn();
    printf("sum %d\n", sum);
    return 0;
}
