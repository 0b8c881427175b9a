/* One scenario for each way to use OpenMP, chosen by the first argument. Each checks its own results, since
 * the runtime handles the data of regions and tasks. */
#include <iflame.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define UNCOUNTED __attribute__((no_instrument_function))

static long total;

UNCOUNTED static void expect(long found, long wanted)
{
    if (found == wanted)
        return;
    fprintf(stderr, "%ld is not %ld\n", found, wanted);
    _Exit(1);
}

APART static void kernel(long amount)
{
    __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED);
}

static long brief(long number)
{
    return number + 1;
}

APART static void solve(void)
{
#pragma omp parallel for num_threads(3)
    for (long i = 0; i < 12; i++)
        kernel(brief(i));
}

APART static void again(void)
{
    solve();
}

APART static void regions(void)
{
    solve();
    solve();
    again();
    expect(total, 3L * 78);
}

APART static void schedules(void)
{
    long sum = 0;
#pragma omp parallel for num_threads(2) schedule(dynamic, 2)
    for (int i = 0; i < 10; i++)
        kernel(1);
#pragma omp parallel for num_threads(2) schedule(guided) reduction(+ : sum)
    for (int i = 0; i < 20; i++)
        sum += brief(i);
#pragma omp parallel for num_threads(2) schedule(runtime)
    for (int i = 0; i < 30; i++)
        kernel(1);
#pragma omp parallel sections num_threads(2)
    {
        kernel(1);
#pragma omp section
        kernel(1);
    }
    expect(total + sum, 42 + 210);
}

/* More variables than registers. */
APART static void shared(void)
{
    long a = total + 1, b = a + 1, c = b + 1, d = c + 1, e = d + 1, f = e + 1, g = f + 1, h = g + 1,
         i = h + 1;
    long j = i + 1, k = j + 1, l = k + 1, m = l + 1;
#pragma omp parallel num_threads(2)
#pragma omp critical
    kernel(a++ + b++ + c++ + d++ + e++ + f++ + g++ + h++ + i++ + j++ + k++ + l++ + m++);
    expect(total + a + m, 91 + 104 + 3 + 15);
}

APART static void inner(void)
{
#pragma omp parallel num_threads(3)
    kernel(1);
}

APART static void nested(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    inner();
    expect(total, 6);
}

APART static void share_loop(void)
{
#pragma omp for
    for (int i = 0; i < 8; i++)
        kernel(1);
}

APART static void barriers(void)
{
#pragma omp parallel num_threads(2)
    {
        share_loop();
        expect(__atomic_load_n(&total, __ATOMIC_RELAXED), 8);
    }
}

/* gcc copies it for a task by a function, into aligned memory. */
struct aligned {
    _Alignas(128) long number;
};

APART static void produce(void)
{
    for (int i = 0; i < 300; i++) {
        struct aligned block = {i};
#pragma omp task firstprivate(i)
        kernel(i);
#pragma omp task firstprivate(block)
        kernel(block.number);
#pragma omp task if (0)
        kernel(1);
    }
}

APART static void tasks(void)
{
#pragma omp parallel num_threads(3)
#pragma omp master
    produce();
    expect(total, 300L * 299 + 300);
}

APART static void task_loops(void)
{
    long sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp master
    {
        struct aligned block = {1};
#pragma omp taskloop num_tasks(5) firstprivate(block)
        for (long i = 0; i < 50; i++)
            kernel(i * block.number);
#pragma omp taskloop num_tasks(4) reduction(+ : sum)
        for (unsigned long long i = 0; i < (unsigned long long)total; i++)
            sum += (long)i;
#pragma omp task untied
        {
            kernel(0);
#pragma omp taskyield
            kernel(0);
        }
    }
    expect(sum, 1225L * 1224 / 2);
}

APART static void task_results(void)
{
    long sum = 0, value = 0;
    omp_event_handle_t event = 0;
#pragma omp parallel num_threads(2) reduction(task, + : sum)
#pragma omp master
    {
#pragma omp task in_reduction(+ : sum)
        sum += brief(4);
#pragma omp task depend(out : value) detach(event) shared(value)
        {
            value = 7;
            omp_fulfill_event(event);
        }
#pragma omp task depend(in : value) shared(value)
        kernel(value);
#pragma omp taskwait
    }
    expect(sum + total, 12);
}

APART static long fibonacci(int number) // NOLINT(misc-no-recursion)
{
    long first, second;
    if (number < 2)
        return number;
#pragma omp task shared(first)
    first = fibonacci(number - 1);
#pragma omp task shared(second)
    second = fibonacci(number - 2);
#pragma omp taskwait
    return first + second;
}

APART static void chain(int left, int waits) // NOLINT(misc-no-recursion)
{
    if (left == 0)
        return;
#pragma omp task
    chain(left - 1, waits);
    if (waits) {
#pragma omp taskwait
    }
}

APART static void recursion(void)
{
#pragma omp parallel num_threads(3)
#pragma omp master
    {
        expect(fibonacci(16), 987);
        chain(1000, 0);
        chain(300, 1);
    }
}

APART static void for_each(void (*each)(void))
{
#pragma omp parallel num_threads(2)
    each();
}

APART static void cell(void)
{
    kernel(1);
}

APART static void row(void)
{
    for_each(cell);
}

/* One function opens both regions, but that is no recursion of the program's. */
APART static void helper(void)
{
    omp_set_max_active_levels(2);
    for_each(row);
}

APART static void alone(void)
{
    omp_event_handle_t event = 0;
#pragma omp parallel num_threads(1)
#pragma omp task detach(event)
    omp_fulfill_event(event);
}

/* With OMP_CANCELLATION=true, one thread leaves while the others are at a barrier. */
APART static void cancelled(void)
{
#pragma omp parallel num_threads(3)
    {
        kernel(1);
        if (omp_get_thread_num() == 1) {
#pragma omp cancel parallel
        }
#pragma omp barrier
        kernel(1);
    }
    expect(total, 3);
}

APART static void league(void)
{
#pragma omp teams distribute parallel for num_teams(2) thread_limit(1) reduction(+ : total)
    for (long i = 0; i < 10; i++)
        total += brief(i);
    expect(total, 55);
}

APART static void labelled(void)
{
    iflame_label_set("phase", "first");
    solve();
    iflame_label_set("phase", "second");
    iflame_zone_begin("late");
    solve();
    iflame_zone_end();
}

APART static void resume_within(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        iflame_resume();
#pragma omp barrier
        kernel(1);
    }
}

APART static void paused(void)
{
    iflame_pause();
    resume_within();
}

APART static void forked(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
        if (fork() == 0) {
            kernel(1);
            _exit(0);
        }
        wait(NULL);
    }
}

APART static void killed(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        raise(SIGKILL);
}

UNCOUNTED static inline long cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

APART static void burn(long ms)
{
    for (long end = cpu_ms() + ms; cpu_ms() < end;)
        for (volatile int i = 0; i < 20000; i++)
            continue;
}

/* Thread 1 works for 240 ms, and the other for 40. Then the first works alone for 100. */
APART static void uneven(void)
{
    for (int round = 0; round < 4; round++) {
#pragma omp parallel num_threads(2)
        burn(omp_get_thread_num() == 1 ? 60 : 10);
    }
    burn(100);
}

APART static void sleep_in_team(int threads, int ms)
{
#pragma omp parallel num_threads(threads)
    usleep((unsigned)(1000 * ms / threads));
}

/* Each team shares its work evenly. The second line takes five times as long as the first. */
APART static void resized(void)
{
    for (int round = 0; round < 4; round++) {
        sleep_in_team(4, 20); /* the quick line */
        sleep_in_team(2, 100);
    }
}

APART static void crowded(void)
{
#pragma omp parallel num_threads(16)
    {
        kernel(1);
        usleep(omp_get_thread_num() == 11 ? 200000 : 10000);
    }
}

APART static void own_code(void)
{
#pragma omp parallel num_threads(2)
    {
        for (long end = cpu_ms() + 100; cpu_ms() < end;)
            for (volatile int i = 0; i < 100000; i++) /* the hot line */
                continue;
        usleep(20000);
        kernel(1);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"regions", regions},     {"schedules", schedules},   {"shared", shared},
        {"nested", nested},       {"barriers", barriers},     {"tasks", tasks},
        {"recursion", recursion}, {"task_loops", task_loops}, {"task_results", task_results},
        {"cancelled", cancelled}, {"league", league},         {"labelled", labelled},
        {"paused", paused},       {"forked", forked},         {"killed", killed},
        {"uneven", uneven},       {"own_code", own_code},     {"helper", helper},
        {"alone", alone},         {"resized", resized},       {"crowded", crowded},
    };
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
