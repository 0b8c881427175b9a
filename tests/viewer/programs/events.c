/* Makes timelines whose contents are known. Its argument names the scenario. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for pthread_setname_np */
#endif

#include <iflame.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { NAP_MICROSECONDS = 30000, CHURN_CALLS = 300000, CROWD = 1000 };

static volatile int sink;
static pthread_barrier_t barrier;

static void nap(void)
{
    usleep(NAP_MICROSECONDS);
}

static void early(void)
{
    nap();
}

static void hostile(void) __asm__("\"</script><img src=x onerror='alert(1)'>\"");
static void hostile(void)
{
    IFLAME_ZONE("<b>zone\"\xff");
    nap();
}

static void late(void)
{
    nap();
    nap();
}

static void *run_helper(void *unused)
{
    pthread_setname_np(pthread_self(), "</script>\"\xff");
    iflame_label_set("request", "one");
    nap();
    iflame_label_set("request", "two");
    nap();
    return unused;
}

static void tell_story(void)
{
    early();
    iflame_mark("</script>mark\"\xff");
    hostile();
    iflame_pause();
    usleep(NAP_MICROSECONDS);
    iflame_resume();
    late();
    pthread_t helper;
    pthread_create(&helper, NULL, run_helper, NULL);
    pthread_join(helper, NULL);
}

static void tick(void)
{
    sink++;
}

static void churn(void)
{
    early();
    for (int i = 0; i < CHURN_CALLS; i++)
        tick();
}

static void *join_crowd(void *unused)
{
    pthread_barrier_wait(&barrier);
    tick();
    return unused;
}

static void gather_crowd(void)
{
    static pthread_t threads[CROWD];
    pthread_barrier_init(&barrier, NULL, CROWD);
    for (int i = 0; i < CROWD; i++)
        if (pthread_create(&threads[i], NULL, join_crowd, NULL) != 0)
            _exit(1);
    for (int i = 0; i < CROWD; i++)
        pthread_join(threads[i], NULL);
}

static void linger(void)
{
    pthread_setname_np(pthread_self(), "<img src=x>\"\xff");
    tell_story(); /* a running thread's name is read as its tree grows */
    pause();
}

int main(int argc, char **argv)
{
    const char *scenario = argc > 1 ? argv[1] : "";
    if (strcmp(scenario, "churn") == 0)
        churn();
    else if (strcmp(scenario, "crowd") == 0)
        gather_crowd();
    else if (strcmp(scenario, "linger") == 0)
        linger();
    else
        tell_story();
    return 0;
}
