/* A program for the page's tests: threads, labels, recursion, a wait, a hot line and hostile names. */
#include <iflame.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned sink;

static void count(void)
{
    sink++;
}

static void weigh(int times)
{
    for (int i = 0; i < times; i++)
        count();
}

static void descend(int levels) /* NOLINT(misc-no-recursion) */
{
    if (levels > 1)
        descend(levels - 1);
    weigh(10);
}

/* Runs for a fifth of a second of its own, however busy the machine is. "</script><!--" stays text. */
static void spin(void)
{
    for (struct timespec now = {0}; now.tv_nsec < 200000000 && !now.tv_sec;) {
        for (int i = 0; i < 1000000; i++)
            sink += sink * 3; /* the hot line */
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    }
}

static void nap(void)
{
    usleep(20000);
}

static void serve(const char *kind, int times)
{
    iflame_label_set("request", kind);
    weigh(times);
    iflame_label_clear("request");
}

static void needle(void)
{
    sink++;
}

static void *work(void *name)
{
    prctl(PR_SET_NAME, name);
    serve("buy", 30000);
    serve("</script>&=.\"\377", 10000);
    return NULL;
}

static void close_up(void)
{
    IFLAME_ZONE("</script><img src=x onerror='alert(1)'>\"\377");
    weigh(5000);
}

int main(void)
{
    static char names[][16] = {"clerk", "</script>\"\377"};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        if (pthread_create(&threads[i], NULL, work, names[i]) != 0 || pthread_join(threads[i], NULL) != 0)
            return 1;
    weigh(20000);
    descend(60);
    iflame_snapshot("early.bin");
    weigh(7000);
    close_up();
    spin();
    for (int i = 0; i < 5; i++)
        nap();
    needle();
    return 0;
}
