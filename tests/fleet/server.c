#include "tests/fleet/server.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SCRIPT "\"$SOURCE_ROOT\"/scripts/influxdb.sh"
#define CURL "curl -q -sS --noproxy '*' --fail-with-body "

unsigned server_port;
static pid_t server;
static const char *server_settings;

pid_t spawn(const char *format, ...)
{
    char *command;
    va_list arguments;
    va_start(arguments, format);
    ck_assert_int_ge(vasprintf(&command, format, arguments), 0);
    va_end(arguments);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        /* A failed assertion ends the test without its teardown. */
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent) {
            closefrom(STDERR_FILENO + 1);
            execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        }
        _exit(127);
    }
    free(command);
    ck_assert_int_gt(child, 0);
    return child;
}

bool has_ended(pid_t pid)
{
    siginfo_t info = {0};
    ck_assert_int_eq(waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT), 0);
    return info.si_pid == pid;
}

int wait_for(pid_t pid)
{
    int status;
    ck_assert_int_eq(waitpid(pid, &status, 0), pid);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void skip_unless_influxdb(void)
{
    skip_unless(shell("PATH=$PATH:$SOURCE_ROOT/build/influxdb; command -v influxd").status == 0,
                "InfluxDB, from scripts/influxdb.sh fetch");
}

void server_start(const char *settings)
{
    skip_unless_influxdb();
    server_settings = settings;
    unsetenv("INFLUX_USERNAME");
    unsetenv("INFLUX_PASSWORD");
    unsetenv("INFLUX_TOKEN");
    unlink("server/log");
    server = spawn("exec env %s " SCRIPT " run server", settings);
    server_port = strtoul(run(SCRIPT " port server %d", server), NULL, 10);
    setenv("URL", text("http%s://127.0.0.1:%u", strstr(settings, "https") ? "s" : "", server_port), 1);
}

void server_kill(void)
{
    ck_assert_int_gt(server, 0);
    kill(server, SIGKILL);
    ck_assert_int_eq(wait_for(server), 128 + SIGKILL);
    server = 0;
}

void server_restart(void)
{
    server_kill();
    server_start(server_settings);
}

void server_teardown(void)
{
    if (server)
        server_kill();
}

const char *server_query(const char *statement)
{
    write_file("statement", statement);
    const char *reply =
        run(CURL "-H 'Accept: application/csv' \"$URL/query?db=test\" --data-urlencode q@statement");
    return reply + strcspn(reply, "\n") + (strchr(reply, '\n') != NULL);
}

void server_write(const char *lines)
{
    write_file("lines", lines);
    run(CURL "\"$URL/write?db=test\" --data-binary @lines");
}

const char *pull_folded(const char *options, const char *weight)
{
    return run(PULL "-o pulled.bin %s && iflame-report pulled.bin --folded --weight %s", options, weight);
}

static bool have_lost_samples(const char *inputs)
{
    return *run("iflame-report %s --json | jq '.. | .lost_samples? | numbers | select(. > 0)'", inputs);
}

void assert_pull_equals(const char *options, const char *inputs)
{
    const char *said = run(PULL "-o pulled.bin %s 2>&1", options);
    if (*said && have_lost_samples(inputs)) {
        write_file("warnings", said);
        said = run("sed '/ samples were lost, /d' warnings");
    }
    ck_assert_str_eq(said, "");
    run("for weight in calls time; do iflame-report %s --folded --weight $weight -o wanted && test -s wanted "
        "&& "
        "iflame-report pulled.bin --folded --weight $weight | diff wanted - || exit 1; done",
        inputs);
}

const char *assert_refused(const char *command, const char *words)
{
    struct outcome outcome = shell("%s", command);
    assert_contains(outcome.err, words);
    ck_assert_int_eq(outcome.status, 2);
    ck_assert_str_eq(outcome.out, "");
    return outcome.err;
}
