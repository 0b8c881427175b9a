/* Exceptions that pass a destructor, caught here or in a library without hooks. */
#include "tests/runtime/programs/scenario.h"

extern "C" void call_and_catch(void (*function)());

struct Guard {
    APART ~Guard()
    {
        leaf();
    }
};

APART static void thrower()
{
    sleep_ms(5);
    throw 1;
}

APART static void guarded()
{
    Guard guard;
    thrower();
}

APART static void outer()
{
    guarded();
}

static void catcher()
{
    for (int i = 0; i < 3; i++) {
#ifdef IN_LIBRARY
        call_and_catch(outer);
#else
        try {
            outer();
        } catch (int) {
        }
#endif
        leaf();
    }
}

int main()
{
    catcher();
}
