/* Calls that look alike to the entry hook, on 2,047 paths: in one thread after another, and across a fork.
 * A path that has turned left N times gets N + 1 calls of leaf each round. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEPTH = 10, ROUNDS = 20, THREADS = 3 };

typedef void turn_function(int depth, int lefts);
static turn_function left, right;

__attribute__((noinline)) static void leaf(void)
{
    __asm__ volatile("");
}

// NOLINTBEGIN(misc-no-recursion): it makes the paths
__attribute__((noinline)) static void branch(int depth, int lefts)
{
    static turn_function *const volatile turns[] = {left, right};
    for (int i = 0; i <= lefts; i++)
        leaf();
    for (volatile int i = 0; depth < DEPTH && i < 2; i++)
        turns[i](depth + 1, lefts);
}

static void left(int depth, int lefts)
{
    branch(depth, lefts + 1);
}

static void right(int depth, int lefts)
{
    branch(depth, lefts);
}
// NOLINTEND(misc-no-recursion)

static void *walk(void *unused)
{
    for (int round = 0; round < ROUNDS; round++)
        branch(0, 0);
    return unused;
}

int main(void)
{
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, walk, NULL) || pthread_join(thread, NULL))
            return 1;
    }
    walk(NULL);
    pid_t child = fork();
    walk(NULL);
    int status = 0;
    return child && (waitpid(child, &status, 0) != child || status);
}
