#include "tests/pass/compilers.h"

int named_toolchain(void)
{
    const char *number = getenv("TEST_TOOLCHAIN");
    return number ? (int)strtol(number, NULL, 10) : GCC;
}

static void set_up(void)
{
    static const char *const checking[] = {
        [GCC] = "-fchecking", [CLANG] = "", [NEWER_CLANG] = "-fverify-intermediate-code"};
    use_toolchain(named_toolchain());
    setenv("CHECKING", checking[named_toolchain()], 1);
}

bool use_named_toolchain(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    return named_toolchain() == GCC;
}

const char *totals(void)
{
    return run("iflame-report --folded --weight calls --invert --max-depth 1 | grep -v deeper");
}
