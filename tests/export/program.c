/* Makes a known number of calls, with recursion, a thread, a wait, a label, a mark and awkward names. */
#include <iflame.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

static volatile int sink;

static void leaf(void)
{
    sink++;
}

static void descend(int levels) /* NOLINT(misc-no-recursion) */
{
    if (levels > 1)
        descend(levels - 1);
    sink++;
}

static void *worker(void *unused)
{
    prctl(PR_SET_NAME, "odd \"\n\377");
    iflame_label_set("request", "get");
    for (int i = 0; i < 30; i++)
        leaf();
    iflame_label_clear("request");
    return unused;
}

int main(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, worker, NULL) != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    iflame_zone_begin("(1) two words;\n\377");
    for (int i = 0; i < 12; i++)
        leaf();
    iflame_zone_end();
    descend(100);
    iflame_mark("done");
    return usleep(30000);
}
