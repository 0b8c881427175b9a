/* Replaces itself once, and then forks a child that makes its first call after the parent has gone. */
#include <stdlib.h>
#include <unistd.h>

static void serve(void)
{
}

int main(int argc, char **argv)
{
    (void)argc;
    if (!getenv("REPLACED")) {
        setenv("REPLACED", "1", 1);
        execv(argv[0], argv);
    }
    int ends[2];
    char byte;
    if (pipe(ends) != 0 || fork() != 0)
        return 0;
    close(ends[1]);
    if (read(ends[0], &byte, 1) == 0)
        serve();
    return 0;
}
