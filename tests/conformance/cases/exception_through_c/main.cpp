// An exception passes through C frames built without -fexceptions, which call no
// exit hook under any compiler.
#include <stdio.h>

extern "C" void c_outer(void (*fn)());
static volatile int sum;

static void thrower()
{
    throw 7;
}
static void recover(int e)
{
    sum = sum + e;
}

static void catcher()
{
    try {
        c_outer(thrower);
    } catch (int e) {
        recover(e);
    }
}

int main()
{
    catcher();
    catcher();
    printf("sum %d\n", sum);
}
