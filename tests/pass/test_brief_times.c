/* A brief function has a time where samples can tell it, and none where they cannot. */
#include "tests/pass/compilers.h"

#define BUILD CC "-O2 " PROGRAMS "brief.c "

/* The counted functions, and of each whether its time is unknown, zero or more. */
static const char *times(void)
{
    return run(
        "iflame-report --json | jq -r '.functions[] | select(.calls != null and .name != \"main\") | .name + "
        "\" \" + "
        "(if .total_ns == null then \"unknown\" elif .total_ns > 0 then \"timed\" else \"0\" end)' | sort");
}

START_TEST(samples_tell_its_time)
{
    run(BUILD "&& ./a.out");
    ck_assert_str_eq(times(), "called timed\nchurn timed\ninlined timed\n");
}
END_TEST

static const struct lack {
    const char *build;
    const char *warning;
} without_lines[] = {
    {BUILD "-s", "a.out: stripped, so the time that counting takes"},
    {BUILD "-g0", NULL},
    {BUILD "-no-pie && strip a.out", "a.out: stripped, so the time that counting takes"},
    {BUILD "-g -gsplit-dwarf -c && " CC "brief.o && rm brief.dwo && touch a.out.dwp",
     "brief.dwo, which is missing, of another build, or compressed with zstd. The .dwp file"},
};

START_TEST(without_debug_information_only_a_called_one_has_a_time)
{
    run("%s && ./a.out", without_lines[_i].build);
    ck_assert_str_eq(times(), "called timed\nchurn timed\ninlined unknown\n");
    const char *report = run("iflame-report 2>&1 | tr -s '\\n ' ' '");
    if (without_lines[_i].warning)
        assert_contains(report, without_lines[_i].warning);
    else
        assert_lacks(report, "a.out: ");
}
END_TEST

START_TEST(times_from_a_run_without_debug_information_leave_an_inlined_one_unknown)
{
    run(BUILD "--iflame-no-hooks -g0 -o plain && IFLAME_OUTPUT=times.bin ./plain && " BUILD "&& ./a.out");
    run("iflame-report trace.bin --times-from times.bin --trace -o joined.bin && mv joined.bin trace.bin");
    ck_assert_str_eq(times(), "called timed\nchurn timed\ninlined unknown\n");
}
END_TEST

START_TEST(an_inlined_function_keeps_its_time_when_its_host_is_excluded_too)
{
    run(CC "-O2 --iflame-exclude=inner --iflame-exclude=host " PROGRAMS "hosted.c && ./a.out");
    assert_contains(run("iflame-report --folded --weight samples | sort -k2 -n | tail -1"),
                    "main;host;inner ");
}
END_TEST

static void assert_instances_have_samples(const char *options)
{
    ck_assert_str_eq(run("iflame-report trace.bin %s --json | jq -c '[.functions[] | select(.name | "
                         "test(\"mix|operator\"))"
                         " | .calls > 0 and .total_ns > 0]'",
                         options),
                     "[true,true,true,true]\n");
}

START_TEST(the_instances_of_a_private_template_keep_their_samples)
{
    run(CXX "-O2 " PROGRAMS "private.cpp && ./a.out");
    assert_instances_have_samples("");
    run(CXX "-O2 --iflame-no-hooks -c " PROGRAMS "private.cpp && " CXX
            "--iflame-no-hooks private.o -o plain && IFLAME_OUTPUT=times.bin ./plain");
    assert_instances_have_samples("--times-from times.bin");
}
END_TEST

static const char *const without_samples[] = {"IFLAME_SAMPLE=off ./a.out", "./a.out && rm a.out"};

START_TEST(without_samples_its_time_is_unknown)
{
    run(BUILD "&& %s", without_samples[_i]);
    ck_assert_str_eq(times(), "called unknown\nchurn timed\ninlined unknown\n");
    assert_contains(run("iflame-report | tr '\\n' ' '"), "too brief to be timed");
}
END_TEST

START_TEST(an_export_names_the_functions_whose_time_is_unknown)
{
    run(BUILD "-g0 && ./a.out");
    struct outcome callgrind = shell("iflame-report --callgrind");
    assert_contains(callgrind.out, "desc: Unknown times: inlined\n");
    assert_contains(callgrind.err, "cannot say that a time is unknown");
    assert_contains(run("iflame-report -o out.pb.gz && gzip -dc out.pb.gz | tr -d '\\0'"),
                    "Unknown times: inlined");
    ck_assert_str_eq(
        run("iflame-report out.pb.gz --json | jq '.functions[] | select(.name == \"inlined\") | .self_ns'"),
        "null\n");
}
END_TEST

START_TEST(a_diff_leaves_an_unknown_time_out)
{
    run(BUILD "&& ./a.out && iflame-report --trace -o whole.bin && strip a.out && ./a.out");
    assert_contains(run("iflame-report diff whole.bin trace.bin 2>&1 | tr '\\n' ' '"),
                    "no time for brief functions");
    struct outcome gate = shell("iflame-report diff trace.bin whole.bin --fail-on time:inlined=10%%");
    ck_assert_int_eq(gate.status, 2);
    assert_contains(gate.err, "inlined");
}
END_TEST

static const char *const outside[] = {"by_libm;pow", "by_own_code;uncounted", "by_copy;",
                                      "by_division;__divti3"};

START_TEST(code_that_it_calls_is_sampled_below_it)
{
    run(CC "-O2 " PROGRAMS "callers.c -lm && ./a.out %d", _i);
    assert_contains(run("iflame-report --folded --weight samples"), text("main;%s", outside[_i]));
}
END_TEST

void add_tests(TCase *tests)
{
    use_named_toolchain(tests);
    tcase_add_test(tests, samples_tell_its_time);
    tcase_add_test(tests, times_from_a_run_without_debug_information_leave_an_inlined_one_unknown);
    tcase_add_test(tests, an_inlined_function_keeps_its_time_when_its_host_is_excluded_too);
    tcase_add_test(tests, the_instances_of_a_private_template_keep_their_samples);
    tcase_add_test(tests, an_export_names_the_functions_whose_time_is_unknown);
    tcase_add_test(tests, a_diff_leaves_an_unknown_time_out);
    tcase_add_loop_test(tests, code_that_it_calls_is_sampled_below_it, 0, LENGTH(outside));
    tcase_add_loop_test(tests, without_debug_information_only_a_called_one_has_a_time, 0,
                        LENGTH(without_lines));
    tcase_add_loop_test(tests, without_samples_its_time_is_unknown, 0, LENGTH(without_samples));
}
