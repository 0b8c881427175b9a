/* Prints all that a program can see of its own state, around everything that the runtime does. */
#include "tests/runtime/programs/scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

static void print_state(void)
{
    printf("errno %d\n", errno);
    sigset_t blocked, pending;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    sigpending(&pending);
    for (int signal = 1; signal < NSIG; signal++) {
        struct sigaction action = {.sa_handler = SIG_DFL};
        sigaction(signal, NULL, &action);
        printf("%d%d%d%d ", action.sa_handler == SIG_DFL, action.sa_handler == SIG_IGN,
               sigismember(&blocked, signal), sigismember(&pending, signal));
    }
    for (int descriptor = 0; descriptor < 2048; descriptor++)
        if (fcntl(descriptor, F_GETFD) >= 0)
            printf("open %d\n", descriptor);
    printf("next %d\n", open("/dev/null", O_RDONLY));
    fflush(stdout);
}

static void *work(void *unused)
{
    errno = EDOM;
    branch(12);
    print_state();
    return unused;
}

int main(void)
{
    print_state();
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, SIGUSR2);
    sigprocmask(SIG_BLOCK, &one, NULL);
    raise(SIGUSR2);
    work(NULL);
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, work, NULL) && !pthread_join(thread, NULL));
    if (fork() == 0) {
        work(NULL);
        return 0;
    }
    wait(NULL);
    return 42;
}
