// An exception passes three real frames. Each destructor is a child of the frame
// that owns the object, and the handler's calls are children of the catcher.
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile int sum, armed = 1;

struct Guard {
    NOINLINE ~Guard()
    {
        sum = sum + 1;
    }
};

static NOINLINE void thrower()
{
    if (armed)
        throw 7;
}
static NOINLINE void bare()
{
    thrower();
    sum = sum + 100;
}
static NOINLINE void inner()
{
    Guard g;
    bare();
}
static NOINLINE void outer()
{
    Guard g;
    inner();
}
static NOINLINE void recover(int e)
{
    volatile int pad[512];
    pad[3] = e;
    sum = sum + pad[3];
}

static NOINLINE void catcher()
{
    try {
        outer();
    } catch (int e) {
        recover(e);
    }
}

int main()
{
    for (int i = 0; i < 3; i++)
        catcher();
    recover(1);
    printf("sum %d\n", sum);
}
