/* The merge on a real program, under each compiler and sampler. */
#include "tests/support/harness.h"

#include <stdlib.h>

#define SOURCE "\"$SOURCE_ROOT\"/tests/reader/program/shares.c"

static const char *const compilers[] = {"gcc", "clang"};

/* The sum of the numbers that end the matching lines. */
static double sum_of(const char *file, const char *pattern)
{
    return strtod(run("grep -E '%s' %s | awk '{ sum += $NF } END { print sum + 0 }'", pattern, file), NULL);
}

static void assert_near(double reported, double measured)
{
    ck_assert_double_eq_tol(reported, measured, measured * 0.3);
}

static void record(int variant, const char *flags)
{
    run("IFLAME_CC=%s iflame-cc -O2 %s " SOURCE " -o prog && %s ./prog >truth", compilers[variant % 2], flags,
        sampler(variant / 2));
    run("iflame-report --folded --weight cpu >cpu");
}

START_TEST(puts_rare_long_work_on_frequent_short_functions)
{
    record(_i, "");
    assert_near(sum_of("cpu", "^main;compute "), sum_of("truth", "compute"));
    assert_near(sum_of("cpu", "^main;scan;[^; ]+ "), sum_of("truth", "scan"));
    ck_assert_str_eq(run("iflame-report --folded --weight calls"),
                     "main 1\nmain;compute 200000\nmain;scan 200000\n");
}
END_TEST

START_TEST(shows_an_excluded_function_without_a_count)
{
    record(_i, "--iflame-exclude=compute");
    assert_near(sum_of("cpu", "^main;compute "), sum_of("truth", "compute"));
    ck_assert_str_eq(run("iflame-report --folded --weight calls"), "main 1\nmain;scan 200000\n");
}
END_TEST

START_TEST(splits_by_line_and_keeps_the_totals)
{
    record(_i, "");
    run("iflame-report --folded --weight cpu --lines >lines");
    int loop = (int)strtol(run("grep -n 'i < BLOCK' " SOURCE), NULL, 10);
    assert_near(sum_of("lines", text("^main;compute;compute:(%d|%d) ", loop, loop + 1)),
                sum_of("truth", "compute"));
    ck_assert_str_eq(
        run("sed -E 's/;[^;]*:[0-9]+ / /' lines | awk '{ sums[$1] += $2 } "
            "END { for (path in sums) printf \"%%s %%.0f\\n\", path, sums[path] }' | LC_ALL=C sort"),
        read_file("cpu"));
}
END_TEST

void add_clock_tests(TCase *tests)
{
    tcase_add_loop_test(tests, puts_rare_long_work_on_frequent_short_functions, 0, 4);
    tcase_add_loop_test(tests, shows_an_excluded_function_without_a_count, 0, 2);
    tcase_add_loop_test(tests, splits_by_line_and_keeps_the_totals, 0, 2);
}
