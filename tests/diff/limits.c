/* The amount in the limit of a gate: --fail-on 'calls:*=5%,+100'. */
#include "tests/diff/edited.h"

static struct outcome expect(int status, const char *gate, const char *inputs)
{
    const struct outcome outcome = shell("iflame-report diff %s --fail-on '%s'", inputs, gate);
    ck_assert_msg(outcome.status == status, "%s: status %d\n%s%s", gate, outcome.status, outcome.out,
                  outcome.err);
    return outcome;
}

/* poll_once goes from 9 calls to 10, log_line from 5,000 to 5,200, and parse_row from 2,030 to 3,030.
 * build_index allocates 1,023 KiB more. */
static const struct {
    const char *gate;
    int status;
} gates[] = {
    {"calls:poll_once=5%", 1},
    {"calls:poll_once=5%,+0", 1},
    {"calls:poll_once=5%,+1", 0},
    {"calls:log_line=+199", 1},
    {"calls:log_line=+200", 0},
    {"calls:log_line=3%,+100", 1},
    {"calls:log_line=5%,+100", 0},
    {"calls:*=5%,+999", 1},
    {"calls:*=5%,+1000", 0},
    {"calls=+1201", 1},
    {"calls=+1202", 0},
    {"alloc-bytes=5%,+1022K", 1},
    {"alloc-bytes=5%,+1023KiB", 0},
    {"alloc-bytes=+1047551", 1},
    {"alloc-bytes:build_index=+0.9M", 1},
    {"alloc-bytes:build_index=+1M", 0},
};

START_TEST(a_rise_must_be_over_each_part_of_the_limit)
{
    record_edit();
    for (int i = 0; i < LENGTH(gates); i++)
        expect(gates[i].status, gates[i].gate, "a b");
    assert_lacks(expect(1, "calls:*=5%,+100", "a b --json").err, "poll_once");
}
END_TEST

START_TEST(a_gate_that_fails_on_a_few_calls_says_how_to_allow_them)
{
    record_edit();
    assert_contains(expect(1, "calls:*=5%", "a b --focus poll_once").out, "write 'calls:*=5%,+100'");
    assert_contains(expect(0, "calls:*=5%,+100", "a b --focus poll_once").out, "passed");
    assert_lacks(expect(1, "calls:*=5%", "a b").out, "To allow");
    assert_contains(expect(0, "calls:*=5%", "b a").out, "passed: no function has more calls.");
}
END_TEST

START_TEST(the_amount_holds_for_new_functions_and_for_fractions)
{
    write_file("main.c", "void fresh(void) {}\nvoid serve(void) {}\nint main(int count, char **words) {\n"
                         "for (int i = 0; i < 10; i++) serve();\nwhile (--count) fresh(); }\n");
    run("iflame-cc main.c && export IFLAME_TIMING=off && IFLAME_OUTPUT=a ./a.out && IFLAME_OUTPUT=b ./a.out "
        "1 2 3");
    expect(1, "calls:*=5%,+2", "a b");
    expect(0, "calls:*=5%,+3", "a b");
    expect(1, "calls:*=+0.2", "a b --per-call serve");
    expect(0, "calls:*=+0.3", "a b --per-call serve");
}
END_TEST

START_TEST(the_amount_can_decide_a_gate_on_noisy_figures)
{
    write_file("a", "main;work 10000.5\n");
    write_file("b", "main;work 50000\n");
    write_file("c", "main;work 13000\n");
    expect(1, "samples=10%,+30000", "a b");
    assert_contains(expect(0, "samples=10%,+45000", "a b").out, "passed");
    assert_contains(expect(0, "samples=10%", "a c").out, "UNDECIDED");
    assert_contains(expect(0, "samples=10%,+20000", "a c").out, "passed");
}
END_TEST

static const struct {
    const char *gate, *cause;
} refusals[] = {
    {"calls=100", "+ before it"},
    {"calls=5%,100", "5%,+100"},
    {"calls=5%,", "+ before it"},
    {"calls=+", "+ before it"},
    {"calls=+-1", "+ before it"},
    {"calls=+1e3", "+ before it"},
    {"calls=+1,000", "plain number"},
    {"calls=+100,5%", "plain number"},
    {"calls=5%,+5ms", "'+5ms' is no amount of calls"},
    {"time=5%,+5", "with its unit"},
    {"alloc-bytes=+5ms", "Give a size"},
};

START_TEST(a_limit_that_makes_no_sense_is_an_error)
{
    record_edit();
    for (int i = 0; i < LENGTH(refusals); i++)
        assert_contains(expect(2, refusals[i].gate, "a b").err, refusals[i].cause);
    assert_contains(expect(2, "time:check=+1ms", "a b --normalize share").err, "a share cannot");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_rise_must_be_over_each_part_of_the_limit);
    tcase_add_test(tests, a_gate_that_fails_on_a_few_calls_says_how_to_allow_them);
    tcase_add_test(tests, the_amount_holds_for_new_functions_and_for_fractions);
    tcase_add_test(tests, the_amount_can_decide_a_gate_on_noisy_figures);
    tcase_add_test(tests, a_limit_that_makes_no_sense_is_an_error);
}
