/* A diff as text: what comes first, how long it is, and how it fits a terminal. */
#include "tests/diff/edited.h"

#include <stdlib.h>

static long number_from(const char *command)
{
    return strtol(run("%s", command), NULL, 10);
}

/* Leaves what a terminal of that width shows in the file "out". */
static void show(int columns, const char *arguments)
{
    run("COLUMNS=%d script -qec 'iflame-report diff %s 2>/dev/null' /dev/null | tr -d '\\r' >out", columns,
        arguments);
}

static const char *leading_names(const char *arguments)
{
    return run("iflame-report diff %s | sed -n 's/^  [0-9]\\. [^`]*`\\([^`]*\\)`.*/\\1/p' | xargs",
               arguments);
}

START_TEST(the_verdict_comes_first_and_a_failed_gate_before_all)
{
    record_edit();
    ck_assert_str_eq(run("iflame-report diff a b --weight alloc-bytes >out && head -n 2 out"),
                     "More allocated memory overall: 1.012 KiB to 1 MiB (x1,012).\n"
                     "More calls overall: 7,068 to 8,270 (+17%). The counts of 4 functions changed.\n");
    ck_assert_str_eq(run("iflame-report diff a a --weight calls >out && head -n 2 out"),
                     "No count changed.\n\n");
    shell("iflame-report diff a b --fail-on calls=50%% --fail-on calls:poll_once=5%% >out");
    ck_assert_str_eq(
        run("head -n 2 out"),
        "--fail-on calls:poll_once=5% FAILED: the calls of `poll_once` went from 9 to 10 (+11%).\n"
        "  main > poll_once: 9 to 10 (+11%)\n");
}
END_TEST

START_TEST(changes_are_ordered_by_the_part_of_the_whole_that_they_moved)
{
    record_edit();
    ck_assert_str_eq(leading_names("a b --weight calls"), "load_table log_line poll_once\n");
    ck_assert_str_eq(leading_names("b a --weight calls"), "load_table log_line poll_once\n");
    ck_assert_str_eq(leading_names("a b --weight alloc-bytes"),
                     "build_index load_table log_line poll_once\n");
    ck_assert_str_eq(run("iflame-report diff a b --weight alloc-bytes | awk '/edited.c:/ && n++ < 5 { print "
                         "$(NF - 1) }' | xargs"),
                     "build_index load_table log_line poll_once parse_row\n");
    ck_assert_str_eq(run("iflame-report diff a b --weight alloc-bytes --json | jq -j '.functions[0].name'"),
                     "build_index");
}
END_TEST

START_TEST(it_is_short_in_a_pipe_too)
{
    record_edit();
    run("iflame-report diff a b --weight calls >out");
    ck_assert_int_le(number_from("wc -l <out"), 30);
    ck_assert_int_eq(number_from("grep -c edited.c: out"), 10);
    ck_assert_str_eq(run("tail -n 2 out"), "\n--limit 0 shows 10 more.\n");
    ck_assert_int_eq(number_from("iflame-report diff a b --weight calls --limit 0 | grep -c edited.c:"), 20);
    ck_assert_int_eq(number_from("iflame-report diff a b --weight calls --json | jq '.functions | length'"),
                     20);
}
END_TEST

static const char long_names[] = "namespace company::product::storage::detail {\n"
                                 "template <class A, class B> struct pair_of_things {};\n"
                                 "template <class T> using twice = pair_of_things<T, T>;\n"
                                 "template <class T> struct table {\n"
                                 "    void find_the_row() {}\n"
                                 "    void scan(int rows) { while (rows--) find_the_row(); }\n"
                                 "    void compact() {}\n"
                                 "};\n"
                                 "}\n"
                                 "using namespace company::product::storage::detail;\n"
                                 "int main(int count, char **) {\n"
                                 "    table<twice<twice<twice<twice<int>>>>> rows;\n"
                                 "    rows.scan(1000000 * count);\n"
                                 "    if (count > 1) rows.compact();\n"
                                 "}\n";

START_TEST(long_names_leave_lines_short_and_headings_whole)
{
    write_file("long.cpp", long_names);
    run("iflame-c++ -std=c++17 long.cpp && export IFLAME_SAMPLE=off && IFLAME_OUTPUT=a ./a.out && "
        "IFLAME_OUTPUT=b ./a.out more");
    for (int is_tree = 0; is_tree < 2; is_tree++) {
        shell("iflame-report diff a b --fail-on calls=0%% %s >out", is_tree ? "--tree" : "");
        assert_contains(run("cat out"), "`table<>::find_the_row`");
        ck_assert_int_le(number_from("wc -L <out"), 300);
    }
    for (int columns = 60; columns <= 120; columns += 20) {
        show(columns, "a b");
        ck_assert_int_le(number_from("wc -L <out"), columns);
        assert_contains(run("grep -v '`' out"), "table<>::find_the_row\n");
        /* Each column says both what it is of, and whether before, after or the change. */
        const char *headings =
            run("awk '/ function$/ { n = split($0, top); getline; "
                "for (i = 1; i < n && top[i] != \"due\"; i++) printf \"%%s-%%s \", top[i], $i }' out");
        assert_contains(headings, "calls-after calls-change ");
        assert_contains(headings, "self-change ");
        ck_assert_str_eq(run("echo %s | sed -E 's/(calls|self|total)-(before|after|change) ?//g'", headings),
                         "\n");
        if (columns >= 80)
            ck_assert_int_le(number_from("tac out | sed '/^$/,$d' | wc -l"), 2);
    }
}
END_TEST

START_TEST(full_names_stay_whole_in_a_pipe)
{
    run("for n in 1 2; do echo "
        "\"main;company::product::storage::detail::table<company::product::row>::find_the_row $n\" "
        ">$n.folded; done");
    assert_contains(run("iflame-report diff 1.folded 2.folded --full-names | grep -v '`'"),
                    "  company::product::storage::detail::table<company::product::row>::find_the_row\n");
}
END_TEST

START_TEST(a_function_s_own_part_is_named_in_plain_words)
{
    record_edit();
    const char *report =
        shell("iflame-report diff a b --weight alloc-bytes --fail-on 'alloc-bytes:*=5%%'").out;
    assert_contains(report, "FAILED: the allocated memory of `build_index` itself went from ");
    assert_contains(report, "1. The allocated memory of `build_index` itself rose from ");
    ck_assert_ptr_null(strstr(report, "self allocated"));
}
END_TEST

/* The whole falls by less than one run a side could show, had its part not fallen by far more. */
START_TEST(the_noise_does_not_deny_a_change_that_was_reported)
{
    write_file("a.folded", "main;scan 5000\nmain;rest 6001\n");
    write_file("b.folded", "main;scan 1000\nmain;rest 6001\n");
    const char *report = run("iflame-report diff a.folded b.folded");
    assert_contains(report, "Fewer samples overall");
    assert_contains(report, "could have shown is x3 in a function itself. A total can show a smaller one");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_verdict_comes_first_and_a_failed_gate_before_all);
    tcase_add_test(tests, changes_are_ordered_by_the_part_of_the_whole_that_they_moved);
    tcase_add_test(tests, it_is_short_in_a_pipe_too);
    tcase_add_test(tests, long_names_leave_lines_short_and_headings_whole);
    tcase_add_test(tests, full_names_stay_whole_in_a_pipe);
    tcase_add_test(tests, a_function_s_own_part_is_named_in_plain_words);
    tcase_add_test(tests, the_noise_does_not_deny_a_change_that_was_reported);
}
