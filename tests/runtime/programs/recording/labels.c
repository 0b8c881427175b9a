/* Labels, used well and badly. With NO_LABELS it does the same work without them. */
#include "tests/runtime/programs/busy.h"

#include <iflame.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

#ifdef NO_LABELS
#define iflame_label_set(key, value) ((void)(key), (void)(value))
#define iflame_label_clear(key) ((void)(key))
#endif

static volatile long sink;

APART static void handle(const char *kind, long leaves)
{
    iflame_label_set("request", kind);
    call_leaf(leaves);
    iflame_label_clear("request");
}

APART static void *serve(void *tenant)
{
    if (tenant)
        iflame_label_set("tenant", tenant);
    for (int i = 0; i < 1000; i++) {
        handle("get", 1);
        handle("put", 2);
    }
    return NULL;
}

APART static void requests(void)
{
    static char tenants[][2] = {"a", "b"};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        REQUIRE(pthread_create(&threads[i], NULL, serve, tenants[i]) == 0);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    serve(NULL);
}

APART static void *label_if_asked(void *value)
{
    if (value)
        iflame_label_set("kept", value);
    leaf();
    return NULL;
}

/* Enough of them that later ones take over the state and trees of earlier ones. */
APART static void many_threads(void)
{
    static char value[] = "yes";
    for (int i = 0; i < 600; i++) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, label_if_asked, i % 3 ? NULL : value) == 0);
        pthread_join(thread, NULL);
    }
}

APART static void two_halves(long milliseconds)
{
    iflame_label_set("half", "first");
    if (milliseconds)
        sleep_ms(milliseconds);
    iflame_label_set("half", "second");
    if (milliseconds)
        sleep_ms(2 * milliseconds);
    iflame_label_clear("half");
}

APART static void split(void)
{
    for (int i = 0; i < 3; i++)
        two_halves(20);
}

APART static void rarely(int labels)
{
    if (labels) {
        iflame_label_set("rare", "yes");
        KEEP_BUSY
        for (int i = 0; i < 100000; i++)
            sink++;
        iflame_label_clear("rare");
    }
}

APART static void from_untimed_call(void)
{
    for (int i = 0; i < 100000; i++)
        rarely(i == 99000);
}

static ucontext_t home, away;

APART static void coroutine(void)
{
    for (;;) {
        leaf();
        swapcontext(&away, &home);
    }
}

APART static void elsewhere(void)
{
    static char stack[1 << 16];
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&away, coroutine, 0);
    swapcontext(&home, &away);
    iflame_pause();
    iflame_label_set("set", "while paused");
    iflame_resume();
    swapcontext(&home, &away);
    pid_t child = fork();
    call_leaf(child ? 2 : 3);
    REQUIRE(!child || waitpid(child, NULL, 0) == child);
}

APART static void endless(void)
{
    for (int i = 0; i < 5000; i++) {
        char text[16];
        snprintf(text, sizeof text, "%d", i);
        iflame_label_set("id", text);
        snprintf(text, sizeof text, "%d", i % 7);
        iflame_label_set("day", text);
        leaf();
    }
    for (int i = 0; i < 20; i++)
        iflame_label_set(((char[]){(char)('a' + i), 0}), i ? "x" : NULL);
    iflame_label_set(NULL, "x");
    iflame_label_clear(NULL);
}

APART static void combinations(void)
{
    for (int i = 0; i < 10000; i++) {
        char text[16];
        snprintf(text, sizeof text, "%d", i % 4);
        iflame_label_set("day", text);
        snprintf(text, sizeof text, "%d", i / 4 % 50);
        iflame_label_set("row", text);
        snprintf(text, sizeof text, "%d", i / 200);
        iflame_label_set("column", text);
        leaf();
    }
}

/* A seeded walk that keeps its own count of leaves for each pair of values; 0 is none. */
enum { VALUES = 4 };
static uint64_t seed;
static long steps_left, leaves_under[VALUES][VALUES];
static int values[2];

UNHOOKED static int roll(int sides)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((seed >> 33) % (unsigned)sides);
}

APART static void wander(long depth)
{
    static const char *const keys[] = {"x", "y"};
    for (int choice; steps_left-- > 0 && (choice = roll(8)) > 0;) {
        int key = roll(2);
        if (choice < 4 && depth < argument(1)) {
            wander(depth + 1);
        } else if (choice < 6) {
            leaves_under[values[0]][values[1]]++;
            leaf();
        } else if ((values[key] = roll(VALUES))) {
            iflame_label_set(keys[key], ((char[]){(char)('0' + values[key]), 0}));
        } else {
            iflame_label_clear(keys[key]);
        }
    }
}

APART static void walk(void)
{
    seed = (uint64_t)argument(0);
    for (steps_left = 20000; steps_left > 0;)
        wander(0);
    for (int x = 0; x < VALUES; x++)
        for (int y = 0; y < VALUES; y++)
            printf("%ld\n", leaves_under[x][y]);
}

APART static void on_alarm(int number)
{
    (void)number;
    IFLAME_ZONE("alarm");
    leaf();
}

APART static void interrupted(void)
{
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    while (__atomic_load_n(&leaf_calls, __ATOMIC_RELAXED) < 2000)
        handle("none", 0);
    signal(SIGALRM, SIG_IGN);
    PRINT_TALLY(leaf);
}

int main(int argc, char **argv)
{
    OFFER(requests);
    OFFER(many_threads);
    OFFER(split);
    OFFER(from_untimed_call);
    OFFER(elsewhere);
    OFFER(endless);
    OFFER(combinations);
    OFFER(walk);
    OFFER(interrupted);
    return 0;
}
