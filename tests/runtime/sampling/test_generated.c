/* Names for the code that a real JIT makes. */
#include "tests/runtime/runs.h"

#include <unistd.h>

/* Removes the JIT's files, and returns the callers and leaves of the samples in generated code, named or not.
 * Any file's code may be sampled beside it: the clock, a PLT stub, the loader binding one. */
static const char *sampled(const char *command, const char *trace)
{
    if (access("app", F_OK) != 0)
        build("sampling/generated.c -ltcc");
    run("rm -f -- $(%s) jit-*.dump", command);
    run("iflame-report --csv %s | tr -d '\"' | "
        "awk -F, '$5 == \"[generated]\" || $4 == \"unplaced\" { print $2 }' >leaves",
        trace);
    return run("iflame-report --folded --weight samples %s 2>warnings | grep -o 'run_[a-z]*;.* ' | "
               "sed 's/ $//' | awk -F';' 'NR == FNR { kept[$0]; next } $NF in kept' leaves - | sort -u",
               trace);
}

START_TEST(replaced_code_has_the_name_of_its_time)
{
    static const char *const scenarios[] = {"calls", "perf_map", "jitdump"};
    for (int i = 0; i < LENGTH(scenarios); i++) {
        ck_assert_str_eq(sampled(text("%s ./app %s", sampler(_i), scenarios[i]), ""),
                         "run_first;old\nrun_second;new one\nrun_third;new one\n");
        assert_lacks(read_file("warnings"), "malformed");
    }
    ck_assert_str_eq(field("", "old", "module"), "[generated]");
    ck_assert_str_eq(field("", "old", "calls"), "");
}
END_TEST

START_TEST(removed_code_has_no_name)
{
    ck_assert_str_eq(sampled("./app removed", ""), "run_first;old\nrun_second;[unknown]\n");
}
END_TEST

START_TEST(entries_written_at_exit_name_earlier_samples)
{
    ck_assert_str_eq(sampled("./app buffered", ""), "run_first;jit::loop\nrun_second;unfinished\n");
}
END_TEST

START_TEST(malformed_lines_are_skipped_with_a_warning)
{
    ck_assert_str_eq(sampled(_i ? "./app malformed killed" : "./app malformed 2>&1", ""), "run_first;old\n");
    assert_contains(read_file("warnings"), "skipped 4 malformed lines");
    assert_contains(read_file("warnings"), "\"no numbers\"");
}
END_TEST

START_TEST(only_the_users_own_regular_file_is_read)
{
    if (_i)
        skip_unless(geteuid() == 0, "root");
    ck_assert_str_eq(sampled(_i ? "./app foreign" : "./app linked", ""), "run_first;[unknown]\n");
    assert_contains(read_file("warnings"), ".map was not read");
}
END_TEST

START_TEST(a_stale_map_is_ignored)
{
    ck_assert_str_eq(
        sampled(text("sh -c 'echo 0 7fffffffffffffff stale >/tmp/perf-$$.map; exec ./app stale %s'",
                     _i ? "a" : "w"),
                ""),
        "run_first;[unknown]\nrun_second;a name that is longer than the whole of the stale file\n");
}
END_TEST

START_TEST(a_forked_child_keeps_the_names)
{
    ck_assert_str_eq(sampled("./app forked", "trace.[0-9]*.bin"), "run_second;old\n");
}
END_TEST

START_TEST(only_sampled_names_are_stored)
{
    ck_assert_str_eq(sampled(_i ? "IFLAME_MAX_SIZE=2M ./app many" : "./app many", ""), "run_first;old\n");
    ck_assert_int_eq(shell("grep -q 'never run' trace.bin").status, 1);
    ck_assert_int_eq(strstr(read_file("warnings"), "no room for the names") != NULL, _i);
}
END_TEST

START_TEST(the_example_works_with_any_compiler)
{
    run("cc -Wall -Werror -I\"$SOURCE_ROOT\"/runtime/include \"$SOURCE_ROOT\"/examples/jit.c -ltcc");
    run("iflame-cc -O2 %s \"$SOURCE_ROOT\"/examples/jit.c -ltcc -o jit", _i ? "--iflame-no-hooks" : "");
    assert_contains(run_quietly("./jit"), "1.618034");
    const char *folded = run("iflame-report --folded --weight samples");
    assert_contains(folded, ";golden ratio ");
    assert_contains(folded, ";root of two ");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, replaced_code_has_the_name_of_its_time, 0, SAMPLERS);
    tcase_add_test(tests, removed_code_has_no_name);
    tcase_add_test(tests, entries_written_at_exit_name_earlier_samples);
    tcase_add_loop_test(tests, malformed_lines_are_skipped_with_a_warning, 0, 2);
    tcase_add_loop_test(tests, only_the_users_own_regular_file_is_read, 0, 2);
    tcase_add_loop_test(tests, a_stale_map_is_ignored, 0, 2);
    tcase_add_test(tests, a_forked_child_keeps_the_names);
    tcase_add_loop_test(tests, only_sampled_names_are_stored, 0, 2);
    tcase_add_loop_test(tests, the_example_works_with_any_compiler, 0, 2);
}
