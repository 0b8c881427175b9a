/* A plain library whose functions do something that the runtime hears of, and then work. With -DHOST, its
 * caller. */
#include <dlfcn.h>
#include <setjmp.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void after_dlclose(void);
void after_longjmp(void);
void after_fork(void);

#ifdef HOST

int main(void)
{
    after_dlclose();
    after_longjmp();
    after_fork();
    return 0;
}

#else

__attribute__((noinline)) static void work(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

void after_dlclose(void)
{
    usleep(100);
    dlclose(dlopen("libm.so.6", RTLD_NOW));
    work();
}

void after_longjmp(void)
{
    jmp_buf back;
    if (!setjmp(back))
        longjmp(back, 1);
    work();
}

void after_fork(void)
{
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    work();
}

#endif
