#include <setjmp.h>

static jmp_buf env;

void fail(void)
{
    longjmp(env, 1);
}

int protect(void (*body)(void))
{
    if (setjmp(env) != 0)
        return 5;
    body();
    return 0;
}
