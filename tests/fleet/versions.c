/* Later versions of InfluxDB, which Debian does not have. A relay answers as their source says that they do,
 * with the data of the real 1.6. */
#include "post/commands/fleet/influx/reply.h"
#include "tests/fleet/relay.h"
#include "tests/fleet/traces.h"

#include <signal.h>

#define OK "HTTP/1.0 200 OK\r\n\r\n"
#define QUERY_ERROR(message) OK "{\"results\":[{\"statement_id\":0,\"error\":\"" message "\"}]}"

static const char *answer_as_version_3(const struct request *request)
{
    if (request_is_write(request)) {
        server_query("CREATE DATABASE test");
        return relay_forward(request);
    }
    if (strstr(request->body, "CREATE"))
        return QUERY_ERROR("datafusion error: This feature is not implemented: CREATE DATABASE");
    char *body = strstr(relay_forward(request), "\r\n\r\n") + 4;
    if (strstr(body, "database not found"))
        return QUERY_ERROR("Database test not found");
    if (strstr(request->target, "chunked=true") && !strstr(body, "\"series\""))
        return OK;
    for (char *newline; (newline = strchr(body, '\n'));)
        memmove(newline, newline + 1, strlen(newline));
    return text(OK "%s", body);
}

static int run_with_version_3(const char *command)
{
    pid_t client = spawn("%s --retry-for 0 2>said", command);
    for (struct request request; relay_take(&request, client);)
        relay_answer(&request, answer_as_version_3(&request));
    return wait_for(client);
}

static void save_trace(void)
{
    save_made_up("trace.bin",
                 (struct made_up){1, 10, RUN_EXITED, {{"main;a}\"{", 1, 10}, {"main;b\\", 2, 20}}});
}

START_TEST(version_3_takes_and_gives_exact_sums)
{
    server_start("");
    relay_open();
    save_trace();
    ck_assert_int_eq(run_with_version_3(RELAYED_PULL "-o pulled.bin"), 2);
    assert_contains(read_file("said"), "Database test not found\n  Check --db.");

    ck_assert_int_eq(run_with_version_3(RELAYED_PUSH "trace.bin"), 0);
    assert_contains(read_file("said"), "created the database test");
    ck_assert_str_eq(run("grep -c 'warning: .*overwritten' said"), "1\n");
    ck_assert_int_eq(run_with_version_3(RELAYED_PUSH "trace.bin"), 0);
    assert_contains(read_file("said"), "the server had 1 already");
    assert_pull_equals("", "trace.bin");

    ck_assert_int_eq(run_with_version_3(RELAYED_PULL "-o relayed.bin"), 0);
    ck_assert_str_eq(run("iflame-report relayed.bin --folded"), run("iflame-report trace.bin --folded"));
    ck_assert_int_eq(run_with_version_3(RELAYED_PULL "-o none.bin --where release=9"), 2);
    assert_contains(read_file("said"), "nothing matches");
}

/* The worst that version 3 allows itself: no entry of the ledger is ever closed. */
START_TEST(a_server_that_keeps_the_first_value_is_noticed_and_doubles_nothing)
{
    server_start("");
    relay_open();
    save_trace();
    run("cp trace.bin copy.bin");
    pid_t pusher = spawn(RELAYED_PUSH "trace.bin copy.bin trace.bin 2>said");
    for (struct request request; relay_take(&request, pusher);)
        relay_answer(&request, strstr(request.body, " push_open=0i") ? "HTTP/1.0 204 No Content\r\n\r\n"
                                                                     : relay_forward(&request));
    ck_assert_int_eq(wait_for(pusher), 0);
    ck_assert_str_eq(run("grep -c 'warning: .*overwritten' said"), "1\n");
    assert_contains(run(PULL "-o pulled.bin 2>&1"), "unfinished");
    ck_assert_str_eq(run("iflame-report pulled.bin --folded"), run("iflame-report trace.bin --folded"));
    assert_lacks(run(PUSH "trace.bin 2>&1"), "warning");
}

/* To take it for an empty result would send the trace a second time. */
START_TEST(a_reply_that_lost_its_body_is_not_believed)
{
    server_start("");
    relay_open();
    save_trace();
    run(PUSH "trace.bin");
    pid_t pusher = spawn(RELAYED_PUSH "trace.bin 2>said");
    for (struct request request; relay_take(&request, pusher);) {
        ck_assert(!request_is_write(&request));
        relay_answer(&request, strstr(request.target, "chunked=true") ? OK : relay_forward(&request));
    }
    ck_assert_int_eq(wait_for(pusher), 0);
}

START_TEST(chunks_may_break_at_any_byte)
{
    static const char chunks[] =
        "{\"results\":[{\"series\":[{\"columns\":[\"}\"],\"values\":[[\"\\\"}\\\\\"]]}],\"partial\":true}]}"
        "{\"results\":[{\"series\":[{\"columns\":[\"{\"],\"values\":[[1],[2]]}]}]}";
    struct reply reply = {0};
    for (const char *byte = chunks; *byte; byte++) {
        ck_assert(!reply.is_whole);
        ck_assert(reply_feed(&reply, byte, 1));
    }
    ck_assert(reply_feed(&reply, "\r\n", 2) && reply.is_whole);
    ck_assert_int_eq(reply.row_count, 3);
    reply_clear(&reply);
}

static const struct {
    const char *message, *remedy;
    bool is_hopeless;
} refusals[] = {
    {"partial write: points beyond retention policy dropped=1", "older than", true},
    {"partial write: dropped 1 points outside retention policy of duration 1h0m0s", "older than", true},
    {"data in table iflame_push is outside of the retention period", "older than", true},
    {"partial write: dropped 0 points outside retention policy of duration 168h0m0s and 1 points outside "
     "write "
     "window - dropped because it violates a Write Window Upper Bound",
     "Set the clocks", false},
    {"Query would scan 432 Parquet files, exceeding the file limit", "--query-file-limit", false},
    {"something new", "The server has answered", false},
};

/* It is stopped at the first refusal, and its last round tells whether it tries that trace again. */
START_TEST(a_pusher_gives_up_only_what_is_too_old)
{
    relay_open();
    save_trace();
    run("mkdir traces && mv trace.bin traces/");
    pid_t pusher = spawn(RELAYED_PUSH "traces --every 10ms 2>said");
    int writes = 0;
    for (struct request request; relay_take(&request, pusher);) {
        bool is_write = request_is_write(&request);
        if (is_write && ++writes == 1)
            kill(pusher, SIGTERM);
        relay_answer(&request, is_write
                                   ? text("HTTP/1.0 400 No\r\n\r\n{\"error\":\"%s\"}", refusals[_i].message)
                                   : OK "{\"results\":[{\"statement_id\":0}]}");
    }
    ck_assert_int_eq(wait_for(pusher), 2);
    ck_assert_int_eq(writes, refusals[_i].is_hopeless ? 1 : 2);
    assert_contains(read_file("said"), refusals[_i].remedy);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, server_teardown);
    tcase_add_test(tests, version_3_takes_and_gives_exact_sums);
    tcase_add_test(tests, a_server_that_keeps_the_first_value_is_noticed_and_doubles_nothing);
    tcase_add_test(tests, a_reply_that_lost_its_body_is_not_believed);
    tcase_add_test(tests, chunks_may_break_at_any_byte);
    tcase_add_loop_test(tests, a_pusher_gives_up_only_what_is_too_old, 0, LENGTH(refusals));
}
