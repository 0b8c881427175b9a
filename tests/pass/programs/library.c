/* Makes known numbers of library calls. With an argument it then hangs in one, or stops itself. */
#include <iflame.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void counted_elsewhere(void), alias_of_counted(void), plain_elsewhere(void);

static void *volatile block;
static char *volatile word = "word";
static volatile double angle = 1;
static volatile size_t sum;
static jmp_buf landing;

__attribute__((no_instrument_function, noinline)) static void left_out(void)
{
    sum += (size_t)getppid();
}

static int compare(const void *left, const void *right)
{
    sum += (size_t)getuid();
    return *(const int *)left - *(const int *)right;
}

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        block = malloc(1000 + (size_t)i % 5000);
        free(block);
        sum += strlen(word);
        if (i % 4 == 0)
            angle = cos(angle);
    }
}

static void leave(void)
{
    longjmp(landing, 1);
}

static void hang(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (write(STDOUT_FILENO, "ready\n", 6) == 6)
        pthread_mutex_lock(&lock);
}

static void spin(void)
{
    if (write(STDOUT_FILENO, "ready\n", 6) == 6)
        for (;;)
            sum++;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        (strcmp(argv[1], "hang") == 0 ? hang : spin)();
    churn(1000);
    iflame_snapshot("early.bin");
    churn(4000000);
    iflame_pause();
    churn(10);
    iflame_resume();
    for (int i = 0; i < 3; i++) {
        counted_elsewhere();
        alias_of_counted();
        plain_elsewhere();
        left_out();
    }
    int pair[] = {argc, 0};
    qsort(pair, 2, sizeof *pair, compare);
    iflame_zone_begin("zone");
    sum += (size_t)getpid();
    iflame_zone_end();
    if (!setjmp(landing))
        leave();
    exit(0);
}
