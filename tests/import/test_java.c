/* HPROF text, Honest Profiler logs, and Java's names. */
#include "post/model/names.h"
#include "tests/import/checks.h"

START_TEST(hprof_keeps_threads_and_lines_when_asked)
{
    copy_samples();
    struct outcome outcome = shell("iflame-report samples.hprof.txt --folded --short-names");
    ck_assert_str_eq(outcome.out,
                     "[unknown] 1\no.e.Shop.main;o.e.Cart.<init> 6\no.e.Shop.main;o.e.Größe.wiegen 3\n");
    assert_contains(outcome.err, "only its CPU tables are read, and not records such as SITES");
    outcome = shell("iflame-report samples.hprof.txt --folded --by-thread --lines --thread cashier");
    ck_assert_str_eq(outcome.out, "Thread 200001;org.example.Shop.main:5;org.example.Cart.<init>:12 6\n");
    assert_lacks(outcome.err, "warning");
    assert_refused("iflame-report samples.hprof.txt --weight calls", "nothing for --weight calls");
}

START_TEST(hprof_times_have_counts_and_keep_their_shares)
{
    copy_samples();
    struct outcome outcome = shell("iflame-report times.hprof.txt --folded --short-names");
    ck_assert_str_eq(outcome.out,
                     "[not listed] 95000000\no.e.Shop.main 500000000\n"
                     "o.e.Shop.main;o.e.Cart.add 1005000000\no.e.Shop.restock;o.e.Cart.add 400000000\n");
    assert_contains(outcome.err,
                    "of the time is on traces that it does not list, and their calls are missing");
    ck_assert_str_eq(run("iflame-report times.hprof.txt --json | jq -c '[.functions[] | select(.name | "
                         "startswith(\"org\")) | [.name[12:], .calls, .estimated]] | sort'"),
                     "[[\"Cart.add\",742,true],[\"Shop.main\",1,true],[\"Shop.restock\",null,true]]\n");
}

START_TEST(hprof_times_that_round_to_nothing_still_add_up)
{
    struct outcome outcome = fold("JAVA PROFILE 1.0.1, created today\nTRACE 1:\n\tA.f(A.java:1)\n"
                                  "TRACE 2:\n\tA.g(A.java:2)\nCPU TIME (ms) BEGIN (total = 10000)\n"
                                  "1 99.99% 99.99% 1 1 A.f\n2 0.00% 99.99% 1 2 A.g\n"
                                  "3 0.00% 100.00% 1 2 A.g\nCPU TIME (ms) END\n",
                                  "");
    ck_assert_str_eq(outcome.out, "A.f 9999000000\nA.g 1000000\n");
}

START_TEST(a_page_offers_samples_once)
{
    copy_samples();
    ck_assert_str_eq(run("iflame-report samples.hpl --html | grep -o '\"title\":\"samples\"' | wc -l"),
                     "1\n");
}

START_TEST(hprof_tables_add_up_and_say_what_they_lack)
{
    copy_samples();
    struct outcome outcome = shell("{ cat samples.hprof.txt; echo 'CPU SAMPLES BEGIN (total = 9) now'; "
                                   "echo '1 5.00%% 5.00%% 4 300001 x'; echo '2 5.00%% 9.00%% 2 999 x'; } | "
                                   "iflame-report - --folded --short-names");
    assert_contains(outcome.out, "[not listed] 5\n");
    assert_contains(outcome.out, "Cart.<init> 10\n");
    assert_contains(outcome.err, "ends within a table");
    assert_contains(outcome.err, "line 25, '2 5.00% 9.00% 2 999 x'");
    assert_refused("head -n 16 samples.hprof.txt | iflame-report -", "no table of CPU samples or times");
    assert_refused("printf 'JAVA PROFILE 1.0.2\\0\\0\\0' | iflame-report -", "binary HPROF");
}

START_TEST(hprof_drops_no_line_in_silence)
{
    static const char *const damages[][2] = {
        {"s/^TRACE 2:/TRACE two:/", "line 5, 'TRACE two:'"},
        {"s/(Shop.java:5)//", "line 4, '\\x09org.example.Shop.main'"},
        {"$a stray words", "line 16, 'stray words'"},
        {"$a CPU SAMPLES BEGIN (total = 5) now", "line 16, 'CPU SAMPLES BEGIN"},
    };
    copy_samples();
    for (int i = 0; i < LENGTH(damages); i++)
        assert_contains(shell("sed '%s' times.hprof.txt | iflame-report -", damages[i][0]).err,
                        damages[i][1]);
}

START_TEST(joined_hprof_files_keep_their_own_traces)
{
    const char *start = "JAVA PROFILE 1.0.1, created today\nsome legend\nTRACE 1:\n\tA.",
               *end = "(A.java:1)\nCPU SAMPLES BEGIN (total = 3)\n1 100.00% 100.00% 3 1 x\nCPU SAMPLES END\n";
    struct outcome outcome = fold(text("%sf%s%sg%s", start, end, start, end), "");
    ck_assert_str_eq(outcome.out, "A.f 3\nA.g 3\n");
    ck_assert_str_eq(outcome.err, "");
}

START_TEST(a_log_has_every_kind_of_record)
{
    copy_samples();
    struct outcome outcome = shell("iflame-report samples.hpl --folded");
    ck_assert_str_eq(outcome.out, "Error.GC Active[ERR=-2] 1\norg.example.Shop.main 1\n"
                                  "org.example.Shop.main;org.example.Cart.<init> 2\n");
    ck_assert_str_eq(outcome.err, "");
    ck_assert_str_eq(
        run("iflame-report samples.hpl --folded --by-thread --lines --short-names --thread cashier"),
        "Thread 18446744072474375468;o.e.Shop.main:5;o.e.Cart.<init>:12 1\n"
        "Thread 18446744072474375468;o.e.Shop.main:5;o.e.Cart.<init>:13 1\n");
}

START_TEST(a_log_that_lacks_a_part_keeps_the_rest)
{
    copy_samples();
    struct outcome outcome =
        shell("grep -v '^31' samples.hpl.txt | \"$SOURCE_ROOT\"/tests/import/write_hpl.pl | "
              "iflame-report - --folded");
    assert_contains(outcome.out, "main;[unknown method 0x2] 2\n");
    assert_contains(outcome.err, "no name for 1 method");
    outcome = shell("head -c -45 samples.hpl | iflame-report - --folded --short-names");
    ck_assert_str_eq(outcome.out, "[incomplete stack];o.e.Cart.<init> 1\no.e.Shop.main;o.e.Cart.<init> 1\n");
    assert_contains(outcome.err, "is cut short");
}

static const char *const names[][2] = {
    {"java.util.HashMap$Node.get", "j.u.HashMap$Node.get"},
    {"io/netty/Loop:.run_[j]", "i/n/Loop:.run_[j]"},
    {"Shop.<clinit>", "Shop.<clinit>"},
    {"app.py:<module>", "app.py:<module>"},
    {"runtime.Goexit", "runtime.Goexit"},
    {"libc.so.6+0x10", "libc.so.6+0x10"},
    {"std::map<a.B, c<d>>::at", "std::map<>::at"},
};

START_TEST(short_names_abbreviate_only_packages_and_arguments)
{
    struct arena arena = {0};
    ck_assert_str_eq(shorten_name(&arena, names[_i][0]), names[_i][1]);
    arena_deinit(&arena);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, hprof_keeps_threads_and_lines_when_asked);
    tcase_add_test(tests, hprof_times_have_counts_and_keep_their_shares);
    tcase_add_test(tests, hprof_times_that_round_to_nothing_still_add_up);
    tcase_add_test(tests, a_page_offers_samples_once);
    tcase_add_test(tests, hprof_tables_add_up_and_say_what_they_lack);
    tcase_add_test(tests, hprof_drops_no_line_in_silence);
    tcase_add_test(tests, joined_hprof_files_keep_their_own_traces);
    tcase_add_test(tests, a_log_has_every_kind_of_record);
    tcase_add_test(tests, a_log_that_lacks_a_part_keeps_the_rest);
    tcase_add_loop_test(tests, short_names_abbreviate_only_packages_and_arguments, 0, LENGTH(names));
}
