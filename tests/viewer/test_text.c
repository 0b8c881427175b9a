/* What the static picture says: tooltips, the header, colours, and names that try to be markup. */
#include "tests/support/harness.h"
#include "tests/viewer/sample.h"

START_TEST(the_tooltip_has_every_figure)
{
    sample_start();
    uint32_t top = sample_call(ROOT_NODE, "main", 4, 10000000);
    uint32_t parse = sample_call(top, "parse", 1234567, 60000000);
    sample_call(parse, "scan", 2469134, 30000000);
    struct measures *measures = sample_measures(parse);
    measures->marks = MARK_SELF_ESTIMATED | MARK_TOTAL_ESTIMATED;
    measures_record(measures, METRIC_JUMPS, 1200);
    measures_record(measures, METRIC_OPEN, 1);
    measures_record(measures, METRIC_FOLDED, 3);
    const char *picture = sample_draw();
    assert_contains(picture, " open\"><title>parse\ncalls: 1,234,567\nper parent call: 308,642\n"
                             "total: ~90.0 ms (90.0%)\nself: ~60.0 ms (60.0%)\ntime per call: ~73 ns\n"
                             "left by a jump: 1,200\nstill open: 1\nfolded from deeper: 3\nsource: app.c:7<");
    assert_contains(picture, "<title>scan\ncalls: 2,469,134\nper parent call: 2\ntotal: 30.0 ms (30.0%)\n"
                             "self: 30.0 ms (30.0%)\ntime per call: 12 ns\nsource: app.c:7<");
    assert_contains(picture, ">parse ×1.2M<");
    assert_contains(picture, ">had not returned<");
}

START_TEST(a_long_template_name_is_given_last)
{
    const char *name = text("lexer<%080d>::scan", 0);
    sample_start();
    sample_call(ROOT_NODE, name, 1, 10);
    const char *picture = sample_draw();
    assert_contains(picture, "<title>lexer&lt;&gt;::scan\ncalls: 1\n");
    assert_contains(picture, text("\nin full: lexer&lt;%080d&gt;::scan<", 0));
}

START_TEST(unknown_times_are_not_shown_as_zero)
{
    sample_start();
    sample.settings.weight = &weights[WEIGHT_CALLS];
    sample_call(ROOT_NODE, "main", 5, UNTIMED);
    const char *picture = sample_draw();
    assert_contains(picture, " t99\"><title>main\ncalls: 5\ncalls within: 5 (100.0%)\ntime: not recorded\n");
    assert_contains(picture, ">1 thread · 5 calls · width is calls<");
}

START_TEST(an_inverted_caller_is_not_given_the_count_of_its_callee)
{
    sample_start();
    sample.settings.inverted = true;
    uint32_t leaf =
        tree_child(&sample.tree, ROOT_NODE,
                   frames_intern(&sample.profile.frames, &(struct frame){.id = 1, .name = "leaf"}));
    measures_record(sample_measures(sample_call(leaf, "often", 30, 600)), METRIC_JUMPS, 2);
    sample_call(leaf, "seldom", 10, 400);
    const char *picture = sample_draw();
    assert_contains(picture,
                    "leaf\ncalls: 40\nself: 1.00 us (100.0%)\nself per call: 25 ns\nleft by a jump: 2<");
    assert_contains(picture, "often\ncalls it leads to: 30 (75.0%)\nself it leads to: 600 ns (60.0%)\n"
                             "self per call: 20 ns\nsource");
    assert_contains(picture, ">leaf ×40<");
    assert_contains(picture, ">often<");
}

START_TEST(the_header_tells_of_the_run)
{
    sample_start();
    sample.run->command = "./app --fast";
    sample.run->duration_ns = 1500000000;
    sample.run->ending = RUN_DIED;
    sample.run->knows_overhead = true;
    sample.run->overhead_ns = 20000000;
    sample.thread->thread_count = 3;
    sample.settings.selection = "--focus main";
    for (int i = 0; i < 6; i++)
        profile_notice(&sample.profile, NOTICE_WARNING, "trace.bin: problem %d", i);
    sample_call(ROOT_NODE, "main", 4321, 1);
    const char *picture = sample_draw();
    assert_contains(picture, ">./app --fast<");
    assert_contains(picture, ">ran for 1.50 s until it died · 3 threads · 4,321 calls · overhead ~20.0 ms, "
                             "taken out · width is time, 1 ns summed over threads<");
    assert_contains(picture, "Warning: problem 3");
    assert_contains(picture, "Warnings not shown here: 2");
    assert_contains(picture, "--focus main");
}

static const char *classes_of(const char *name)
{
    return run("grep -o 'class=\"[^\"]*\"><title>%s$' graph.svg | cut -d '\"' -f 2", name);
}

START_TEST(slow_and_frequent_differ_in_colour)
{
    sample_start();
    sample_call(ROOT_NODE, "slow", 2, 500000000);
    sample_call(ROOT_NODE, "frequent", 50000000, 500000000);
    sample_draw();
    assert_contains(classes_of("slow"), " t7\n");
    assert_contains(classes_of("frequent"), " t0\n");
}

START_TEST(a_function_keeps_its_colour_in_another_profile)
{
    sample_start();
    sample_call(ROOT_NODE, "parse", 1, 10);
    sample_draw();
    const char *alone = classes_of("parse");
    assert_contains(alone, "frame c");
    sample_start();
    sample_call(sample_call(ROOT_NODE, "main", 1, 99), "parse", 2, 50);
    sample_draw();
    ck_assert_str_eq(classes_of("parse"), alone);
}

START_TEST(the_order_of_arrival_does_not_change_a_byte)
{
    const char *files[2];
    for (int backwards = 0; backwards < 2; backwards++) {
        sample_start();
        for (int i = 0; i < 50; i++) {
            int number = backwards ? 49 - i : i;
            sample_call(sample_call(ROOT_NODE, text("f%d", number), 1, number % 3), "leaf", 2, 5);
        }
        sample_draw();
        files[backwards] = read_file("graph.svg");
    }
    ck_assert(strcmp(files[0], files[1]) == 0);
}

static const struct {
    const char *given;
    const char *shown;
} hostile[] = {
    {"]]></script><script>alert(1)</script>", NULL},
    {"\"'><a href=\"x\" onclick='y'>&amp;&#0;", NULL},
    {"<!-- --><?x?><![CDATA[ %s%n \\", NULL},
    {"a\001b\tc\nd\re\177", "a\uFFFDb\uFFFDc\uFFFDd\uFFFDe\uFFFD"},
    {"\xff|\xc0\x80|\xed\xa0\x80|\xe8\xaa", "\uFFFD|\uFFFD\uFFFD|\uFFFD\uFFFD\uFFFD|\uFFFD\uFFFD"},
    {"\xef\xbf\xbf|\xc2\x85|\xe2\x80\x8f", "\uFFFD|\uFFFD|\uFFFD"},
};

static const char *text_at(const char *path)
{
    return run("xmllint --xpath 'string(%s)' graph.svg", path);
}

START_TEST(names_stay_text)
{
    const char *given = hostile[_i].given;
    const char *shown = hostile[_i].shown ? hostile[_i].shown : given;
    sample_start();
    sample.run->command = sample.settings.selection = given;
    profile_notice(&sample.profile, NOTICE_WARNING, "%s", given);
    uint32_t node = sample_call(ROOT_NODE, given, 1, 10);
    sample.profile.frames.items[sample.tree.nodes[node].frame].file = given;
    sample_draw();

    ck_assert_str_eq(text_at("//*[@id=\"picture-title\"]"), text("%s\n", shown));
    ck_assert_str_eq(text_at("//*[@class=\"warning\"]"), text("Warning: %s\n", shown));
    const char *frame = text_at("(//*[starts-with(@class, \"frame\")])[2]");
    assert_contains(frame, text("%s\ncalls: 1\n", shown));
    assert_contains(frame, text("source: %s:7%s ×1\n", shown, shown));
    ck_assert_str_eq(text_at("count(//*[local-name()=\"script\" or local-name()=\"a\"])"), "1\n");
}

START_TEST(a_huge_name_is_cut)
{
    static char name[1000000];
    memset(name, '<', sizeof name - 1);
    sample_start();
    sample.run->command = name;
    profile_notice(&sample.profile, NOTICE_WARNING, "%s", name);
    sample_call(ROOT_NODE, name, 7, 10);
    assert_contains(sample_draw(), "&lt; ×7<");
    ck_assert_uint_lt(strlen(read_file("graph.svg")), 100000);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_tooltip_has_every_figure);
    tcase_add_test(tests, a_long_template_name_is_given_last);
    tcase_add_test(tests, unknown_times_are_not_shown_as_zero);
    tcase_add_test(tests, an_inverted_caller_is_not_given_the_count_of_its_callee);
    tcase_add_test(tests, the_header_tells_of_the_run);
    tcase_add_test(tests, slow_and_frequent_differ_in_colour);
    tcase_add_test(tests, a_function_keeps_its_colour_in_another_profile);
    tcase_add_test(tests, the_order_of_arrival_does_not_change_a_byte);
    tcase_add_loop_test(tests, names_stay_text, 0, LENGTH(hostile));
    tcase_add_test(tests, a_huge_name_is_cut);
}
