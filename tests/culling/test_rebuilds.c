/* The whole loop with real compilers: record, suggest, rebuild and record again. */
#include "tests/wrapper/toolchains.h"

#define COMPILE "iflame-c++ -O2 \"$SOURCE_ROOT\"/tests/culling/hot.cpp"
#define SAMPLED "IFLAME_SAMPLE=9973 "

/* No build meets this target, so all that matters is excluded, whatever the machine's speed. */
#define SUGGEST "iflame-report --suggest-excludes --max-slowdown 1.001"

static void assert_sampled_without_count(const char *name)
{
    assert_contains(run("iflame-report --tree | grep -F ' %s '", name), "uninstrumented");
    assert_contains(run("iflame-report --folded --weight samples"), text("main;batch;loop;%s ", name));
}

START_TEST(a_rebuild_loses_the_hooks_and_keeps_the_rest)
{
    use_toolchain(_i);
    run(COMPILE " -c -o before.o && iflame-c++ before.o && " SAMPLED "./a.out 20");
    struct outcome suggested = shell(SUGGEST " -o excludes");
    ck_assert_int_eq(suggested.status, 0);
    assert_contains(suggested.err, "warning: the target of 1.001 times the plain build cannot be met");
    const char *file = run("tr -s ' ' <excludes");
    assert_contains(file, "with 6,000,081 calls");
    assert_contains(file, "with 61 calls, after excluding 5 names\n");
    assert_contains(file, "\nBox<>::twice # 2,000,000 calls, 33.3%, in 2 functions\n"
                          "called # 1,000,020 calls, 16.7%, in 2 functions\n");

    ck_assert_str_eq(run(COMPILE " -fno-inline -c --iflame-exclude-from=excludes -o apart.o 2>&1"), "");
    assert_contains(hooked_functions("before.o"), "called");
    static const char *const excluded[] = {"twice", "called", "step", "inlined", "lambda", "operator"};
    const char *hooked = hooked_functions("apart.o");
    for (int i = 0; i < LENGTH(excluded); i++)
        assert_lacks(hooked, excluded[i]);

    run(COMPILE " --iflame-exclude-from=excludes");
    ck_assert_str_eq(calls_of("./a.out 20"),
                     "main 1\nmain;batch 20\nmain;batch;loop 20\nmain;batch;loop;rare 20\n");
    run(SAMPLED "./a.out 2000");
    assert_sampled_without_count("called");
    assert_sampled_without_count("inlined");

    const char *names = "sed -e 's/ *# .*//' -e '/^$/d' | sort";
    ck_assert_str_eq(run("iflame-report --suggest-excludes | %s", names), run("cat excludes | %s", names));
}

static const char *const optimizing[] = {"-O2", "-O2 -flto"};

START_TEST(the_pass_leaves_nothing_in_an_excluded_function)
{
    write_file("host.c", "volatile int sink;\nstatic void rare(void) { sink++; }\n"
                         "__attribute__((noipa)) void host(int i) { if (i == 7) rare(); }\n"
                         "int main(void) { for (int i = 0; i < 9; i++) host(i); }\n");
    assert_builds(text("IFLAME_CC=gcc iflame-cc %s --iflame-exclude=host host.c", optimizing[_i]),
                  "main 1\nmain;rare 1\n");
    const char *code = run("objdump -d --disassemble=host a.out");
    assert_contains(code, "<rare");
    assert_lacks(code, "%fs:");
}

START_TEST(suggestions_for_called_hooks_say_that_they_need_the_pass)
{
    const char *warning = "# Warning: only the compiler pass can apply these exclusions";
    assert_contains(run(COMPILE " --iflame-no-pass && " SAMPLED "./a.out 20 && " SUGGEST), warning);
    assert_lacks(run(COMPILE " && " SAMPLED "./a.out 20 && " SUGGEST), warning);
}

/* The note is one that stored traces of iflame 0.1 can have. */
START_TEST(a_count_that_an_exclusion_left_partial_has_a_warning)
{
    write_sample();
    write_file("note.s", ".section .note.iflame.build,\"a\",%note\n.balign 4\n.long 7, 18, 2\n"
                         ".asciz \"iflame\"\n.balign 4\n.asciz \"exclude-also=step\"\n.balign 4\n");
    run("iflame-cc main.c work.c note.s -Wa,--noexecstack");
    const char *warning = "warning: the count of step may be too low";
    assert_contains(run("./a.out && iflame-report -o saved.iflame 2>&1"), warning);
    assert_contains(run("iflame-report saved.iflame 2>&1"), warning);
    assert_contains(run("iflame-report diff trace.bin trace.bin 2>&1"), warning);
    assert_contains(run("iflame-report --info"), "exclude-also=step\n");
}

static const char *refusal(const char *arguments)
{
    struct outcome outcome = shell("iflame-report --suggest-excludes %s", arguments);
    ck_assert_int_eq(outcome.status, 2);
    ck_assert_str_eq(outcome.out, "");
    return outcome.err;
}

START_TEST(each_input_gives_a_prediction_or_says_what_it_lacks)
{
    run(COMPILE " && " COMPILE " --iflame-no-hooks -o plain && " SAMPLED "./a.out 20 && " SAMPLED
                "IFLAME_OUTPUT=plain.bin ./plain 400 && IFLAME_OUTPUT=untimed.bin IFLAME_TIMING=off ./a.out "
                "&& IFLAME_OUTPUT=unsampled.bin IFLAME_SAMPLE=off ./a.out && iflame-report -o a.pb.gz");
    assert_contains(refusal("plain.bin"), "plain.bin: --suggest-excludes needs counts");
    assert_contains(refusal("trace.bin plain.bin"), "plain.bin: --suggest-excludes needs counts");
    assert_contains(refusal("a.pb.gz"), "a.pb.gz: --suggest-excludes needs the cost of the hooks");
    assert_contains(refusal("untimed.bin"), "untimed.bin: --suggest-excludes needs times");
    assert_contains(refusal("unsampled.bin"), "unsampled.bin: --suggest-excludes needs samples");
    assert_contains(refusal("--hide step"), "this is with --hide step");
    assert_contains(refusal("--raw-times"), "this is with --raw-times");
    static const char *const bad_ratios[] = {"1", "20%", "nan", "1e999", "''"};
    for (int i = 0; i < LENGTH(bad_ratios); i++)
        assert_contains(refusal(text("--max-slowdown %s", bad_ratios[i])), "--max-slowdown cannot be");
    assert_contains(run("iflame-report --max-slowdown 2 2>&1"), "--max-slowdown has no effect on --table");

    assert_contains(run("iflame-report --suggest-excludes unsampled.bin --times-from plain.bin"),
                    "of wall time, from plain.bin\n");
    ck_assert_str_eq(run("iflame-report -o saved.iflame && " SUGGEST " saved.iflame"), run(SUGGEST));
}

void add_tests(TCase *tests)
{
    add_for_both(tests, a_rebuild_loses_the_hooks_and_keeps_the_rest);
    tcase_add_loop_test(tests, the_pass_leaves_nothing_in_an_excluded_function, 0, LENGTH(optimizing));
    tcase_add_test(tests, suggestions_for_called_hooks_say_that_they_need_the_pass);
    tcase_add_test(tests, a_count_that_an_exclusion_left_partial_has_a_warning);
    tcase_add_test(tests, each_input_gives_a_prediction_or_says_what_it_lacks);
}
