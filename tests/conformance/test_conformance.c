/* Every conformance case, under the compilers in $TEST_CC and $TEST_CXX. */
#include "tests/conformance/cases.h"
#include "tests/support/harness.h"

#include <stdlib.h>

START_TEST(case_gives_its_calls)
{
    const struct target native = {getenv("TEST_CC"), getenv("TEST_CXX"), ""};
    check_case(case_name(_i / 2), &native, _i % 2 * 2);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, case_gives_its_calls, 0, case_count() * 2);
}
