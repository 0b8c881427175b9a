/* The views of real programs: threads, jumps, crashes, merged runs, and traces that lack something. */
#include "tests/post/sample.h"

static const char program[] =
    "#define _GNU_SOURCE\n"
    "#include <pthread.h>\n"
    "#include <setjmp.h>\n"
    "#include <signal.h>\n"
    "#include <stdlib.h>\n"
    "static jmp_buf back;\n"
    "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
    "void jump(void) { longjmp(back, 1); }\n"
    "void quit(int hard) { if (hard > 1) quit(hard - 1); if (hard) raise(SIGKILL); exit(0); }\n"
    "void *work(void *p) { pthread_setname_np(pthread_self(), \"worker\"); fib(5); return p; }\n"
    "int main(int argc, char **argv) {\n"
    "    pthread_t thread;\n"
    "    pthread_create(&thread, 0, work, argv);\n"
    "    pthread_join(thread, 0);\n"
    "    fib(20);\n"
    "    if (!setjmp(back)) jump();\n"
    "    quit(argc > 1 ? 500 : 0);\n"
    "}\n";

static void record(void)
{
    write_file("app.c", program);
    run("iflame-cc -pthread app.c -o app && IFLAME_SAMPLE=off ./app");
}

static json_int_t number(json_t *object, const char *key)
{
    ck_assert_msg(json_is_integer(json_object_get(object, key)), "%s is no integer", key);
    return json_integer_value(json_object_get(object, key));
}

START_TEST(json_agrees_with_the_source_and_with_folded_stacks)
{
    record();
    json_t *report = parse_json(run("iflame-report --json"));
    json_t *fib = find_function(report, "fib");
    ck_assert_int_eq(number(fib, "calls"), 21891 + 15);
    ck_assert_int_eq(number(fib, "line"), 7);
    ck_assert_int_eq(number(fib, "total_ns"), number(fib, "self_ns"));
    ck_assert_int_le(number(fib, "p50_ns"), number(fib, "p99_ns"));
    ck_assert_int_le(number(fib, "p99_ns"), number(fib, "max_ns"));
    ck_assert_int_eq(number(find_function(report, "jump"), "jumped_calls"), 1);
    ck_assert_int_eq(number(find_function(report, "quit"), "open_calls"), 1);

    static const char *const shapes[] = {"",
                                         "--invert",
                                         "--by-thread",
                                         "--hide 'fib|main'",
                                         "--max-depth 2",
                                         "--collapse-recursion",
                                         "--invert --max-depth 2 --by-thread"};
    for (int i = 0; i < LENGTH(shapes); i++) {
        ck_assert_int_eq(sum_folded(run("iflame-report --folded %s", shapes[i])), number(report, "total_ns"));
        ck_assert_int_eq(sum_folded(run("iflame-report --folded --weight calls %s", shapes[i])),
                         number(report, "calls"));
    }
    ck_assert_int_gt(sum_folded(run("iflame-report --folded --raw-times")), number(report, "total_ns"));
    json_decref(report);
}

START_TEST(threads_and_runs_are_chosen_and_merged)
{
    const char *folded = "iflame-report --folded --weight calls --collapse-recursion";
    record();
    run("IFLAME_SAMPLE=off ./app");
    ck_assert_str_eq(run("%s --thread 'w*'", folded), "work 1\nwork;fib 15\n");
    ck_assert_str_eq(run("%s --thread main --focus '^fib$' trace.bin trace.bin.old", folded), "fib 43782\n");
    assert_contains(run("%s --by-thread", folded), "\nworker (tid ");
    const char *merged = run("iflame-report trace.bin trace.bin.old");
    assert_contains(merged, "./app and 1 more run\n43,820 calls, ");
    assert_contains(merged, ", 4 threads");
}

START_TEST(jumps_and_open_calls_show_in_the_text_views)
{
    record();
    assert_contains(squeeze(run("iflame-report")), "app.c:8 1 jumped\n");
    assert_contains(squeeze(run("iflame-report --tree")), " quit 1 open\n");
    assert_contains(squeeze(run("iflame-report --info")), "1 left by a jump\n2 still open\n");
}

START_TEST(a_killed_program_shows_where_it_was)
{
    record();
    ck_assert_int_eq(shell("./app hard").status, 137);
    assert_contains(run("iflame-report"), " was in main > quit (recursive)\n");
    assert_contains(run("iflame-report --info"), " was in main > quit (recursive)\n");
}

START_TEST(without_times_the_default_weight_is_calls)
{
    record();
    run("IFLAME_TIMING=off ./app");
    struct outcome outcome = shell("iflame-report");
    assert_contains(squeeze(outcome.out), "calls share function source notes\n21,906 100.0% fib ");
    assert_contains(outcome.err, "no times were recorded");
    ck_assert_str_eq(run("iflame-report --folded"), run("iflame-report --folded --weight calls"));
    assert_contains(run("iflame-report --json"), "\"self_ns\": null");

    outcome = shell("iflame-report --folded --weight time");
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, "Use --weight calls");
    assert_contains(shell("iflame-report trace.bin trace.bin.old").err, "trace.bin has no times");
}

START_TEST(a_trace_with_no_calls_says_why)
{
    write_file("app.c", "int main(void) { return 0; }\n");
    run("cc -c app.c && iflame-cc app.o && ./a.out");
    struct outcome outcome = shell("iflame-report");
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, "trace.bin: the trace has no calls\n  Probably no instrumented code ran");
    assert_contains(squeeze(run("iflame-report --info")), "Calls 0\n");
    assert_contains(shell("iflame-report --info").err, "Probably no instrumented code ran");
}

START_TEST(truncated_calls_keep_their_counts)
{
    const char *source = "void a(void) {}\nvoid f0(void) { a(); }\nvoid g0(void) { a(); }\n";
    for (int i = 0; i < 16; i++)
        source = text("%svoid f%d(void) { f%d(), g%d(); }\nvoid g%d(void) { f%d(), g%d(); }\n", source, i + 1,
                      i, i, i + 1, i, i);
    write_file("app.c", text("%sint main(void) { f16(); }\n", source));
    run("iflame-cc app.c && IFLAME_MAX_SIZE=1M ./a.out");
    json_t *report = parse_json(run("iflame-report --json"));
    ck_assert_int_eq(number(find_function(report, "a"), "calls"), 65536);
    ck_assert(json_is_null(json_object_get(find_function(report, "[truncated]"), "calls")));
    json_decref(report);
    assert_contains(run("iflame-report"), "\ntruncated: ");
    assert_contains(shell("iflame-report --thread main").err, "--thread leaves out");
}

START_TEST(names_come_in_three_lengths)
{
    const char *folded = "iflame-report --folded --weight calls --focus Box";
    write_file("app.cpp", "template <class T> struct Box { void put(int) {} void put(T) {} };\n"
                          "int main() { Box<char> box; box.put(1); box.put('a'); }\n");
    run("iflame-c++ app.cpp && ./a.out");
    ck_assert_str_eq(run("%s", folded), "Box<char>::put 2\n");
    ck_assert_str_eq(run("%s --short-names", folded), "Box<>::put 2\n");
    ck_assert_str_eq(run("%s --full-names", folded), "Box<char>::put(char) 1\nBox<char>::put(int) 1\n");
    assert_contains(shell("iflame-report --callers put").err, "Similar names: Box<char>::put\n");
}

START_TEST(a_folded_recursion_has_no_percentiles)
{
    write_file("app.c", "void odd(int); void leaf(void) {}\n"
                        "void even(int n) { leaf(); if (n) odd(n - 1); }\n"
                        "void odd(int n) { even(n - 1); }\n"
                        "void shallow(int n) { if (n) shallow(n - 1); }\n"
                        "int main(void) { even(2000); shallow(30); }\n");
    run("iflame-cc %s app.c && IFLAME_TIMING=all ./a.out", _i ? "--iflame-no-pass" : "--iflame-time-all");
    json_t *plain = parse_json(run("iflame-report --json"));
    json_t *collapsed = parse_json(run("iflame-report --json --collapse-recursion"));
    static const char *const names[] = {"even", "odd", "leaf", "shallow"};
    for (int i = 0; i < LENGTH(names); i++) {
        json_t *function = find_function(plain, names[i]);
        json_t *median = json_object_get(function, "p50_ns");
        ck_assert_int_eq(json_is_null(median), i < 2);
        ck_assert(json_equal(median, json_object_get(find_function(collapsed, names[i]), "p50_ns")));
        ck_assert_int_le(number(function, "max_ns"), number(function, "total_ns"));
    }
    json_decref(collapsed);
    json_decref(plain);
}

START_TEST(percentiles_from_wide_buckets_are_estimates)
{
    write_file("app.c", "#include <unistd.h>\n"
                        "void wait_if(int slow) { if (slow) usleep(50000); }\n"
                        "int main(void) { for (int i = 0; i < 100; i++) wait_if(i == 0); }\n");
    run("iflame-cc app.c && IFLAME_TIMING=all IFLAME_SAMPLE=off ./a.out");
    ck_assert_str_eq(run("iflame-report | grep wait_if | tr -cd '~'"), "~~");
    assert_lacks(run("iflame-report"), "IFLAME_TIMING=all");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    tcase_add_test(tests, json_agrees_with_the_source_and_with_folded_stacks);
    tcase_add_test(tests, threads_and_runs_are_chosen_and_merged);
    tcase_add_test(tests, jumps_and_open_calls_show_in_the_text_views);
    tcase_add_test(tests, a_killed_program_shows_where_it_was);
    tcase_add_test(tests, without_times_the_default_weight_is_calls);
    tcase_add_test(tests, a_trace_with_no_calls_says_why);
    tcase_add_test(tests, truncated_calls_keep_their_counts);
    tcase_add_test(tests, names_come_in_three_lengths);
    tcase_add_loop_test(tests, a_folded_recursion_has_no_percentiles, 0, 2);
    tcase_add_test(tests, percentiles_from_wide_buckets_are_estimates);
}
