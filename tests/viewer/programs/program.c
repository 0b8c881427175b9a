/* A program for the browser test, with one of each thing that the picture must cope with. */
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static volatile int sink;
static jmp_buf landing;

static void needle(void)
{
    sink++;
}

static void quick(void)
{
    sink++;
}

static void often(void)
{
    for (int i = 0; i < 300000; i++)
        quick();
}

static void slow(void)
{
    usleep(120000);
}

/* Too few calls to be drawn, when width is calls. */
static void haystack(void)
{
    for (int i = 0; i < 3; i++)
        needle();
}

/* Between them, the rare functions are wide enough to be drawn as a group. */
#define RARE(number)                                                                                         \
    static void rare_##number(void)                                                                          \
    {                                                                                                        \
        for (int i = 0; i < 900 - (number); i++)                                                             \
            quick();                                                                                         \
    }
#define CALL_RARE(number) rare_##number();
#define EACH_RARE(action) action(1) action(2) action(3) action(4) action(5) action(6) action(7) action(8)
EACH_RARE(RARE)

static void descend(int levels) /* NOLINT(misc-no-recursion) */
{
    if (levels > 1)
        descend(levels - 1);
    sink++;
}

static void give_up(void)
{
    longjmp(landing, 1);
}

static void größe_解析する関数の名前が長い(void)
{
    for (int i = 0; i < 100000; i++)
        quick();
}

/* Named as a C++ template would be. */
static void
scan(void) __asm__("_ZN10a_long_and6detail5lexerI38a_template_argument_of_no_great_merit_S0_E4scanEv");
static void scan(void)
{
    for (int i = 0; i < 142815; i++)
        quick();
}

static void *worker(void *unused)
{
    prctl(PR_SET_NAME, "]]></g>&\"\t\n\377");
    often();
    return unused;
}

int main(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, worker, NULL) != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    for (int i = 0; i < 2; i++)
        often();
    slow();
    haystack();
    EACH_RARE(CALL_RARE)
    descend(50000);
    größe_解析する関数の名前が長い();
    scan();
    if (!setjmp(landing))
        give_up();
    exit(0);
}
