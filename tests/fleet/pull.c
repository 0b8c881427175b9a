/* Selecting, and replies that are not what they should be. */
#include "post/commands/fleet/support/times.h"
#include "tests/fleet/relay.h"
#include "tests/fleet/traces.h"

#include <stdlib.h>
#include <time.h>

static void push_two_releases(void)
{
    save_made_up("1.bin", (struct made_up){1, 10, RUN_EXITED, {{"main;a", 1, 10}, {"main;b", 2, 20}}});
    save_made_up("2.bin", (struct made_up){2, 900000, RUN_EXITED, {{"main;a", 4, 40}, {"main;c", 8, 80}}});
    run(PUSH "1.bin --tag release=1 && " PUSH "2.bin --tag release=2");
}

START_TEST(tags_and_times_select)
{
    server_start("");
    assert_refused(PULL "-o pulled.bin", "database not found");
    server_query("CREATE DATABASE test");
    assert_refused(PULL "-o pulled.bin", "holds no profiles");
    push_two_releases();
    assert_pull_equals("", "1.bin 2.bin");
    assert_contains(shell("iflame-report pulled.bin --by-process").err, "is the sum of 2 processes");
    assert_refused(PUSH "1.bin --db a/b", "invalid name");
    assert_pull_equals("--where release=1 --where release=2", "1.bin 2.bin");
    assert_pull_equals("--to 2023-11-15", "1.bin");
    assert_pull_equals("--from 2023-11-14T22:13:30.000000001Z", "2.bin");
    assert_pull_equals("--where release=1 --from 2023-11-14T22:13:30Z", "1.bin");
    run(PULL "--where release=2 -o - >after.bin");
    ck_assert_int_eq(shell("iflame-report diff pulled.bin after.bin --fail-on calls=5%%").status, 1);

    const char *said = assert_refused(PULL "-o none.bin --where release=1 --from 1h", "nothing matches");
    assert_contains(said, "  release = 1, 2\n");
    assert_contains(said, "  host = here\n");
    assert_contains(said, "is from 2023-11-14T22:13:30Z");
    assert_lacks(said, "tagset");
    run("test ! -e none.bin");
}

START_TEST(lower_bounds_stay_marked)
{
    server_start("");
    write_file("app.c", "#include <signal.h>\nint main(void) { raise(SIGKILL); }\n");
    run("iflame-cc app.c && { ./a.out; " PUSH "trace.bin; } && " PULL "-o pulled.bin");
    const char *json = run("iflame-report --json pulled.bin");
    assert_contains(json, "\"self_lower_bound\": true");
    assert_contains(json, "\"duration_lower_bound\": true");
}

/* Each reply in turn is cut after a whole chunk, within one, and before the first. The last is asked for
 * again in one piece, and that is cut too. */
START_TEST(a_cut_reply_is_an_error)
{
    server_start("");
    push_two_releases();
    relay_open();
    write_file("pulled.bin", "earlier");
    int cuts = 0;
    for (int trial = 0;; trial++) {
        pid_t puller = spawn(RELAYED_PULL "-o pulled.bin --retry-for 0 2>said");
        int step = 0;
        for (struct request request; relay_take(&request, puller); step++) {
            char *reply = (char *)relay_forward(&request), *body = strstr(reply, "\r\n\r\n") + 4;
            reply[strlen(reply) - 1] = '\0';
            char *last = strrchr(reply, '\n') + 1;
            char *const ends[] = {last, last + strlen(last) - 1, body};
            if (step == trial / 3 || !strstr(request.target, "chunked")) {
                cuts += trial % 3 == 0 && last > body;
                *ends[trial % 3] = '\0';
            }
            relay_answer(&request, reply);
        }
        ck_assert_int_eq(wait_for(puller), step > trial / 3 ? 2 : 0);
        if (step <= trial / 3)
            break;
        assert_contains(read_file("said"), "the reply is cut short");
        ck_assert_str_eq(read_file("pulled.bin"), "earlier");
    }
    ck_assert_int_ge(cuts, 3);
}

START_TEST(an_error_within_a_reply_is_one)
{
    server_start("QUERY_SETTINGS=max-select-series=2");
    push_two_releases();
    assert_refused(PULL "-o pulled.bin", "max-select-series");
    run("test ! -e pulled.bin");
}

START_TEST(statsd_jvm_profiler_is_read)
{
    server_start("");
    server_query("CREATE DATABASE test");
    server_write("cpu.trace.org-a-Job$1-run-12.org-a-Main-main-5,prefix=it's,time_zone=a\\b value=3i 1000\n"
                 "cpu.trace.org-a-Job$1-run-12.org-a-Main-main-5,prefix=it's,time_zone=a\\b value=4i 2000\n"
                 "cpu.trace.org-a-Job$1-run-12.org-a-Main-main-5,prefix=other value=100i 2000\n"
                 "cpu.trace.org-a-Job$1-run-14.org-a-Main-main-6,prefix=it's value=10 1000\n"
                 "cpu.trace.java-io-File-<init>--2.org-a-Main-main-5,prefix=it's value=2i 1000\n"
                 "cpu.trace.org-a-Main-main,prefix=it's value=1i 1000\n"
                 "cpu.trace.7,prefix=it's value=7i 1000\n"
                 "heap.total.used,prefix=it's value=99i 1000\n");
    ck_assert_str_eq(
        pull_folded("--where \"prefix=it's\"", "samples"),
        "org.a.Main.main 1\norg.a.Main.main;java.io.File.<init> 2\norg.a.Main.main;org.a.Job$1.run 17\n");
    assert_contains(run("iflame-report pulled.bin --folded --lines"),
                    "org.a.Main.main:5;org.a.Job$1.run:12 7\n");
    ck_assert_str_eq(pull_folded("--where 'time_zone=a\\b' --from @0.000002", "samples"),
                     "org.a.Main.main;org.a.Job$1.run 4\n");
    assert_refused(PULL "-o pulled.bin --where prefix=none", "  prefix = it's, other\n");
    push_two_releases();
    assert_pull_equals("", "1.bin 2.bin");
    assert_contains(pull_folded("--layout statsd-jvm-profiler", "samples"), "run 117\n");
    assert_refused(PULL "-o pulled.bin --layout other", "Choose from: iflame, statsd-jvm-profiler");
}

START_TEST(times_are_read_as_people_write_them)
{
    static const struct {
        const char *text;
        int64_t ms; /* from now */
    } times[] = {
        {"now", 0},
        {"now() - 1h30m", -5400000},
        {"now+1d", 86400000},
        {"-2h", -7200000},
        {"1.5s", -1500},
        {"1w ago", -604800000},
        {"1700000001", 1000},
        {"@1700000000.25", 250},
        {"1700000000.007", 7},
        {"2023-11-14T22:13:20Z", 0},
        {"2023-11-14T23:43:20.5+01:30", 500},
        {"2023-11-14 22:13 UTC", -20000},
        {"2023-11-14 17:13:20", 0},
        {"2023-11-15", 24400000},
    };
    static const char *const wrong[] = {"",
                                        "2023",
                                        "20231114",
                                        "1",
                                        "h",
                                        "1x",
                                        "1e3s",
                                        "nowhere",
                                        "2023-02-30",
                                        "23-11-14",
                                        "9999-01-01",
                                        "2023-11-14T25",
                                        "999999999w",
                                        "1h later",
                                        "now-",
                                        "1700000000007",
                                        "@1700000000007000",
                                        "1700000000007000000"};
    setenv("TZ", "EST5", 1);
    tzset();
    int64_t now = MADE_UP_START * NS_PER_SECOND, moment;
    for (int i = 0; i < LENGTH(times); i++)
        ck_assert_msg(parse_moment(times[i].text, now, &moment) && moment == now + times[i].ms * 1000000,
                      "%s", times[i].text);
    for (int i = 0; i < LENGTH(wrong); i++)
        ck_assert_msg(!parse_moment(wrong[i], now, &moment), "%s", wrong[i]);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, server_teardown);
    tcase_add_test(tests, tags_and_times_select);
    tcase_add_test(tests, lower_bounds_stay_marked);
    tcase_add_test(tests, a_cut_reply_is_an_error);
    tcase_add_test(tests, an_error_within_a_reply_is_one);
    tcase_add_test(tests, statsd_jvm_profiler_is_read);
    tcase_add_test(tests, times_are_read_as_people_write_them);
}
