/* Coroutines and hand-written fibers have stacks of their own. */
#include "tests/runtime/runs.h"

#define EXAMPLE "-O2 \"$SOURCE_ROOT\"/examples/fibers.c -o app"

START_TEST(coroutines_have_their_own_paths)
{
    static const struct {
        const char *scenario, *paths;
    } cases[] = {
        {"many", "body 500\nbody;leaf 1000\nbody;yield 500\nmain 1\nmain;many 1\nmain;many;resume 1000\n"},
        {"reuse_stack", "body 1000\nbody;leaf 1001\nbody;yield 1000\n"
                        "main 1\nmain;reuse_stack 1\nmain;reuse_stack;resume 1001\n"},
        {"chain", "body 1\nbody;leaf 2\nbody;yield 1\nfirst 1\nfirst;leaf 1\n"
                  "main 1\nmain;chain 1\nmain;chain;leaf 1\nmain;chain;resume 1\n"},
        {"loop_by_setcontext", "main 1\nmain;loop_by_setcontext 1\n"
                               "main;loop_by_setcontext;go_back 2\nmain;loop_by_setcontext;leaf 3\n"},
        {"change_thread", "body 1\nbody;leaf 2\nbody;yield 1\nfinish 1\nfinish;resume 1\n"
                          "main 1\nmain;change_thread 1\nmain;change_thread;resume 1\n"},
        {"unhooked", "main 1\nmain;unhooked 1\nmain;unhooked;leaf 1\nmain;unhooked;run_unhooked 1\n"},
        {"cross_fork",
         "body 1\nbody;leaf 3\nbody;yield 1\nmain 1\nmain;cross_fork 1\nmain;cross_fork;resume 3\n"},
    };
    build_variant(_i, "recording/coroutines.c");
    for (int i = 0; i < LENGTH(cases); i++) {
        run_quietly(text("rm -f *.bin; ./app %s", cases[i].scenario));
        ck_assert_str_eq(paths("*.bin"), cases[i].paths);
        assert_lacks(info("*.bin"), "still open");
        assert_no_warning("*.bin");
    }
}
END_TEST

START_TEST(a_coroutine_may_be_declared_as_a_fiber_too)
{
    build_variant(_i, "recording/coroutines.c");
    run_quietly("./app announced");
    ck_assert_str_eq(paths("trace.bin"), "announce_and_yield 1\nannounce_and_yield;leaf 100\n"
                                         "main 1\nmain;announced 1\nmain;announced;leaf 100\n");
}
END_TEST

START_TEST(time_stays_with_the_stack_that_runs)
{
    build("recording/coroutines.c");
    run_quietly("./app sleep_between");
    ck_assert_uint_ge(number(WITHOUT_SLEEPS, "sleep_between", "self_ns"), 590 * MILLISECOND);
    run_quietly("./app jump_after_return");
    ck_assert_uint_ge(number(WITHOUT_SLEEPS, "jump_after_return", "self_ns"), 290 * MILLISECOND);
}
END_TEST

START_TEST(undeclared_switches_by_longjmp_keep_counts)
{
    build_variant(_i, "recording/coroutines.c -U_FORTIFY_SOURCE");
    assert_tally("trace.bin", run_quietly("./app undeclared"));
}
END_TEST

static void skip_unless_the_example_can_switch(void)
{
#if !defined(__x86_64__) && !defined(__aarch64__)
    skip_unless(false, "an x86-64 or aarch64 processor");
#endif
}

START_TEST(hand_written_fibers)
{
    skip_unless_the_example_can_switch();
    const char *compiler = _i ? "clang" : "gcc";
    const char *expected =
        run("%s -Wall -Werror -I\"$SOURCE_ROOT\"/runtime/include " EXAMPLE " && ./app", compiler);
    ck_assert_str_eq(expected, "the first 1000 primes and squares add up to 337516413\n");
    ck_assert_str_eq(run("IFLAME_CC=%s iflame-cc " EXAMPLE " && ./app", compiler), expected);
    ck_assert_str_eq(paths("trace.bin"), "main 1\nmain;create 2\nmain;destroy 2\nmain;next 2000\n"
                                         "primes 1\nprimes;is_prime 7918\nprimes;yield 1000\n"
                                         "squares 1\nsquares;yield 1000\n");
    ck_assert_uint_eq(number("trace.bin", "yield", "jumped_calls"), 2);
}
END_TEST

/* With IFLAME_ENABLED taken back, the hooks are there but the declarations are not. */
START_TEST(undeclared_fibers_keep_counts)
{
    skip_unless_the_example_can_switch();
    write_file("undeclare.h", "#undef IFLAME_ENABLED\n");
    run("iflame-cc -include undeclare.h " EXAMPLE " && ./app");
    assert_contains(paths("trace.bin"), ";primes");
    assert_tally("trace.bin", "next 2000\nyield 2000\nis_prime 7918\nprimes 1\nsquares 1\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, coroutines_have_their_own_paths, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, a_coroutine_may_be_declared_as_a_fiber_too, 0, ALL_VARIANTS);
    tcase_add_test(tests, time_stays_with_the_stack_that_runs);
    tcase_add_loop_test(tests, undeclared_switches_by_longjmp_keep_counts, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, hand_written_fibers, 0, 2);
    tcase_add_test(tests, undeclared_fibers_keep_counts);
}
