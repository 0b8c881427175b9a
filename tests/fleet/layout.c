/* What is pushed comes back the same: every weight, mark, name and tag. */
#include "tests/fleet/traces.h"

#include <stdlib.h>

static void assert_same(const char *options)
{
    const char *wanted = run("iflame-report trace.bin %s", options);
    ck_assert_int_gt(strlen(wanted), 0);
    ck_assert_str_eq(run("iflame-report pulled.bin %s", options), wanted);
}

START_TEST(a_real_profile_comes_back_without_its_program)
{
    server_start("");
    run("iflame-cc -O1 -pthread \"$SOURCE_ROOT\"/examples/server.c -o store && "
        "IFLAME_ALLOC=on IFLAME_TAGS=zone=north,release=1 ./store 60 3000");
    run(PUSH "trace.bin --tag release=2 && iflame-report trace.bin --trace -o saved.bin && rm store");
    assert_contains(run(PUSH "trace.bin --tag release=2 2>&1"), "the server had 1 already");
    run("mv trace.bin recorded.bin && mv saved.bin trace.bin");
    assert_pull_equals(
        "--where program=store --where zone=north --where release=2 --where host=\"$(uname -n)\" "
        "--from -1h --to now",
        "trace.bin");
    static const char *const weights[] = {"cpu", "blocked", "samples", "alloc-bytes", "alloc-count"};
    for (int i = 0; i < LENGTH(weights); i++)
        assert_same(text("--folded --weight %s", weights[i]));
    assert_same("--json | jq -c '.functions[] | [.id, .full_name, .module, .file, .line, .calls, .self_ns, "
                ".estimated]' | sort");
    assert_same("| grep -o '^[0-9,]* calls, [0-9,]* samples*, [0-9]* threads'");
    assert_contains(run("iflame-report pulled.bin --json"), "\"estimated\": true");
    assert_refused("iflame-report pulled.bin --weight peak-bytes", "a pulled trace has no peak-bytes");
    assert_refused("iflame-report pulled.bin --locks", "The database does not keep locks");
    assert_refused("iflame-report pulled.bin --weight contention", "The database does not keep locks");
    assert_lacks(shell("iflame-report pulled.bin --weight alloc-bytes").err, "no record");
    assert_contains(run("iflame-report pulled.bin --info"), "zone=north");
    run("for view in table tree svg html csv pprof speedscope callgrind trace; do "
        "iflame-report pulled.bin --$view -o out || exit 1; done");
    const char *report = run("iflame-report diff trace.bin pulled.bin --fail-on calls=0%%");
    assert_lacks(report, "arguments");
    ck_assert_str_eq(run("iflame-report pulled.bin --arguments | head -n 1"), "store\n");
    assert_lacks(report, "thread count");
    assert_refused(PULL "-o recorded.bin", "destroy a trace");
    assert_refused(PUSH "pulled.bin", "not the trace of one process");
}

static const char *const odd_texts[] = {
    "a b,c=d",     "back\\slash", "trailing\\", "\\,\\ \\=\\\\",   "two\nlines\r", "\"quoted\" 'twice'",
    "' OR '1'='1", "bad\xff\xc3", "%41 100%",   "\xe2\x82\xac\t#",
};

START_TEST(odd_names_stay_as_they_are)
{
    const char *path = "main";
    for (int i = 0; i < LENGTH(odd_texts); i++)
        path = text("%s;%s", path, odd_texts[i]);
    const char *huge = run("yes 'x\xe2\x82\xac\"\\' | head -n 30000 | tr -d '\\n'");
    const char *deep = text("main%s", run("yes ';f;g' | head -n 1000 | tr -d '\\n'"));
    save_made_up(
        "trace.bin",
        (struct made_up){
            1,
            1,
            RUN_EXITED,
            {{path, 1, 1}, {huge, 2, 2}, {deep, 3, 3}, {"main;wide", (UINT64_C(1) << 53) + 1, INT64_MAX}}});
    server_start("");
    run(PUSH "trace.bin");
    assert_pull_equals("", "trace.bin");
}

START_TEST(sums_past_64_bits_are_refused)
{
    for (uint32_t pid = 1; pid <= 3; pid++)
        save_made_up(text("%u.bin", pid),
                     (struct made_up){pid, 1, RUN_EXITED, {{"main", 1, (UINT64_C(1) << 61) * (pid + 1)}}});
    server_start("");
    assert_refused(PUSH "3.bin", "too large for InfluxDB");
    run(PUSH "1.bin 2.bin");
    assert_refused(PULL "-o pulled.bin", "too large for InfluxDB");
}

START_TEST(odd_tags_select_exactly_their_own)
{
    static const char *const keys[] = {"time",   "Time",  "path",     "tag_path",  "calls",
                                       "tagset", "_name", "_field",   "push_open", "where",
                                       "a b,c",  "k\\",   "\"'\n\xff"};
    save_made_up("trace.bin", (struct made_up){1, 1, RUN_EXITED, {{"main", 1, 1}}});
    server_start("");
    for (int i = 0; i < LENGTH(keys); i++) {
        setenv(text("TAG%d", i), text("%s=%s", keys[i], odd_texts[i % LENGTH(odd_texts)]), 1);
        run(PUSH "trace.bin --tag \"$TAG%d\"", i);
    }
    for (int i = 0; i < LENGTH(keys); i++)
        ck_assert_str_eq(pull_folded(text("--where \"$TAG%d\"", i), "calls"), "main 1\n");
    ck_assert_str_eq(pull_folded("--where time=", "calls"), text("main %d\n", LENGTH(keys) - 1));
    ck_assert_str_eq(pull_folded("--where \"$TAG0\" --where host=here --where time=", "calls"),
                     text("main %d\n", LENGTH(keys)));
    assert_contains(assert_refused(PULL "-o pulled.bin --where \"host=' OR '1'='1\"", "nothing matches"),
                    "  time = a b,c=d\n");
    assert_refused(PUSH "trace.bin --tag long=$(printf %070000d 0)", "a series key has room for");
}

START_TEST(a_bad_trace_is_named_and_the_others_are_sent)
{
    run("mkdir traces && echo junk >traces/1.bin");
    save_made_up("traces/2.bin", (struct made_up){1, 1, RUN_EXITED, {{"main", 1, 1}}});
    server_start("");
    const char *said = assert_refused(PUSH "traces missing.bin", "2 traces could not be pushed");
    assert_contains(said, "traces/1.bin");
    assert_contains(said, "missing.bin");
    assert_pull_equals("", "traces/2.bin");
    server_query("CREATE RETENTION POLICY brief ON test DURATION 1h REPLICATION 1 DEFAULT");
    assert_refused(PUSH "traces/2.bin", "older than what the database keeps");
}

START_TEST(the_example_draws_both_services)
{
    skip_unless_influxdb();
    run("\"$SOURCE_ROOT\"/examples/fleet.sh out");
    assert_contains(read_file("out/fleet.svg"), "run_worker");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, server_teardown);
    tcase_add_test(tests, a_real_profile_comes_back_without_its_program);
    tcase_add_test(tests, odd_names_stay_as_they_are);
    tcase_add_test(tests, sums_past_64_bits_are_refused);
    tcase_add_test(tests, odd_tags_select_exactly_their_own);
    tcase_add_test(tests, a_bad_trace_is_named_and_the_others_are_sent);
    tcase_add_test(tests, the_example_draws_both_services);
}
