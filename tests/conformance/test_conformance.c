/* Every conformance case, under the compilers in $TEST_CC and $TEST_CXX, at -O0 and -O2. A second version
 * of clang takes only -O2 unless thorough. With $TEST_WITHOUT_PASS, the cases get called hooks. */
#include "tests/conformance/cases.h"
#include "tests/support/harness.h"

#include <stdlib.h>

START_TEST(case_gives_its_calls)
{
    const struct target native = {getenv("TEST_CC"), getenv("TEST_CXX"), ""};
    if (case_has(case_name(_i / 2), "x86-only"))
        skip_unless_x86_64();
    if (getenv("TEST_WITHOUT_PASS"))
        setenv("IFLAME_FLAGS", "--iflame-no-pass", 1);
    check_case(case_name(_i / 2), &native, _i % 2 * 2);
}

void add_tests(TCase *tests)
{
    const char *compiler = getenv("TEST_CC");
    bool both_levels = is_thorough() || !compiler || !strstr(compiler, "clang-");
    for (int i = 0; i < case_count() * 2; i++) {
        bool is_possible = !getenv("TEST_WITHOUT_PASS") || !case_has(case_name(i / 2), "needs-pass");
        if (is_possible && (i % 2 || both_levels))
            tcase_add_loop_test(tests, case_gives_its_calls, i, i + 1);
    }
}
