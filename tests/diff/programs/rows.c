/* rows ROWS LOOKUPS [POLLS [WHAT]]: looks up LOOKUPS times in each row. WHAT is "cache", "fork" or "thread".
 * The variable ROWS overrides the argument.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile block;

static void compare(void)
{
}

static void lookup(void)
{
    compare();
    compare();
    block = malloc(100);
    free(block);
}

static void parse_row(int lookups)
{
    while (lookups--)
        lookup();
}

static void poll_once(void)
{
}

static void *fill_cache(void *unused)
{
    compare();
    return unused;
}

int main(int argc, char **argv)
{
    const char *what = argc > 4 ? argv[4] : "";
    const char *row_count = getenv("ROWS");
    for (int rows = atoi(row_count ? row_count : argv[1]); rows > 0; rows--)
        parse_row(atoi(argv[2]));
    for (int polls = argc > 3 ? atoi(argv[3]) : 0; polls > 0; polls--)
        poll_once();
    pthread_t thread;
    if (strcmp(what, "thread") == 0 && pthread_create(&thread, NULL, fill_cache, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(what, "cache") == 0 || (strcmp(what, "fork") == 0 && fork() == 0))
        fill_cache(NULL);
    wait(NULL);
    return 0;
}
