/* phases WARM-UPS SNAPSHOT ROUNDS. A test names the line of the loop in `work`. */
#include <iflame.h>
#include <stdlib.h>

static volatile double sum;

static void work(void)
{
    for (int i = 0; i < 10000000; sum += i++)
        ;
}

static void warm_up(void)
{
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 1;
    for (long i = strtol(argv[1], NULL, 10); i > 0; i--)
        warm_up();
    iflame_snapshot(argv[2]);
    for (long i = strtol(argv[3], NULL, 10); i > 0; i--)
        work();
    return 0;
}
