/* An exception ends the zones that it leaves, and no others. */
#include <iflame.h>

static volatile int sink;

__attribute__((noinline)) static void leaf()
{
    sink = 1;
}

static inline void thrower()
{
    IFLAME_ZONE("scoped");
    iflame_zone_begin("by hand");
    if (sink)
        throw 1;
    iflame_zone_end();
}

__attribute__((noinline)) static void passer()
{
    iflame_zone_begin("passed");
    thrower();
    iflame_zone_end();
}

int main()
{
    IFLAME_ZONE("kept");
    for (int i = 0; i < 3; i++) {
        leaf();
        try {
            IFLAME_ZONE("tried");
            passer();
        } catch (int) {
            IFLAME_ZONE("caught");
            leaf();
        }
    }
    return 0;
}
