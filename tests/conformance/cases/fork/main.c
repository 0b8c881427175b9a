/* A forked child keeps the open frames but must not count earlier calls again or
   overwrite the parent's trace. The child's own calls are in expected.child.folded. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static int work(int x)
{
    return x + 1;
}
static int in_child(void)
{
    return work(1) + work(2);
}
static int in_parent(pid_t pid)
{
    int status;
    waitpid(pid, &status, 0);
    return WEXITSTATUS(status);
}
static pid_t split(void)
{
    return fork();
}

int main(void)
{
    int sum = work(10);
    pid_t pid = split();
    if (pid == 0)
        return in_child();
    printf("sum %d\n", sum + in_parent(pid));
    return 0;
}
