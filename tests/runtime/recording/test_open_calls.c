/* A process that ends in a folded recursion has no more open calls in its report than it had in truth. */
#include "tests/runtime/runs.h"

#include <signal.h>

enum { DEPTH = 300, JUMPS = 10 }; /* DEPTH is the program's */

static const int endings[] = {0, SIGTERM, SIGKILL};

static const struct {
    const char *scenario, *function;
    unsigned open;
} recursions[] = {
    {"in_recursion", "ping", DEPTH},
    {"under_recursion", "pong", DEPTH},
    {"within_recursion", "dive", DEPTH},
    {"after_recursion", "ping", 0},
};

struct fates {
    uint64_t jumped, open, undecided;
};

static struct fates fates_after(int recursion, int jumps, int ending)
{
    shell("./app %s %d %d", recursions[recursion].scenario, jumps, ending);
    const char *function = recursions[recursion].function;
    return (struct fates){number("trace.bin", function, "jumped_calls"),
                          number("trace.bin", function, "open_calls"),
                          number("trace.bin", function, "undecided_calls")};
}

START_TEST(without_jumps_all_are_open)
{
    build_variant(_i, "recording/deep_jumps.c");
    for (int i = 0; i < LENGTH(recursions) * LENGTH(endings); i++) {
        struct fates fates = fates_after(i / LENGTH(endings), 0, endings[i % LENGTH(endings)]);
        ck_assert_uint_eq(fates.open, recursions[i / LENGTH(endings)].open);
        ck_assert_uint_eq(fates.jumped + fates.undecided, 0);
    }
}
END_TEST

START_TEST(after_jumps_no_call_gets_a_fate_that_it_did_not_have)
{
    build_variant(_i, "recording/deep_jumps.c");
    for (int i = 0; i < LENGTH(recursions) * LENGTH(endings); i++) {
        unsigned open = recursions[i / LENGTH(endings)].open;
        struct fates fates = fates_after(i / LENGTH(endings), JUMPS, endings[i % LENGTH(endings)]);
        ck_assert_uint_le(fates.open, open);
        ck_assert_uint_ge(fates.open, open > 0);
        ck_assert_uint_le(fates.jumped, (uint64_t)JUMPS * DEPTH);
        ck_assert_uint_eq(fates.jumped + fates.open + fates.undecided, JUMPS * DEPTH + open);
        if (_i == WITHOUT_PASS || open == 0)
            ck_assert_uint_eq(fates.undecided, 0);
    }
}
END_TEST

START_TEST(a_call_that_a_jump_leaves_beside_the_recursion_is_not_open)
{
    build_variant(_i, "recording/deep_jumps.c");
    run_quietly("./app beside_recursion 1 0");
    ck_assert_uint_eq(number("trace.bin", "flee", "jumped_calls"), 1);
    ck_assert_uint_le(number("trace.bin", "forth", "open_calls"), DEPTH - 1);
}
END_TEST

START_TEST(returns_are_not_taken_for_jumps)
{
    build("recording/deep_jumps.c");
    run_quietly("./app wandering 20400 0");
    ck_assert_uint_eq(number("trace.bin", "wander", "open_calls"), 20400 % 501);
}
END_TEST

START_TEST(jumps_before_a_snapshot_are_not_since_it)
{
    build("recording/deep_jumps.c");
    run_quietly("./app snapshot 5");
    ck_assert_uint_eq(number("trace.bin --since earlier.bin", "fall", "jumped_calls"), 0);
    ck_assert_uint_eq(number("trace.bin --since earlier.bin", "fall", "open_calls"), 0);
}
END_TEST

START_TEST(undecided_calls_show_in_every_view)
{
    build("recording/deep_jumps.c");
    shell("./app within_recursion %d 0", JUMPS);
    run("iflame-report --trace -o saved.bin");
    assert_contains(run("iflame-report saved.bin"), "undecided: 3,236 calls either open or left by a jump");
    assert_contains(info("saved.bin"), "3,236 left by a jump or open\n");
    assert_contains(run("iflame-report saved.bin --svg --weight calls | sed '/<script/,$d'"),
                    "left by a jump or open");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, without_jumps_all_are_open, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, after_jumps_no_call_gets_a_fate_that_it_did_not_have, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, a_call_that_a_jump_leaves_beside_the_recursion_is_not_open, 0, ALL_VARIANTS);
    tcase_add_test(tests, returns_are_not_taken_for_jumps);
    tcase_add_test(tests, jumps_before_a_snapshot_are_not_since_it);
    tcase_add_test(tests, undecided_calls_show_in_every_view);
}
