/* After an end that was not seen, the times of open calls are lower bounds in every view. */
#include "post/write/writer.h"
#include "tests/post/sample.h"

static const char program[] = "#include <signal.h>\n"
                              "#include <unistd.h>\n"
                              "void setup(void) { usleep(2000); }\n"
                              "void stuck(int end) { if (end) raise(end); else usleep(100000); }\n"
                              "int main(int argc, char **argv) {\n"
                              "    setup();\n"
                              "    stuck(argc == 1 ? 0 : argc == 2 ? SIGKILL : SIGTERM);\n"
                              "}\n";

static void record(const char *flags)
{
    write_file("app.c", program);
    run("iflame-cc %s app.c -o app", flags);
    run("IFLAME_OUTPUT=whole.bin ./app; IFLAME_OUTPUT=seen.bin ./app by signal; "
        "IFLAME_OUTPUT=killed.bin ./app killed; true");
}

/* Each function's name, and whether its total and its self time are lower bounds. */
static const char *bounds(const char *arguments)
{
    return run(
        "iflame-report --csv --sort name %s | awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } "
        "$2 ~ /^(main|setup|stuck)$/ { printf \"%%s %%s %%s;\", $2, $at[\"total_lower_bound\"], "
        "$at[\"self_lower_bound\"] }'",
        arguments);
}

START_TEST(only_open_calls_of_an_unseen_end_are_marked)
{
    static const char marked[] = "main true false;setup false false;stuck true true;";
    record(_i ? "-O2" : "--iflame-no-pass");
    ck_assert_str_eq(bounds("killed.bin"), marked);
    assert_lacks(bounds("whole.bin seen.bin"), "true");
    assert_lacks(run("iflame-report --info whole.bin seen.bin | grep -v 'was in'"), ">");
    ck_assert_str_eq(bounds("whole.bin killed.bin"), marked);
    ck_assert_str_eq(bounds("whole.bin --times-from killed.bin"), marked);
    assert_lacks(bounds("killed.bin --times-from whole.bin"), "true");
    ck_assert_str_eq(bounds("killed.bin --hide stuck"), "main true true;setup false false;");
    ck_assert_str_eq(bounds("killed.bin --max-depth 1"), "main true true;");
    assert_contains(run("iflame-report --json killed.bin --focus setup"), "\n  \"lower_bound\": false");

    run("iflame-report killed.bin --trace -o saved.bin");
    ck_assert_str_eq(bounds("saved.bin"), marked);
    const char *info = squeeze(run("iflame-report --info saved.bin"));
    assert_contains(info, "\nDuration >");
    assert_contains(info, "\nTime >");
    const char *table = run("iflame-report saved.bin --limit 1");
    assert_contains(table, "ran for >");
    assert_contains(table, " stuck ");
    assert_contains(table, "> marks a lower bound");
    assert_contains(run("iflame-report saved.bin --callers stuck | grep ' main '"), " >");
    const char *json = run("iflame-report --json saved.bin");
    assert_contains(json, "\n  \"lower_bound\": true");
    assert_contains(json, "\"duration_lower_bound\": true");
}

START_TEST(a_diff_claims_nothing_that_unknown_time_could_undo)
{
    record("");
    for (int i = 0; i < 2; i++) {
        json_t *report = parse_json(
            run("iflame-report diff --json %s", i ? "whole.bin killed.bin" : "killed.bin whole.bin"));
        json_t *self = json_object_get(find_function(report, "stuck"), "self");
        ck_assert(json_is_true(json_object_get(self, "open_ended")));
        ck_assert(json_is_false(json_object_get(self, "significant")));
        json_decref(report);
    }
    assert_contains(shell("iflame-report diff whole.bin killed.bin --fail-on time=10%%").out, "UNDECIDED");
}

static void add_hang(void)
{
    sample_add("main", 1, 0);
    sample_add("main/setup", 1, 3000);
    sample_add("main/stuck", 1, 0)->marks = MARK_LAST_SEEN;
}

START_TEST(a_call_with_no_time_is_shown)
{
    add_hang();
    const char *table = squeeze(sample_write(write_table));
    assert_contains(table, "1 >0 ns >0.0% >0 ns >0 ns ");
    assert_contains(table, "1 3.00 us <100.0% 3.00 us 3.00 us ");
    const char *picture = sample_write(write_svg);
    assert_contains(picture,
                    "<title>stuck\ncalls: 1\nper parent call: 1\ntotal: &gt;0 ns (0.0% of the known time)");
    assert_contains(picture,
                    "<title>setup\ncalls: 1\nper parent call: 1\ntotal: 3.00 us (100.0% of the known time)");
    assert_contains(picture, "<text x=\"590.90\" y=\"51\">stuck ×1<");
    assert_contains(picture, "<path class=\"last-seen\" d=\"M1175.00 47");
    assert_contains(picture, ">a thread was last seen here<");

    sample.settings.weight = &weights[WEIGHT_CALLS];
    assert_lacks(sample_write(write_svg), "class=\"unknown\"");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    tcase_add_loop_test(tests, only_open_calls_of_an_unseen_end_are_marked, 0, 2);
    tcase_add_test(tests, a_diff_claims_nothing_that_unknown_time_could_undo);
    tcase_add_test(tests, a_call_with_no_time_is_shown);
}
