/* Allocations with known answers. Each that a test looks at is made by a function whose name starts with get.
 */
#include "tests/runtime/programs/scenario.h"

#include <iflame.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

#define GETTER(name)                                                                                         \
    APART static void *name(size_t size)                                                                     \
    {                                                                                                        \
        void *volatile block = malloc(size);                                                                 \
        return block;                                                                                        \
    }

GETTER(get)
GETTER(get_early)
GETTER(get_late)

static void peak(void)
{
    free(get_early(9000));
    void *kept = get(4000);
    void *brief = get_early(3000);
    void *last = get_late(5000);
    free(brief);
    free(kept);
    get(100);
    free(last);
    sleep_ms(20);
    free(get_late(11000));
}

APART static void *get_resized(void *block, size_t size)
{
    void *volatile resized = realloc(block, size);
    return resized;
}

static void *resize_elsewhere(void *block)
{
    return get_resized(block, 700);
}

static void resized(void)
{
    void *at_peak = get_early(2000);
    void *grown = get_resized(get(8), 1 << 20);
    get_resized(grown, 100);
    get_resized(at_peak, 50);
    REQUIRE(!get_resized(get_late(30), SIZE_MAX / 2));
    REQUIRE(!get_resized(get(9), 0));

    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, resize_elsewhere, get(10)) == 0);
    pthread_join(thread, NULL);

    void *known = get(11);
    iflame_pause();
    get_resized(known, 1 << 21);
    iflame_resume();
}

enum { THREADS = 4, ROUNDS = 50000, SHELF_SIZE = 4096 };

static void *shelf[SHELF_SIZE];

/* Frees what any thread has left on the shelf. The sizes rise, so there are new peaks throughout. */
static void *trade(void *seed)
{
    uint32_t random = (uint32_t)(uintptr_t)seed;
    for (size_t i = 0; i < ROUNDS; i++) {
        random = random * 1664525 + 1013904223;
        void *block = (i % 2 ? get_early : get_late)(1 + i / 100);
        block = __atomic_exchange_n(&shelf[(random >> 16) % SHELF_SIZE], block, __ATOMIC_ACQ_REL);
        free(i % 10 ? block : get_resized(block, 300));
    }
    return NULL;
}

static void fork_and_allocate(void *inherited)
{
    pid_t child = fork();
    if (child == 0) {
        free(inherited);
        get(77);
        _exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

/* The argument is the number of forks meanwhile. */
static void threads(void)
{
    pthread_t traders[THREADS];
    void *own = get(500);
    for (uintptr_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&traders[i], NULL, trade, (void *)i) == 0);
    for (long i = argument(0); i > 0; i--)
        fork_and_allocate(own);
    for (int i = 0; i < THREADS; i++)
        pthread_join(traders[i], NULL);
    for (int i = 0; i < SHELF_SIZE; i++)
        free(shelf[i]);
}

enum { HANDLER_FORKS = 100 };

static volatile sig_atomic_t handler_forks, is_child;

UNHOOKED static void set_alarm(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
}

/* Of the children, some return at once, some make a call first, and some allocate and never return. */
UNHOOKED static void fork_in_handler(int number)
{
    (void)number;
    pid_t child = fork();
    if (child == 0) {
        is_child = 1;
        if (handler_forks % 4 == 0) {
            get_late(1000);
            _exit(0);
        }
        call_leaf(handler_forks % 2);
        return;
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    if (++handler_forks < HANDLER_FORKS)
        set_alarm();
}

/* It has no hooks, so that the signals fall in the allocator. Prints how often it has allocated. */
UNHOOKED static void forking_handler(void)
{
    long count = 0;
    free(get(10));
    signal(SIGALRM, fork_in_handler);
    for (set_alarm(); handler_forks < HANDLER_FORKS && !is_child; count += 2) {
        void *volatile block = malloc(10);
        block = realloc(block, 20);
        free(block);
    }
    if (is_child)
        _exit(0);
    fprintf(stderr, "%ld", count + 1);
}

static void handler(int number)
{
    (void)number;
    get(1);
}

static void coroutine(void)
{
    get(2);
}

UNHOOKED static void *unhooked_thread(void *unused)
{
    (void)unused;
    return malloc(100000);
}

static void places(void)
{
    static char stack[1 << 16];
    ucontext_t home, away;
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    away.uc_link = &home;
    makecontext(&away, coroutine, 0);
    swapcontext(&home, &away);
    shelf[0] = malloc(3);

    iflame_label_set("tenant", "a");
    get_late(4);
    iflame_label_clear("tenant");

    void *known = get_early(5);
    iflame_pause();
    free(known);
    void *unknown = get(1000);
    iflame_resume();
    free(unknown);
}

static void outside(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, unhooked_thread, NULL) == 0);
    pthread_join(thread, NULL);
}

APART static void descend(long levels)
{
    if (levels)
        descend(levels - 1);
    free(get(8));
}

static void deep(void)
{
    descend(4999);
}

static void many(void)
{
    static void *blocks[100000];
    for (int i = 0; i < 100000; i++)
        blocks[i] = get(16);
    for (int i = 0; i < 100000; i++)
        free(blocks[i]);
}

static void killed(void)
{
    get(123);
    free(get_early(1000));
    REQUIRE(iflame_snapshot("before.bin") == 0);
    get(7);
    raise(SIGKILL);
}

APART static void get_declared(const char *heap, char *block, size_t size, const char *type)
{
    iflame_heap_alloc(heap, block, size, type);
}

static void declared(void)
{
    char *chunk = get(1 << 22);
    for (size_t i = 0; i < 1024; i++)
        get_declared("arena", chunk + 4096 * i, 10, i % 2 ? "odd" : NULL);
    get_declared("pool", chunk, 7, "same address");
    iflame_heap_reset("arena", chunk + 4096, (size_t)4096 * 1022);
    iflame_heap_move("arena", chunk, chunk + 1);
    iflame_heap_free("arena", chunk);
    iflame_heap_realloc("arena", chunk + 1, chunk + 2, 25);
    iflame_heap_realloc("arena", chunk + 2, NULL, 1000);
    get_declared("typed", chunk, 3, "kept");
    get_declared("typed", chunk + 8, 4, NULL);
    iflame_heap_realloc("typed", chunk, chunk, 6);
    iflame_heap_realloc("typed", chunk + 8, NULL, 0);
    iflame_heap_free("never used", chunk);
    get_declared("pool", NULL, 1000, NULL);
    get_declared("pool", (char *)&arguments, 1, NULL);
    iflame_heap_reset("pool", NULL, SIZE_MAX);
}

int main(int argc, char **argv)
{
    OFFER(peak);
    OFFER(resized);
    OFFER(threads);
    OFFER(forking_handler);
    OFFER(places);
    OFFER(outside);
    OFFER(deep);
    OFFER(many);
    OFFER(killed);
    OFFER(declared);
}
