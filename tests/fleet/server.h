/* A real influxd on loopback, and other processes that a test starts. None outlives its test. */
#ifndef IFLAME_TESTS_FLEET_SERVER_H
#define IFLAME_TESTS_FLEET_SERVER_H

#include "tests/support/harness.h"

#include <stdbool.h>
#include <sys/types.h>

/* For shell commands. $URL is the server's. */
#define PUSH "iflame-fleet push --url \"$URL\" --db test "
#define PULL "iflame-fleet pull --url \"$URL\" --db test "

extern unsigned server_port;

/* Skips the test if InfluxDB has not been fetched. server_start() calls this. */
void skip_unless_influxdb(void);

/* Starts it on a new port, with the data that it had. `settings` are assignments for scripts/influxdb.sh. */
void server_start(const char *settings);
void server_kill(void);
void server_restart(void);

/* A checked fixture's teardown. */
void server_teardown(void);

/* Runs a statement on the database "test", and returns the reply as CSV, without its heading. */
const char *server_query(const char *statement);
void server_write(const char *lines);

/* Starts a shell command, which should `exec` its program. */
PRINTF_LIKE pid_t spawn(const char *format, ...);
bool has_ended(pid_t pid);

/* Returns what shell() would. */
int wait_for(pid_t pid);

/* Pulls into pulled.bin, and gives its folded stacks. */
const char *pull_folded(const char *options, const char *weight);

/* Fails unless a pull has the same folded counts and times as the inputs have together, and no warning
 * but of samples that they lost. */
void assert_pull_equals(const char *options, const char *inputs);

/* Fails unless the command exits with 2 and says `words`. Returns all that it said. */
const char *assert_refused(const char *command, const char *words);

#endif
