/* A forking server. Its first argument says how it confines itself and starts its workers, the second how
 * many there are, and the third how many levels of paths each one makes. */
#include "tests/runtime/programs/scenario.h"

#include <signal.h>
#include <sys/wait.h>

APART static void work(void)
{
    call_leaf(100);
    branch(argument(2));
}

UNHOOKED static int wants(const char *step)
{
    return strstr(arguments[0], step) != NULL;
}

UNHOOKED static void confine(void)
{
    if (wants("chroot"))
        REQUIRE(chroot("jail") == 0 && chdir("/") == 0);
    if (wants("setuid"))
        REQUIRE(setgid(65534) == 0 && setuid(65534) == 0);
    if (wants("close"))
        closefrom(3);
}

UNHOOKED static void run_worker(void)
{
    if (wants("late"))
        confine();
    work();
    if (wants("kill"))
        raise(SIGKILL);
    if (wants("linger")) {
        puts("ready");
        fflush(stdout);
        getchar();
    }
    _exit(0);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    arguments = argv + 1;
    if (wants("daemon"))
        REQUIRE(daemon(1, 1) == 0);
    if (!wants("late"))
        confine();
    work();
    char command[64];
    snprintf(command, sizeof command, "./app plain 0 %ld; true", argument(2));
    for (long i = argument(1); i > 0; i--) {
        if (wants("shell"))
            REQUIRE(system(command) == 0);
        else if (fork() == 0)
            run_worker();
        wait(NULL);
    }
    return 0;
}
