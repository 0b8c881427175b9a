/* Folded stacks. */
#include "tests/import/checks.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *content, *expected;
} files[] = {
    {"b;c 1\na 2\nb;c 3\nb 1\n", "a 2\nb 1\nb;c 4\n"},
    {"a;b\t7\n  a;c \t 2  \n# run 9\n#rate: 99\n\na;;e; 1", "a;b 7\na;c 2\na;e 1\n"},
    {"step 2;f(int) const 5\nmain;step 2 7\n", "main;step 2 7\nstep 2;f(int) const 5\n"},
    {"a;b 0.1\na;b 0.2\na 3\na;c .75\na;c 0.25\n", "a 3\na;b 0.3\na;c 1\n"},
    {"a;b 1.5e+06\na;c 25E-3\na;d 0\n", "a;b 1500000\na;c 0.025\n"},
    {"a;b 0.0000000014\na;c 0.9999999999\n", "a;b 0.000000001\na;c 1\n"},
    {"a;b 9007199254740993\na;c 0.75\n", "a;b 9007199254740993\na;c 1\n"},
    {"a;b 18446744073709551614\n", "a;b 18446744073709551614\n"},
    {"main;_ZN3Box3putEi 1\n 4\n", "[unknown] 4\nmain;Box::put 1\n"},
    {"main;caf\xe9;\x1b[31m 1\n", "main;caf\\xe9;\\x1b[31m 1\n"},
    {"add 1\ndead;beef 2\n", "add 1\ndead;beef 2\n"},
    {"#<Class:File>#open;f 3\n", "#<Class:File>#open;f 3\n"},
    {"main;a 5\n#0 worker;b 7\n", "#0 worker;b 7\nmain;a 5\n"},
    {"Total budget;Public works;Roads and rails 12\n", "Total budget;Public works;Roads and rails 12\n"},
    {"main; f(int) const 2\n", "main; f(int) const 2\n"},
    {"<module> (a.py:3) 4\n", "<module> (a.py:3) 4\n"},
    {"all; app::a b:a.rs:1 2\nall; app::c d:a.rs:9 3\n", "all; app::a b:a.rs:1 2\nall; app::c d:a.rs:9 3\n"},
    {"SELECT a = 1;Sort 2\nSELECT a = 1;Sort;Scan 3\n", "SELECT a = 1;Sort 2\nSELECT a = 1;Sort;Scan 3\n"},
    {"//app:bin;//base:log 12\n", "//app:bin;//base:log 12\n"},
    {"401000;401200 5\n", "401000;401200 5\n"},
    {"192.0.2.1;serve 3\n192.0.2.2;serve 4\n", "192.0.2.1;serve 3\n192.0.2.2;serve 4\n"},
    {"1.2.3;main 3\n", "1.2.3;main 3\n"},
    {"at 12.5: x;f 3\n", "at 12.5: x;f 3\n"},
};

START_TEST(reads_the_values_and_names_as_written)
{
    struct outcome outcome = fold(files[_i].content, "");
    ck_assert_str_eq(outcome.out, files[_i].expected);
    ck_assert_str_eq(outcome.err, "");
}

START_TEST(counts_bad_lines_and_quotes_the_first)
{
    struct outcome outcome = fold("a;b 1\n\na;b 1,5\na;b -3\na;b 1e99\na;b 2\nb 4\n", "");
    ck_assert_str_eq(outcome.out, "a;b 3\nb 4\n");
    assert_contains(outcome.err, "left out 3 bad lines. The first, line 3, 'a;b 1,5', is not");
    assert_contains(shell("printf 'a;b 1\\na;\\0b 2\\n%%0200d;c 3\\n' 0 | iflame-report - --folded").err,
                    "left out 1 bad line");
}

START_TEST(a_stack_behind_a_hash_is_named)
{
    struct outcome outcome = fold("a;b 1\n# a;d 9\n#worker 7\n", "");
    ck_assert_str_eq(outcome.out, "a;b 1\n");
    assert_contains(outcome.err, "left out 2 stacks behind a '#', from line 2 on");
}

START_TEST(a_value_with_grouped_digits_is_a_bad_line)
{
    struct outcome outcome = fold("a;b 1\na;c 1\u00a0234\u00a0567\na;d\u00a0234\n", "");
    ck_assert_str_eq(outcome.out, "a;b 1\na;d 234\n");
    assert_contains(outcome.err, "left out 1 bad line");
}

START_TEST(functions_without_callers_are_read_with_a_hint)
{
    struct outcome outcome = fold("main 3\nstd::map<int, char>::at 2\noperator new 1\n", "");
    ck_assert_str_eq(outcome.out, "main 3\noperator new 1\nstd::map<int, char>::at 2\n");
    assert_contains(outcome.err, "no line has a ';'");
    ck_assert_str_eq(fold("  main 3\n\tparse 4\n", "").out, "main 3\nparse 4\n");
    assert_contains(fold("read a line 3\n", "").err, "--event samples");
    ck_assert_str_eq(fold("read a line 3\n", "--event samples").out, "read a line 3\n");
}

START_TEST(another_tools_message_among_stacks_is_a_bad_line)
{
    struct outcome outcome = fold("Attaching 2 probes...\na;b 1\na;c 2\n", "--event samples");
    ck_assert_str_eq(outcome.out, "a;b 1\na;c 2\n");
    assert_contains(outcome.err, "left out 1 bad line");
}

START_TEST(two_columns_are_two_events)
{
    const char *content = "a;b 1 2\na;c 30 0\n";
    struct outcome outcome = fold(content, "");
    ck_assert_str_eq(outcome.out, "a;b 2\n");
    assert_contains(outcome.err, "--event before");
    ck_assert_str_eq(fold(content, "--event before").out, "a;b 1\na;c 30\n");
    ck_assert_str_eq(fold(content, "--event samples").out, "a;b 1 2\n");
    assert_refused("iflame-report in --event cycles", "Its events are: after, before.");
}

START_TEST(fractions_add_up_across_inputs_in_any_order)
{
    write_file("whole", "a;b 2\n");
    write_file("tenths", "a;b 0.5\n");
    write_file("fine", "a;b 0.125\n");
    ck_assert_str_eq(run("iflame-report whole tenths fine --folded"), "a;b 2.625\n");
    ck_assert_str_eq(run("iflame-report fine whole tenths --folded"), "a;b 2.625\n");
    ck_assert_str_eq(
        run("iflame-report whole fine tenths --trace -o all.bin && iflame-report all.bin --folded"),
        "a;b 2.625\n");
    ck_assert_str_eq(run("iflame-report whole fine --by-process --json | "
                         "jq -c '.functions[0].by_process.self | [.least, .greatest]'"),
                     "[0.125,2]\n");
    assert_lacks(run("iflame-report whole fine --by-process"), "per call");
    assert_contains(run("iflame-report diff whole tenths"), "0.5");
    assert_contains(run("iflame-report whole fine --info"), "0.125 to 2 samples a run");
}

START_TEST(values_too_large_for_anothers_decimals_are_refused)
{
    write_file("large", "a;b 50000000000\n");
    write_file("fine", "a;c 0.333333333\n");
    assert_refused("iflame-report large fine", "values with 9 decimals");
    assert_refused("iflame-report fine large", "values with 9 decimals");
    assert_refused("iflame-report diff large fine", "values with 9 decimals");
}

START_TEST(says_what_is_wrong_with_a_file_of_no_use)
{
    write_file("zero", "a;b 0\n");
    assert_refused("iflame-report zero", "no stack with a value");
    write_file("unfolded", "@[\n    f+12\n]: 15\n");
    assert_refused("iflame-report unfolded", "stackcollapse-bpftrace.pl");
}

START_TEST(different_units_are_not_added_up)
{
    write_file("plain", "a;b 2\n");
    write_file("austin", "# austin: 3.3.0\n# mode: wall\na;b 100\n");
    assert_refused("iflame-report plain austin", "plain measures samples, but austin measures microseconds");
    assert_refused("iflame-report diff plain austin",
                   "plain measures samples, but austin measures microseconds");
}

START_TEST(refuses_what_passes_a_limit)
{
    assert_refused("{ echo 'a;b 1'; yes | tr -d '\\n'; } | iflame-report -",
                   "line 2 is longer than the limit of 16 MiB");
    assert_refused("yes | tr -d '\\n' | iflame-report -", "line 1 is longer than the limit of 16 MiB");
    run("{ yes 'f;' | head -n 99999 | tr -d '\\n'; echo 'g 1'; } > deep");
    assert_contains(run("iflame-report deep --info"), "up to 100,000 deep");
    assert_refused("sed 's/^/main;/' deep | iflame-report -", "deeper than the limit of 100,000 frames");
    write_file("large", "a;b 18446744073709551614\na;c 5\n");
    assert_refused("iflame-report large", "add up to more than");
}

/* Lines share their starts and outgrow the reader's buffer, and awk does the same sums. */
START_TEST(random_stacks_add_up)
{
    uint64_t seed = 6;
    FILE *file = fopen("in", "w");
    for (int line = 0; line < 20000; line++) {
        for (uint64_t depth = next_random(&seed) % 8; depth > 0; depth--)
            fprintf(file, "frame%" PRIu64 ";", next_random(&seed) % 3);
        fprintf(file, "größe %" PRIu64 "\n", 1 + next_random(&seed) % 100);
    }
    fclose(file);
    const char *expected =
        run("awk '{ sums[$1] += $2 } END { for (s in sums) print s, sums[s] }' in | LC_ALL=C sort");
    ck_assert(strcmp(run("iflame-report in --folded"), expected) == 0);
    ck_assert(strcmp(run("iconv -f UTF-8 -t UTF-16 in | iflame-report - --folded"), expected) == 0);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_the_values_and_names_as_written, 0, LENGTH(files));
    tcase_add_test(tests, counts_bad_lines_and_quotes_the_first);
    tcase_add_test(tests, a_stack_behind_a_hash_is_named);
    tcase_add_test(tests, a_value_with_grouped_digits_is_a_bad_line);
    tcase_add_test(tests, functions_without_callers_are_read_with_a_hint);
    tcase_add_test(tests, another_tools_message_among_stacks_is_a_bad_line);
    tcase_add_test(tests, two_columns_are_two_events);
    tcase_add_test(tests, fractions_add_up_across_inputs_in_any_order);
    tcase_add_test(tests, values_too_large_for_anothers_decimals_are_refused);
    tcase_add_test(tests, says_what_is_wrong_with_a_file_of_no_use);
    tcase_add_test(tests, different_units_are_not_added_up);
    tcase_add_test(tests, refuses_what_passes_a_limit);
    tcase_add_test(tests, random_stacks_add_up);
}
