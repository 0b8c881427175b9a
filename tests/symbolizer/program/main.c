#include "include/shared.h"

volatile int sink;

static inline __attribute__((always_inline)) void middle(int value)
{
    innermost(value * 3);
    sink = 2;
}

__attribute__((noinline, used)) static void host(int value)
{
    middle(value);
    sink = 4;
}

int main(void)
{
    host(sink);
    sink = left(sink);
    return right(sink);
}
