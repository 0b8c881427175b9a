// An exception is caught in an always_inline function and unwinds other inlined
// functions, so live and dead frames share one machine frame.
#include <stdio.h>

#define INLINE static inline __attribute__((always_inline))
static volatile int sum, armed = 1;

struct Guard {
    ~Guard()
    {
        sum = sum + 1;
    }
};

static __attribute__((noinline)) void thrower()
{
    if (armed)
        throw 7;
}
static __attribute__((noinline)) void recover(int e)
{
    sum = sum + e;
}
INLINE void inner()
{
    thrower();
    sum = sum + 100;
}
INLINE void outer()
{
    Guard g;
    inner();
}

INLINE void catcher()
{
    try {
        outer();
    } catch (int e) {
        recover(e);
    }
    recover(2);
}

int main()
{
    for (int i = 0; i < 3; i++)
        catcher();
    recover(1);
    printf("sum %d\n", sum);
}
