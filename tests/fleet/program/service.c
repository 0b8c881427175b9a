/* For each digit that it reads, makes calls on all paths down to that depth, and then answers. */
#include <stdio.h>
#include <stdlib.h>

static void branch(int depth);

static void left(int depth)
{
    branch(depth);
}

static void middle(int depth)
{
    void *volatile block = malloc(24);
    branch(depth);
    if (depth > 0)
        free(block);
}

static void right(int depth)
{
    branch(depth);
}

static void branch(int depth)
{
    if (depth == 0)
        return;
    left(depth - 1);
    middle(depth - 1);
    right(depth - 1);
}

static void serve(int depth)
{
    for (int i = 0; i < 500; i++)
        branch(depth);
}

int main(void)
{
    for (int digit; (digit = getchar()) >= '0' && digit <= '9';) {
        serve(digit - '0');
        putchar('.');
        fflush(stdout);
    }
    return 0;
}
