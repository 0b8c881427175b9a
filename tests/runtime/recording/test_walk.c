/* Random calls, returns and jumps give the very tree that the program worked out for itself. */
#include "tests/runtime/runs.h"

START_TEST(random_walks_match_their_model)
{
    static const char *const timings[] = {"auto", "all", "off"};
    /* Deep in a recursion, a function that has made a tail call is gone, and no jump can leave it. */
    build_variant(_i, "recording/walk.c -fno-optimize-sibling-calls");
    for (int seed = 0; seed < 6; seed++) {
        const char *jumped = run_quietly(text("IFLAME_TIMING=%s ./app %d", timings[seed % 3], seed));
        run("iflame-report --folded --weight calls > got && LC_ALL=C sort paths | cmp - got");
        const char *reported = "";
        for (int name = 'a'; name <= 'd'; name++)
            reported = text("%s%s\n", reported, field("trace.bin", text("%c", name), "jumped_calls"));
        ck_assert_str_eq(reported, jumped);
        ck_assert_uint_gt(number("trace.bin", "b", "jumped_calls"), 0);
        ck_assert_uint_gt(number("trace.bin", "a", "folded_calls"), 0);
        ck_assert_uint_eq(number("trace.bin", "b", "open_calls"), 0);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_walks_match_their_model, 0, ALL_VARIANTS);
}
