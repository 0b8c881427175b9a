/* Nothing is lost or doubled, whatever fails and whoever else pushes. */
#include "tests/fleet/relay.h"
#include "tests/fleet/traces.h"

#include <signal.h>
#include <stdlib.h>

static bool carries_paths(const struct request *request)
{
    return strncmp(request->body, "iflame,", strlen("iflame,")) == 0;
}

/* TEST_TRACE names a trace to use instead, such as Duktape's, which takes the server too long for CI. */
START_TEST(a_server_killed_at_every_kind_of_write_loses_nothing)
{
    const char *trace = getenv("TEST_TRACE");
    server_start(trace ? "" : "HTTP_SETTINGS=max-body-size=30000");
    if (!trace) {
        build_service();
        run("echo 4 | ../service");
        trace = "trace.bin";
    }
    relay_open();
    pid_t pusher = spawn(RELAYED_PUSH "'%s' --retry-for 10m 2>said", trace);
    int batches = 0, kills = 0;
    const char *interrupted = "";
    for (struct request request; relay_take(&request, pusher);) {
        bool is_new = request_is_write(&request) && strcmp(request.body, interrupted) != 0;
        /* The second batch never arrives. All else is stored, and only its acknowledgement is lost. */
        const char *reply = is_new && carries_paths(&request) && batches == 1 ? "" : relay_forward(&request);
        if (is_new && !strstr(reply, " 413 ") && (!carries_paths(&request) || batches++ < 2)) {
            server_restart();
            kills++;
            interrupted = request.body;
            reply = "";
        }
        relay_answer(&request, reply);
    }
    ck_assert_int_eq(wait_for(pusher), 0);
    ck_assert_int_gt(batches, 2);
    ck_assert_int_ge(kills, 7);
    assert_contains(read_file("said"), "trying again");
    assert_pull_equals("", text("'%s'", trace));
}

/* Relays `count` requests and holds the next. Returns false if the client ends before that. */
static bool relay_until(int count, struct request *request, pid_t client)
{
    for (; relay_take(request, client); relay_answer(request, relay_forward(request)))
        if (count-- == 0)
            return true;
    return false;
}

START_TEST(a_pusher_killed_at_every_step_is_made_up_for)
{
    server_start("");
    relay_open();
    service_start("");
    service_work(1);
    run(PUSH "trace.bin");
    int halved = 0;
    for (int step = 0;; step++) {
        service_work(1 + step % 2);
        pid_t pusher = spawn(RELAYED_PUSH "trace.bin 2>said");
        struct request request;
        if (!relay_until(step, &request, pusher)) {
            ck_assert_int_eq(wait_for(pusher), 0);
            break;
        }
        if (carries_paths(&request) && ++halved)
            *strchr(request.body + strlen(request.body) / 2, '\n') = '\0';
        relay_forward(&request);
        kill(pusher, SIGKILL);
        wait_for(pusher);
        relay_answer(&request, "");
        if (carries_paths(&request))
            assert_contains(run(PULL "-o pulled.bin 2>&1"), "a push was unfinished");
    }
    ck_assert_int_gt(halved, 0);
    ck_assert_str_eq(pull_folded("", "calls"), run("iflame-report --folded --weight calls"));
    service_work(2);
    service_stop();
    run(PUSH "trace.bin");
    assert_contains(run("cp trace.bin copy.bin && " PUSH "trace.bin copy.bin 2>&1"),
                    "the server had 2 already");
    assert_pull_equals("", "trace.bin");
}

static struct made_up small(uint32_t pid, uint64_t seconds, enum run_ending ending, uint64_t calls)
{
    return (struct made_up){pid, seconds, ending, {{"main", 1, 5}, {"main;work", calls, 10 * calls}}};
}

/* The second pusher does all its work between two requests of the first. It has another process with the same
 * tags and times, or the same trace, or a later state of the same process. */
START_TEST(two_pushers_may_meet_at_every_step)
{
    static const char *const wanted[] = {"first.bin second.bin", "first.bin", "second.bin"};
    save_made_up("first.bin", small(1, 10, _i == 2 ? RUN_SNAPSHOT : RUN_EXITED, 3));
    save_made_up("second.bin", small(_i == 0 ? 2 : 1, _i == 2 ? 20 : 10, RUN_EXITED, _i == 1 ? 3 : 40));
    server_start("");
    server_query("CREATE DATABASE test");
    relay_open();
    int step = 0;
    for (bool has_met = true; has_met; step++) {
        pid_t first = spawn(RELAYED_PUSH "first.bin --tag step=%d 2>said", step);
        struct request request;
        has_met = relay_until(step, &request, first);
        run(PUSH "second.bin --tag step=%d", step);
        if (has_met)
            relay_answer(&request, relay_forward(&request));
        ck_assert_int_eq(relay_finish(first), 0);
        /* Only whoever has the later state can take back what the other added to it. */
        if (_i == 2)
            run(PUSH "second.bin --tag step=%d", step);
    }
    ck_assert_int_gt(step, 8);
    assert_pull_equals("", run("for i in $(seq %d); do printf '%s '; done", step, wanted[_i]));
}

START_TEST(processes_add_no_series)
{
    server_start("");
    run("mkdir traces");
    for (uint32_t pid = 1; pid <= 10; pid++)
        save_made_up(text("traces/%u.bin", pid), small(pid, 10, RUN_EXITED, pid));
    run(PUSH "traces/1.bin");
    const char *series = server_query("SHOW SERIES");
    assert_contains(series, "path=");
    assert_contains(run(PUSH "traces 2>&1"), "pushed 9 traces; the server had 1 already");
    ck_assert_str_eq(server_query("SHOW SERIES"), series);
    ck_assert_str_eq(pull_folded("", "calls"), "main 10\nmain;work 55\n");
    assert_contains(run("iflame-report pulled.bin"), "10 threads");
}

START_TEST(shrunk_times_and_new_names_end_as_the_last_trace_has_them)
{
    save_made_up("1.bin",
                 (struct made_up){1, 10, RUN_SNAPSHOT, {{"main;a+0x10;f", 5, 50}, {"main;g", 1, 900}}});
    save_made_up("2.bin",
                 (struct made_up){1, 20, RUN_SNAPSHOT, {{"main;a+0x10;f", 7, 70}, {"main;g", 2, 600}}});
    save_made_up("3.bin", (struct made_up){1, 30, RUN_EXITED, {{"main;named;f", 8, 80}, {"main;g", 2, 500}}});
    server_start("");
    run(PUSH "1.bin && " PUSH "2.bin");
    assert_contains(run(PUSH "1.bin 2>&1"), "a later state of 1");
    run(PUSH "3.bin && " PUSH "2.bin");
    assert_pull_equals("", "3.bin");
    assert_lacks(run("iflame-report pulled.bin --tree"), "0x10");
    assert_pull_equals("--to @1700000020", "1.bin");

    ck_assert_str_eq(pull_folded("--from @1700000020 --to @1700000030", "calls"),
                     "main;a+0x10;f 2\nmain;g 1\n");
    assert_contains(run("iflame-report pulled.bin 2>&1"), "which adds 300 ns");
    assert_contains(run(PULL "-o pulled.bin --from @1700000030 2>&1"), "up to 7 calls from before it");
}

START_TEST(what_has_expired_is_not_sent_again)
{
    save_made_up("1.bin", small(1, 10, RUN_SNAPSHOT, 1000));
    save_made_up("2.bin", small(1, 4000, RUN_SNAPSHOT, 1020));
    save_made_up("3.bin", small(1, 4010, RUN_SNAPSHOT, 1023));
    save_made_up("4.bin", small(1, 4020, RUN_EXITED, 1027));
    server_start("");
    run(PUSH "1.bin && " PUSH "2.bin && " PUSH "3.bin");
    assert_pull_equals("", "3.bin");
    server_query("DELETE WHERE time < 1700001000s");
    run(PUSH "4.bin");
    ck_assert_str_eq(pull_folded("", "calls"), "main;work 27\n");
}

/* Relays until the pusher closes a ledger entry this many times. */
static void relay_pushes(int count, pid_t pusher)
{
    for (struct request request; count > 0; count -= strstr(request.body, " push_open=0i") != NULL) {
        ck_assert_msg(relay_take(&request, pusher), "it ended: %s", read_file("said"));
        relay_answer(&request, relay_forward(&request));
    }
}

START_TEST(every_follows_growth_new_files_and_new_runs_through_an_outage)
{
    server_start("");
    relay_open();
    run("mkdir watched kept");
    service_start("IFLAME_OUTPUT=watched/trace.bin");
    service_work(2);
    pid_t pusher = spawn(RELAYED_PUSH "watched --every 20ms --retry-for 0 2>said");
    relay_pushes(1, pusher);
    service_work(1);
    /* Someone else's push makes stale what this pusher remembers. */
    struct request held;
    ck_assert(relay_take(&held, pusher));
    run(PUSH "watched/trace.bin");
    relay_answer(&held, "");
    service_work(1);
    relay_pushes(2, pusher);
    ck_assert(relay_take(&held, pusher));
    ck_assert_str_eq(pull_folded("", "calls"), run("iflame-report watched --folded --weight calls"));

    /* Two more runs leave the first one's file without a name, and the second one's as trace.bin.old. */
    server_kill();
    service_work(3);
    service_stop();
    run("cp watched/trace.bin kept/0.bin && for i in 1 2; do echo $i | IFLAME_OUTPUT=watched/trace.bin "
        "../service && "
        "cp watched/trace.bin kept/$i.bin; done && echo 11 | IFLAME_OUTPUT=watched/new.bin ../service && "
        "cp watched/new.bin kept/");
    relay_answer(&held, "");
    server_start("");
    relay_pushes(4, pusher);

    /* The last round sends what came since the one before. */
    run("echo 1 | IFLAME_OUTPUT=kept/last.bin ../service && cp kept/last.bin watched/.last");
    kill(pusher, SIGSTOP);
    run("mv watched/.last watched/last.bin");
    kill(pusher, _i ? SIGINT : SIGTERM);
    kill(pusher, SIGCONT);
    ck_assert_msg(relay_finish(pusher) == 0, "%s", read_file("said"));
    assert_pull_equals("", "kept");
}

START_TEST(a_restarted_pusher_finishes_the_run_that_became_old)
{
    server_start("");
    relay_open();
    service_start("");
    service_work(1);
    run(PUSH "trace.bin");
    service_work(2);
    service_stop();
    run("echo 1 | ../service && echo 1 | IFLAME_OUTPUT=other.bin ../service && "
        "echo 2 | IFLAME_OUTPUT=other.bin ../service");
    pid_t pusher = spawn(RELAYED_PUSH ". --every 1h 2>said");
    relay_pushes(3, pusher);
    /* It is read once more, but is no fourth trace. */
    run("touch -d yesterday other.bin");
    kill(pusher, SIGTERM);
    ck_assert_int_eq(relay_finish(pusher), 0);
    assert_contains(read_file("said"), "pushed 3 traces\n");
    assert_pull_equals("", "trace.bin.old trace.bin other.bin");
}

/* The server stores some of the points, and refuses the rest. */
START_TEST(a_limit_is_explained_and_the_push_goes_on_once_it_is_raised)
{
    static const char *const limits[] = {"max-values-per-tag", "max-series-per-database"};
    server_start(text("DATA_SETTINGS=%s=30 HTTP_SETTINGS=max-body-size=4000", limits[_i]));
    build_service();
    run("echo 3 | ../service");
    assert_refused(PUSH "trace.bin", text("Raise %s", limits[_i]));
    assert_contains(run(PULL "-o pulled.bin 2>&1"), "a push was unfinished");
    server_kill();
    server_start("");
    run(PUSH "trace.bin");
    assert_pull_equals("", "trace.bin");
}

START_TEST(workers_and_killed_processes_are_pushed_once)
{
    run("for name in endings sandbox; do iflame-cc -D_GNU_SOURCE -I\"$SOURCE_ROOT\" "
        "\"$SOURCE_ROOT\"/tests/runtime/programs/process/$name.c -lseccomp -o $name || exit; done");
    shell("export IFLAME_OUTPUT=traces/; ./sandbox fork_under_filter; ./endings fail_to_exec 0");
    server_start("");
    run(PUSH "traces && " PUSH "traces");
    const char *pulled = pull_folded("", "calls");
    assert_contains(pulled, "fork_under_filter;leaf 5\n");
    assert_contains(pulled, "fail_to_exec;leaf 5\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, server_teardown);
    tcase_add_test(tests, a_server_killed_at_every_kind_of_write_loses_nothing);
    tcase_add_test(tests, a_pusher_killed_at_every_step_is_made_up_for);
    tcase_add_loop_test(tests, two_pushers_may_meet_at_every_step, 0, 3);
    tcase_add_test(tests, workers_and_killed_processes_are_pushed_once);
    tcase_add_test(tests, processes_add_no_series);
    tcase_add_test(tests, shrunk_times_and_new_names_end_as_the_last_trace_has_them);
    tcase_add_test(tests, what_has_expired_is_not_sent_again);
    tcase_add_loop_test(tests, every_follows_growth_new_files_and_new_runs_through_an_outage, 0, 2);
    tcase_add_test(tests, a_restarted_pusher_finishes_the_run_that_became_old);
    tcase_add_loop_test(tests, a_limit_is_explained_and_the_push_goes_on_once_it_is_raised, 0, 2);
}
