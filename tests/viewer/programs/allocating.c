/* Allocates known amounts. With an argument it then goes on leaking until it is killed. */
#include <iflame.h>
#include <stdlib.h>
#include <unistd.h>

enum { BLOCKS = 64, BLOCK_SIZE = 65536, LEAKS = 8, LEAK_SIZE = 1000, NAP_MICROSECONDS = 20000 };

static void *volatile blocks[BLOCKS];
static void *volatile leaked;

static void hold(int index)
{
    blocks[index] = malloc(BLOCK_SIZE);
    iflame_heap_alloc("pool", blocks[index], BLOCK_SIZE / 2, "Node");
}

static void leak(void)
{
    leaked = malloc(LEAK_SIZE);
}

int main(int argc, char **argv)
{
    (void)argv;
    usleep(NAP_MICROSECONDS);
    for (int i = 0; i < BLOCKS; i++)
        hold(i);
    usleep(NAP_MICROSECONDS);
    for (int i = 0; i < BLOCKS; i++)
        free(blocks[i]);
    for (int i = 0; i < LEAKS || argc > 1; i++) {
        leak();
        usleep(NAP_MICROSECONDS / LEAKS);
    }
    return 0;
}
