/* Which functions of two real builds a diff takes for the same. */
#include "tests/support/harness.h"

static const char *const helper =
    "static int helper(int x) { return x + 1; }\n"
    "int NAME(int n) { int sum = 0; while (n--) sum += helper(n); return sum; }\n";

/* Two files of one name, each with a static function of one name. */
static void write_checkout(const char *folder, const char *prelude, const char *body)
{
    run("mkdir -p %s/sub", folder);
    write_file(text("%s/util.c", folder), text("%s#define NAME outer\n%s", prelude, helper));
    write_file(text("%s/sub/util.c", folder), text("%s#define NAME inner\n%s", prelude, helper));
    write_file(text("%s/main.c", folder),
               text("%sint outer(int), inner(int);\nint main(void) { %s; return 0; }\n", prelude, body));
}

static void record(const char *folder, const char *compiler, const char *sources, const char *executable)
{
    run("cd %s && %s %s -o %s && IFLAME_TIMING=off ./%s", folder, compiler, sources, executable, executable);
}

static const char *compare(void)
{
    return run("iflame-report diff old/trace.bin new/trace.bin >out && sed 's/^/ /' out | tr -s ' '");
}

static void assert_unchanged(void)
{
    const char *report = compare();
    assert_contains(report, "No count changed.");
    assert_lacks(report, "Paths that");
}

static const char *const other_compilers[] = {"IFLAME_CC=gcc iflame-cc -O3", "IFLAME_CC=clang iflame-cc -O2"};

START_TEST(another_folder_name_compiler_and_moved_lines_change_nothing)
{
    write_checkout("old", "", "outer(3); inner(5)");
    write_checkout("new", "\n\n\n", "outer(3); inner(5)");
    record("old", "IFLAME_CC=gcc iflame-cc -O0", "main.c util.c sub/util.c", "one");
    record("new", other_compilers[_i], "sub/util.c util.c main.c", "two");
    assert_unchanged();
    assert_contains(compare(), " 3 3 = ");
    assert_contains(compare(), " 5 5 = ");
    if (_i)
        assert_contains(compare(), "The runs differ in the compiler");

    /* The trace then has names, and no paths. */
    run("rm old/one");
    assert_unchanged();
}
END_TEST

/* The id that the inner helper has when it is alone is that of the outer one when it is not. */
START_TEST(a_static_function_outlives_its_namesake)
{
    write_checkout("old", "", "outer(3); inner(5)");
    write_checkout("new", "", "inner(5)");
    record("old", "iflame-cc", "main.c util.c sub/util.c", "app");
    record("new", "iflame-cc", "main.c sub/util.c", "app");
    const char *report = compare();
    assert_contains(report, " 5 5 = ");
    assert_contains(report, " 3 0 gone ");
    assert_lacks(report, "appeared");
}
END_TEST

START_TEST(namesakes_that_take_turns_stay_apart)
{
    write_checkout("old", "", "outer(3)");
    write_checkout("new", "", "inner(3)");
    record("old", "iflame-cc", "main.c util.c sub/util.c", "app");
    record("new", "iflame-cc", "main.c util.c sub/util.c", "app");
    assert_contains(compare(), " 3 0 gone ");
    assert_contains(compare(), " 0 3 new ");
}
END_TEST

START_TEST(a_moved_function_is_the_same_and_a_renamed_one_is_not)
{
    write_checkout("old", "", "outer(3)");
    write_checkout("new", "", "outer(3)");
    record("old", "iflame-cc", "main.c util.c", "app");
    run("mv new/util.c new/moved.c");
    record("new", "iflame-cc", "main.c moved.c", "app");
    assert_unchanged();
    run("cp old/util.c new");
    record("new", "iflame-cc -Dhelper=better", "main.c util.c", "app");
    assert_contains(compare(), "`better` is newly called, from `outer`");
}
END_TEST

/* Link-time optimization gives a suffix to static functions that share a name. */
START_TEST(clones_are_their_function)
{
    write_checkout("old", "", "outer(3); inner(5)");
    write_checkout("new", "", "outer(3); inner(5)");
    record("old", "IFLAME_CC=gcc iflame-cc", "main.c util.c sub/util.c", "app");
    record("new", "IFLAME_CC=gcc iflame-cc -flto", "main.c util.c sub/util.c", "app");
    run("nm new/app | grep 'helper\\.lto_priv'");
    assert_unchanged();
}
END_TEST

START_TEST(lambdas_and_templates_match_between_gcc_and_clang)
{
    run("mkdir old new");
    write_file("main.cpp",
               "template <class F> int apply(F f, int n) { return n ? f(n) + apply(f, n - 1) : 0; }\n"
               "int twice(int x) { return 2 * x; }\n"
               "int twice(double x) { return 2 * x; }\n"
               "int main() {\n"
               "    auto one = [](int x) { return twice(x); };\n"
               "    auto other = [](int x) { return twice(x + .5); };\n"
               "    return apply(one, 3) + other(1) + other(2) == 0;\n"
               "}\n");
    record("old", "IFLAME_CXX=g++ iflame-c++ -O1", "../main.cpp", "app");
    record("new", "IFLAME_CXX=clang++ iflame-c++ -O1", "../main.cpp", "app");
    assert_unchanged();
}
END_TEST

/* Samples fall in a function that has no hooks, and that only the executable can name. */
START_TEST(a_rebuild_in_place_makes_no_inlined_code_appear)
{
    write_file("main.c", "static inline void spin(void) { for (volatile int i = 0; i < 100000000; i++); }\n"
                         "int main(void) { spin(); return 0; }\n");
    run("iflame-cc -O2 --iflame-exclude=spin main.c && IFLAME_OUTPUT=old.bin ./a.out");
    run("echo 'int other;' >>main.c && iflame-cc -O2 --iflame-exclude=spin main.c && ./a.out");
    assert_contains(run("iflame-report --folded"), "main;spin");
    const struct outcome diff = shell("iflame-report diff old.bin trace.bin");
    ck_assert_int_eq(diff.status, 0);
    assert_lacks(diff.out, "spin");
    assert_contains(diff.err, "both sides charge code that has no hooks to its callers");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, another_folder_name_compiler_and_moved_lines_change_nothing, 0,
                        LENGTH(other_compilers));
    tcase_add_test(tests, a_static_function_outlives_its_namesake);
    tcase_add_test(tests, namesakes_that_take_turns_stay_apart);
    tcase_add_test(tests, a_moved_function_is_the_same_and_a_renamed_one_is_not);
    tcase_add_test(tests, clones_are_their_function);
    tcase_add_test(tests, lambdas_and_templates_match_between_gcc_and_clang);
    tcase_add_test(tests, a_rebuild_in_place_makes_no_inlined_code_appear);
}
