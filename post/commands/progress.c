#include "post/commands/progress.h"

#include "post/commands/output.h"
#include "post/support/text.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { DELAY_US = 500 * 1000, PERIOD_US = 125 * 1000, COLUMNS_MIN = 16, SPINNER_AT = 1 };

/* Changed only while the timer's signal is blocked. */
static char line[1024];
static size_t line_length;

static bool is_running;
static volatile sig_atomic_t is_drawn;
static volatile sig_atomic_t turns;

static void draw(int signal_number)
{
    static const char spinner[] = {'|', '/', '-', '\\'};
    (void)signal_number;
    int saved_errno = errno;
    turns = (turns + 1) % (int)sizeof(spinner);
    line[SPINNER_AT] = spinner[turns];
    if (write(STDERR_FILENO, line, line_length) > 0)
        is_drawn = true;
    errno = saved_errno;
}

static void set_line(const char *text, size_t columns)
{
    sigset_t alarm;
    sigset_t before;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarm, &before);

    SCOPED(arena_deinit) struct arena arena = {0};
    text = text_shorten(&arena, text_escape(&arena, text, ""), columns - strlen("|  "));
    snprintf(line, sizeof(line), "\r| %.1000s\033[K", text);
    line_length = strlen(line);

    sigprocmask(SIG_SETMASK, &before, NULL);
}

static bool can_draw(void)
{
    const char *type = getenv("TERM");
    bool is_in_background = tcgetpgrp(STDERR_FILENO) != getpgrp();
    return !is_in_background && !(type && strcmp(type, "dumb") == 0);
}

void progress_show(const char *format, ...)
{
    size_t columns = terminal_columns(stderr);
    if (columns < COLUMNS_MIN || !can_draw())
        return;

    SCOPED_FREE char *text = FORMAT_ARGUMENTS(format);
    set_line(text, columns);

    if (!is_running) {
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = draw, .sa_flags = SA_RESTART}, NULL);
        setitimer(ITIMER_REAL,
                  &(struct itimerval){.it_value.tv_usec = DELAY_US, .it_interval.tv_usec = PERIOD_US}, NULL);
        is_running = true;
    }
}

void progress_hide(void)
{
    if (is_running)
        setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    if (is_drawn)
        fputs("\r\033[K", stderr);
    is_running = false;
    is_drawn = false;
}
