/* Someone else's C++ project, built with its own CMake files. */
#include "tests/wrapper/toolchains.h"

/* The calls of one function, on whichever paths. */
static int count_in(const char *calls, const char *function)
{
    const char *ending = text(";%s ", function);
    int count = 0;
    for (const char *at = calls; (at = strstr(at, ending)); at += strlen(ending))
        count += atoi(at + strlen(ending));
    return count;
}

START_TEST(samples_pass_and_are_counted)
{
    use_toolchain(_i);
    run("CC=iflame-cc CXX=iflame-c++ cmake -S /usr/src/googletest -B . -G Ninja -DBUILD_GMOCK=OFF "
        "-Dgtest_build_samples=ON && ninja -j2 sample1_unittest sample3_unittest sample6_unittest");
    run("googletest/sample3_unittest && googletest/sample6_unittest");

    /* The first sample checks the factorials of eight numbers, and eleven numbers for being prime. */
    const char *calls = calls_of("googletest/sample1_unittest");
    ck_assert_int_eq(count_in(calls, "Factorial"), 8);
    ck_assert_int_eq(count_in(calls, "IsPrime"), 11);
    ck_assert_int_eq(count_in(calls, "testing::Test::Run"), 6);
    assert_contains(calls, "main;testing::UnitTest::Run 1\n");
    assert_contains(calls, "FactorialTest_Zero_Test::TestBody;Factorial 1\n");
    assert_lacks(calls, ";std::");
    assert_contains(run("iflame-report --svg --weight calls"), "testing::UnitTest::Run");
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_either(tests, samples_pass_and_are_counted, CLANG);
}
