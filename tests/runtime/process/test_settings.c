/* The IFLAME_* variables, the trace's name, and what a program can see of the runtime. */
#include "tests/runtime/runs.h"

START_TEST(program_sees_what_the_plain_build_does)
{
    static const char *const settings[] = {"",
                                           "IFLAME_LIVE=off",
                                           "IFLAME_OUTPUT=none",
                                           "IFLAME_MAX_SIZE=64K",
                                           "IFLAME_OUTPUT=missing/trace.bin",
                                           "ulimit -f 200;"};
    run("gcc " PROGRAM_FLAGS " -o plain " PROGRAMS "process/observer.c");
    build_variant(_i, "process/observer.c");
    const char *expected = shell("./plain").out;
    assert_contains(expected, "errno 33\n");
    for (int i = 0; i < LENGTH(settings); i++) {
        struct outcome outcome = shell("%s ./app", settings[i]);
        ck_assert_int_eq(outcome.status, 42);
        ck_assert_str_eq(outcome.out, expected);
    }
}
END_TEST

START_TEST(bad_value_gets_one_warning_and_the_default)
{
    static const char *const settings[] = {
        "IFLAME_TIMING=fast", "IFLAME_CLOCK=tsc",    "IFLAME_LIVE=1",
        "IFLAME_MAX_SIZE=0",  "IFLAME_MAX_SIZE=-1M", "IFLAME_MAX_SIZE=12X",
        "IFLAME_OUTPUT=a%z",  "IFLAME_OUTPUT=a%",    "IFLAME_MAX_SIZE=99999999999999999999999",
    };
    build("recording/calls.c");
    for (int i = 0; i < LENGTH(settings); i++) {
        run_with_warning(text("rm -f trace.bin; %s ./app repeat 7", settings[i]), settings[i]);
        assert_tally("trace.bin", "leaf 7\n");
        const char *json = run("iflame-report --json | tr -d ' '");
        assert_contains(json, "\"timing\":\"auto\"");
        assert_contains(json, "\"budget_bytes\":268435456");
    }
}
END_TEST

START_TEST(output_patterns)
{
    build("recording/calls.c");
    const char *expected = run_quietly("printf %s \"app-$(uname -n)-$$-6-%.bin\"; "
                                       "PMI_RANK=6 IFLAME_OUTPUT=%e-%h-%p-%r-%%.bin exec ./app repeat 7");
    assert_tally(expected, "leaf 7\n");
    ck_assert_int_eq(count_files("*.bin"), 1);
}
END_TEST

START_TEST(no_output)
{
    build("recording/calls.c");
    run_quietly("IFLAME_OUTPUT=none ./app jump_then_quit && IFLAME_OUTPUT=/dev/null ./app repeat 7");
    ck_assert_str_eq(run("ls"), "app\n");
}
END_TEST

START_TEST(batch_into_a_folder)
{
    build("recording/calls.c");
    run_quietly("IFLAME_OUTPUT=traces/ ./app repeat 1 && ln -s traces link && "
                "for i in $(seq 20); do IFLAME_OUTPUT=traces ./app repeat 2; IFLAME_OUTPUT=link ./app repeat "
                "3; done");
    ck_assert_int_eq(count_files("traces/*"), 41);
    assert_tally("traces/*", "main 41\nleaf 101\n");
}
END_TEST

START_TEST(each_run_takes_the_name_and_keeps_the_last)
{
    build("recording/calls.c");
    run_quietly("for i in $(seq 100); do ./app repeat $i; done");
    ck_assert_str_eq(run("ls"), "app\ntrace.bin\ntrace.bin.old\n");
    assert_tally("trace.bin", "leaf 100\n");
    assert_tally("trace.bin.old", "leaf 99\n");
}
END_TEST

START_TEST(names_outlive_the_program)
{
    build_variant(_i, "recording/calls.c");
    run_quietly("./app repeat 7 && rm app");
    ck_assert_str_eq(paths("trace.bin"), "main 1\nmain;repeat 1\nmain;repeat;leaf 7\n");
}
END_TEST

START_TEST(stored_names_choose_among_aliases_as_the_symbolizer_does)
{
    write_file("app.c", "int middle(void) { return 0; }\n"
                        "int first(void) __attribute__((alias(\"middle\")));\n"
                        "int zeta(void) __attribute__((alias(\"middle\")));\n"
                        "int last(void) __attribute__((alias(\"middle\")));\n"
                        "int main(void) { return middle(); }\n");
    run("iflame-cc --iflame-no-pass app.c -o app && ./app && strip --strip-debug app");
    const char *with_module = paths("trace.bin");
    assert_contains(with_module, "main;zeta 1");
    run("rm app");
    ck_assert_str_eq(paths("trace.bin"), with_module);

    /* The pass knows which name the definition has. */
    run("iflame-cc app.c -o app && ./app && rm app");
    ck_assert_str_eq(paths("trace.bin"), "main 1\nmain;middle 1\n");
}
END_TEST

START_TEST(timing_and_clock)
{
    build("recording/calls.c --iflame-time-all");
    run_quietly("IFLAME_TIMING=all IFLAME_CLOCK=monotonic ./app quick_and_slow");
    assert_contains(info("trace.bin"), "CLOCK_MONOTONIC");
    ck_assert_str_eq(field("trace.bin", "leaf", "estimated"), "false");
    ck_assert_uint_ge(number("trace.bin", "nap", "total_ns"), 19 * MILLISECOND);

    run_quietly("IFLAME_TIMING=off ./app quick_and_slow");
    assert_tally("trace.bin", "leaf 1000000\nnap 1\n");
    ck_assert_str_eq(field("trace.bin", "nap", "total_ns"), "");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, stored_names_choose_among_aliases_as_the_symbolizer_does);
    tcase_add_loop_test(tests, program_sees_what_the_plain_build_does, 0, BUILD_VARIANTS);
    tcase_add_test(tests, bad_value_gets_one_warning_and_the_default);
    tcase_add_test(tests, output_patterns);
    tcase_add_test(tests, no_output);
    tcase_add_test(tests, batch_into_a_folder);
    tcase_add_test(tests, each_run_takes_the_name_and_keeps_the_last);
    tcase_add_loop_test(tests, names_outlive_the_program, 0, ALL_VARIANTS);
    tcase_add_test(tests, timing_and_clock);
}
