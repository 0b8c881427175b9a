/* Threads that keep each other waiting. The program prints "FUNCTION LEAST MOST" for each holder: the bounds,
 * by its own clock, on the nanoseconds of contention that the function caused. They hold on a busy machine
 * too. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#ifdef PLAIN
#define iflame_snapshot(path)
#define iflame_pause()
#define iflame_resume()
#else
#include <iflame.h>
#endif

#define APART __attribute__((noinline))

static pthread_mutex_t bank_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static mtx_t c11_lock;
static struct {
    char name[40];
    pthread_mutex_t lock;
} accounts[2];
static pthread_mutex_t *mutex = &bank_lock;
static const char *kind = "";

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static struct timespec in_ms(clockid_t clock, long ms)
{
    struct timespec time;
    clock_gettime(clock, &time);
    long ns = time.tv_nsec + ms * 1000000;
    return (struct timespec){time.tv_sec + ns / 1000000000, ns % 1000000000};
}

static int is(const char *name)
{
    return strcmp(kind, name) == 0;
}

static void take(void)
{
    struct timespec late = in_ms(is("clock") || is("clockwrite") ? CLOCK_MONOTONIC : CLOCK_REALTIME, 100000);
    int error = is("c11")          ? mtx_lock(&c11_lock)
                : is("c11timed")   ? mtx_timedlock(&c11_lock, &late)
                : is("write")      ? pthread_rwlock_wrlock(&table_lock)
                : is("clockwrite") ? pthread_rwlock_clockwrlock(&table_lock, CLOCK_MONOTONIC, &late)
                : is("timed")      ? pthread_mutex_timedlock(mutex, &late)
                : is("clock")      ? pthread_mutex_clocklock(mutex, CLOCK_MONOTONIC, &late)
                                   : pthread_mutex_lock(mutex);
    if (error)
        abort();
}

static void release(void)
{
    if (strstr(kind, "c11")     ? mtx_unlock(&c11_lock)
        : strstr(kind, "write") ? pthread_rwlock_unlock(&table_lock)
                                : pthread_mutex_unlock(mutex))
        abort();
}

APART static void make_mutex(pthread_mutex_t *lock)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, strstr(kind, "recursive")  ? PTHREAD_MUTEX_RECURSIVE
                                           : strstr(kind, "checking") ? PTHREAD_MUTEX_ERRORCHECK
                                           : is("adaptive")           ? PTHREAD_MUTEX_ADAPTIVE_NP
                                                                      : PTHREAD_MUTEX_NORMAL);
    pthread_mutexattr_setrobust(&attributes, strstr(kind, "robust") != NULL);
    pthread_mutexattr_setpshared(&attributes, is("shared"));
    pthread_mutexattr_setprotocol(&attributes,
                                  strstr(kind, "inherit") ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
    pthread_mutex_init(lock, &attributes);
}

/* One thread's wait for the lock, and its hold. */
struct turn {
    const char *holder;
    pthread_t thread;
    _Atomic int tid;
    long asked, seen_asleep, taken, released;
};

static void *begin_turn(struct turn *turn)
{
    turn->asked = now();
    turn->tid = gettid();
    return turn;
}

static int is_in_futex(int tid)
{
    char path[64], text[64] = "";
    snprintf(path, sizeof(path), "/proc/self/task/%d/stat", tid);
    int file = open(path, O_RDONLY);
    if (read(file, text, sizeof(text) - 1) < 0 || close(file))
        abort();
    return strstr(text, ") S") != NULL;
}

/* Returns once the thread sleeps on the lock, and not just briefly on one of the profiler's. */
static void start_waiter(struct turn *turn, void *(*routine)(void *))
{
    pthread_create(&turn->thread, NULL, routine, turn);
    for (int looks = 0; looks < 3; usleep(200))
        looks = turn->tid && is_in_futex(turn->tid) ? looks + 1 : 0;
    turn->seen_asleep = now();
}

static long overlap(long from, long to, long start, long end)
{
    long length = (to < end ? to : end) - (from > start ? from : start);
    return length > 0 ? length : 0;
}

static void print_bounds(const struct turn *turns, int count)
{
    for (const struct turn *holder = turns; holder < turns + count; holder++) {
        long before = 0, after = now(), least = 0, most = 0;
        for (const struct turn *other = turns; other < turns + count; other++) {
            before = other->released <= holder->taken && other != holder && other->released > before
                         ? other->released
                         : before;
            after = other->taken > holder->released && other->taken < after ? other->taken : after;
        }
        for (const struct turn *waiter = turns + 1; waiter < turns + count; waiter++) {
            least += overlap(waiter->seen_asleep, waiter->taken, holder->taken, holder->released);
            most += overlap(waiter->asked, waiter->taken, before, after);
        }
        printf("%s %ld %ld\n", holder->holder, least, most);
    }
}

#define DEFINE_HOLDER(name, ms)                                                                              \
    APART static void *name(void *argument)                                                                  \
    {                                                                                                        \
        struct turn *turn = begin_turn(argument);                                                            \
        take();                                                                                              \
        turn->taken = now();                                                                                 \
        turn->holder = #name;                                                                                \
        usleep(1000 * (ms));                                                                                 \
        turn->released = now();                                                                              \
        release();                                                                                           \
        return NULL;                                                                                         \
    }
DEFINE_HOLDER(deposit, 10)
DEFINE_HOLDER(withdraw, 30)
DEFINE_HOLDER(balance, 0)

APART static void inner_turn(void)
{
    take();
    usleep(10000);
    release();
}

/* Each waiter then holds the lock in its turn, so the last one's wait spans three holders. */
APART static void audit(int waiters)
{
    void *(*const routines[])(void *) = {deposit, withdraw, balance};
    struct turn turns[4] = {{.holder = "audit"}};
    take();
    turns[0].taken = now();
    for (int i = 0; i < waiters; i++)
        start_waiter(&turns[i + 1], routines[i]);
    if (is("recursive"))
        inner_turn();
    usleep(40000);
    turns[0].released = now();
    release();
    for (int i = 0; i < waiters; i++)
        pthread_join(turns[i + 1].thread, NULL);
    print_bounds(turns, waiters + 1);
}

APART static void *write_table(void *turn)
{
    begin_turn(turn);
    pthread_rwlock_wrlock(&table_lock);
    ((struct turn *)turn)->taken = now();
    pthread_rwlock_unlock(&table_lock);
    return NULL;
}

APART static void *read_late(void *argument)
{
    struct turn *turn = begin_turn(argument);
    pthread_rwlock_rdlock(&table_lock);
    turn->taken = now();
    usleep(30000);
    turn->seen_asleep = now();
    pthread_rwlock_unlock(&table_lock);
    turn->released = now();
    return NULL;
}

/* A writer waits for a reader, whom another joins for a while. */
APART static void read_long(void)
{
    struct turn writer = {0}, late = {0};
    pthread_rwlock_rdlock(&table_lock);
    start_waiter(&writer, write_table);
    usleep(60000);
    pthread_create(&late.thread, NULL, read_late, &late);
    pthread_join(late.thread, NULL);
    long end = now();
    pthread_rwlock_unlock(&table_lock);
    pthread_join(writer.thread, NULL);
    long least = (late.seen_asleep - late.taken) / 2, most = (late.released - late.asked) / 2;
    printf("read_late %ld %ld\nread_long %ld %ld\n", least, most, end - writer.seen_asleep - most,
           writer.taken - writer.asked - least);
}

APART static void *give_up(void *turn)
{
    struct timespec soon = in_ms(CLOCK_REALTIME, 200);
    begin_turn(turn);
    if (pthread_mutex_timedlock(mutex, &soon) != ETIMEDOUT)
        abort();
    ((struct turn *)turn)->taken = now();
    return NULL;
}

static sigjmp_buf escape;

static void leave_wait(int number)
{
    if (number == SIGUSR1)
        siglongjmp(escape, 1);
}

APART static void *wait_forever(void *turn)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    if (sigsetjmp(escape, 1) == 0 && begin_turn(turn))
        pthread_mutex_lock(mutex);
    ((struct turn *)turn)->taken = now();
    usleep(60000);
    return NULL;
}

/* The waiter leaves without the lock, which is then held for longer. */
APART static void outlast(void)
{
    struct turn waiter = {0};
    signal(SIGUSR1, leave_wait);
    pthread_mutex_lock(mutex);
    start_waiter(&waiter, is("timeout") ? give_up : wait_forever);
    usleep(30000);
    long end = now();
    if (is("jump"))
        pthread_kill(waiter.thread, SIGUSR1);
    if (is("cancel"))
        pthread_cancel(waiter.thread);
    pthread_join(waiter.thread, NULL);
    waiter.taken = waiter.taken ? waiter.taken : now();
    usleep(60000);
    pthread_mutex_unlock(mutex);
    printf("outlast %ld %ld\n", overlap(waiter.seen_asleep, end, 0, waiter.taken),
           waiter.taken - waiter.asked);
}

APART static void release_by_sleeping(void)
{
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    struct timespec soon = in_ms(CLOCK_REALTIME, 100);
    pthread_cond_timedwait(&condition, mutex, &soon);
}

APART static void consume(void)
{
    struct turn waiter = {0};
    pthread_mutex_lock(mutex);
    start_waiter(&waiter, balance);
    usleep(40000);
    long end = now();
    release_by_sleeping();
    pthread_mutex_unlock(mutex);
    pthread_join(waiter.thread, NULL);
    printf("release_by_sleeping %ld %ld\n", end - waiter.seen_asleep, waiter.taken - waiter.asked);
}

APART static void *transfer_back(void *turn)
{
    pthread_mutex_lock(&accounts[1].lock);
    begin_turn(turn);
    pthread_mutex_lock(&accounts[0].lock);
    return NULL;
}

static void *kill_later(void *turn)
{
    usleep(50000);
    start_waiter(turn, deposit);
    kill(getpid(), is("killed") ? SIGKILL : SIGTERM);
    return NULL;
}

APART static void transfer(void)
{
    static struct turn other, last;
    mutex = &accounts[1].lock;
    pthread_mutex_lock(&accounts[0].lock);
    start_waiter(&other, transfer_back);
    pthread_create(&(pthread_t){0}, NULL, kill_later, &last);
    pthread_mutex_lock(&accounts[1].lock);
}

/* Only the second part of the hold is in the trace, or after the snapshot. */
APART static void hold_in_two_parts(void)
{
    struct turn waiter = {0};
    if (is("pause"))
        iflame_pause();
    take();
    start_waiter(&waiter, balance);
    usleep(80000);
    long before = now();
    if (is("pause"))
        iflame_resume();
    else
        iflame_snapshot("early.bin");
    long after = now();
    usleep(40000);
    long end = now();
    release();
    pthread_join(waiter.thread, NULL);
    printf("hold_in_two_parts %ld %ld\n", end - after, waiter.taken - before);
}

static _Atomic int is_detained;

static void detain(int unused)
{
    (void)unused;
    for (is_detained = 1; is_detained;)
        usleep(10000); /* NOLINT(bugprone-signal-handler): it is only a system call */
}

#define DEFINE_BRIEF_HOLDER(name, ns)                                                                        \
    APART static void name(struct turn *turn)                                                                \
    {                                                                                                        \
        turn->holder = #name;                                                                                \
        pthread_mutex_lock(mutex);                                                                           \
        for (turn->taken = now(); (turn->released = now()) < turn->taken + (ns);)                            \
            continue;                                                                                        \
        pthread_mutex_unlock(mutex);                                                                         \
    }
DEFINE_BRIEF_HOLDER(hold_1_us, 1000)
DEFINE_BRIEF_HOLDER(hold_4_us, 4000)
DEFINE_BRIEF_HOLDER(hold_20_us, 20000)
DEFINE_BRIEF_HOLDER(hold_rarely, 5000000)

/* A signal handler keeps one thread in its wait throughout. The bounds leave 4% to chance. */
static void hold_briefly(void)
{
    void (*const holders[])(struct turn *) = {hold_1_us, hold_4_us, hold_20_us, hold_rarely};
    struct turn waiter = {0}, turns[4];
    long least[4] = {0}, most[4] = {0};
    signal(SIGUSR2, detain);
    take();
    start_waiter(&waiter, balance);
    pthread_kill(waiter.thread, SIGUSR2);
    while (!is_detained)
        usleep(200);
    release();
    for (long i = 1, last = 0, released = now(); i <= 100000; i++) {
        int next = i % 30000 == 0 ? 3 : rand() % 16 == 0 ? 2 : rand() % 3 == 0;
        holders[next](&turns[next]);
        least[next] += turns[next].released - turns[next].taken;
        most[next] += turns[next].released - released;
        most[last] += turns[next].taken - released;
        released = turns[last = next].released;
    }
    take();
    release();
    is_detained = 0;
    pthread_join(waiter.thread, NULL);
    for (int i = 0; i < 4; i++)
        printf("%s %ld %ld\n", turns[i].holder, least[i] / 100 * 96, most[i] / 100 * 104);
}

/* A wait that ends at once is enough to make a lock contended. */
static int contend(pthread_mutex_t *lock)
{
    return pthread_mutex_timedlock(lock, &(struct timespec){0, 0});
}

APART static void use_many(int count)
{
    pthread_mutex_t *locks = calloc(count, sizeof(pthread_mutex_t));
    for (int i = 0; i < count; i++) {
        pthread_mutex_lock(&locks[i]);
        contend(&locks[i]);
        pthread_mutex_unlock(&locks[i]);
    }
    free(locks);
}

APART static void make_again(pthread_mutex_t *lock)
{
    pthread_mutex_destroy(lock);
    pthread_mutex_init(lock, NULL);
}

static void *take_and_die(void *unused)
{
    printf(" %d", contend(mutex));
    printf(" %d", pthread_mutex_trylock(mutex));
    return unused;
}

static void in_thread(void *(*routine)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, routine, NULL);
    pthread_join(thread, NULL);
}

#define SHOW(call) (errno = 77, printf(" %d", call), printf("/%d", errno))

/* Whatever libc answers, on locks that are contended. */
static void print_results(void)
{
    static const char *const kinds[] = {"recursive",       "checking",         "robust",
                                        "robust checking", "robust recursive", "inherit checking",
                                        "robust inherit"};
    for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++) {
        printf("\n%s", kind = kinds[i]);
        make_mutex(mutex = &accounts[0].lock);
        SHOW(pthread_mutex_lock(mutex));
        in_thread(take_and_die);
        SHOW(pthread_mutex_trylock(mutex));
        if (strstr(kind, "recursive") || strstr(kind, "checking"))
            SHOW(pthread_mutex_lock(mutex));
        for (int j = 0; j < 4; j++)
            SHOW(pthread_mutex_unlock(mutex));
        SHOW(pthread_mutex_clocklock(mutex, CLOCK_THREAD_CPUTIME_ID, &(struct timespec){0, 0}));
        if (strstr(kind, "robust")) {
            in_thread(take_and_die);
            SHOW(pthread_mutex_lock(mutex));
            SHOW(pthread_mutex_unlock(mutex));
            SHOW(pthread_mutex_lock(mutex));
            SHOW(contend(mutex));
        }
        SHOW(pthread_mutex_destroy(mutex));
    }
    SHOW(pthread_rwlock_rdlock(&table_lock));
    SHOW(pthread_rwlock_timedwrlock(&table_lock, &(struct timespec){0, 0}));
    SHOW(pthread_rwlock_unlock(&table_lock));
    SHOW(pthread_rwlock_timedrdlock(&table_lock, &(struct timespec){0, -1}));
    SHOW(pthread_rwlock_wrlock(&table_lock));
    SHOW(pthread_rwlock_rdlock(&table_lock));
    SHOW(pthread_rwlock_wrlock(&table_lock));
}

int main(int argc, char **argv)
{
    kind = argc > 1 ? argv[1] : "";
    mtx_init(&c11_lock, mtx_timed);
    if (is("heap") || is("reused"))
        mutex = malloc(sizeof(pthread_mutex_t));
    make_mutex(mutex);
    if (is("results")) {
        print_results();
    } else if (is("readers")) {
        read_long();
    } else if (is("timeout") || is("jump") || is("cancel")) {
        outlast();
    } else if (is("condition")) {
        consume();
    } else if (is("deadlock") || is("killed")) {
        transfer();
    } else if (is("pause") || is("snapshot")) {
        hold_in_two_parts();
    } else if (is("brief")) {
        hold_briefly();
    } else if (is("many")) {
        use_many(atoi(argv[2]));
    } else {
        audit(is("one") ? 1 : 3);
    }
    fflush(stdout);
    if (is("reused")) {
        make_again(mutex);
        consume();
    }
    if (is("quiet")) {
        for (int i = 0; i < 200000; i++) {
            pthread_mutex_lock(mutex);
            pthread_mutex_unlock(mutex);
        }
        consume();
    }
    if (is("fork") && fork() == 0)
        consume();
    wait(NULL);
    return 0;
}
