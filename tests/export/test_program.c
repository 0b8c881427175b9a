/* Every export of a real run, through the command and into its real consumer. */
#include "tests/export/consumers.h"

#include <stdlib.h>

static void check_pprof(void)
{
    run("iflame-report --by-process --by-thread --by-label request -o out.pb.gz");
    const char *decoded = decode_pprof("out.pb.gz", true);
    assert_contains(decoded, "types calls/count time/nanoseconds*");
    assert_contains(decoded, "/tests/export/program.c:9 30 ");
    assert_contains(decoded, "/app:");
    assert_contains(decoded, " process=app");
    assert_contains(decoded, " thread=odd ");
    assert_contains(decoded, ") request=get\n");
    static const char *const views[] = {"--weight calls", "--weight time", "--weight blocked",
                                        "--weight calls --by-label request --thread 'odd*'"};
    for (int i = 0; i < LENGTH(views); i++)
        ck_assert_str_eq(run("iflame-report out.pb.gz --folded %s", views[i]),
                         run("iflame-report --folded %s", views[i]));
    assert_contains(squeeze(run("iflame-report out.pb.gz --callers descend")), "[recursion]");
    run("iflame-report --weight calls -o calls.pb.gz && iflame-report diff trace.bin calls.pb.gz --fail-on "
        "calls=0%%");
}

static void check_callgrind(void)
{
    run("iflame-report -o callgrind.out.1");
    const char *tree = annotate("--show=TimeNs --inclusive=yes --tree=caller callgrind.out.1");
    assert_contains(tree, ":worker (30x)");
    assert_contains(tree, ":(1) two words;\\x0a\\xff (12x)");
    assert_contains(tree, ":descend (99x)");
    json_t *report = parse_json(run("iflame-report --json"));
    static const char *const names[] = {"main", "descend", "leaf"};
    for (int i = 0; i < LENGTH(names); i++)
        assert_contains(tree,
                        text("\n%.0f * /.%s:%s [app]", number_at(find_function(report, names[i]), "total_ns"),
                             json_string_value(json_object_get(find_function(report, names[i]), "file")),
                             names[i]));
    json_decref(report);
}

static size_t count_events(const char *options, const char *name)
{
    run("iflame-report %s -o out.perfetto.json", options);
    json_t *trace = load_chrome_trace("out.perfetto.json");
    size_t count = find_events(trace, name, NULL);
    json_decref(trace);
    return count;
}

static void check_chrome(void)
{
    ck_assert_int_eq(count_events("", "leaf"), 42);
    ck_assert_int_eq(count_events("", "done"), 1);
    ck_assert_int_ge(count_events("", "blocked"), 1);
    ck_assert_int_eq(count_events("--thread main", "leaf"), 12);
    ck_assert_int_eq(count_events("--label request=get", "leaf"), 30);
    ck_assert_int_eq(count_events("--focus worker", "leaf"), 30);
    ck_assert_int_eq(count_events("--hide worker", "leaf"), 42);
    ck_assert_int_eq(count_events("--hide leaf", "leaf"), 0);
    ck_assert_int_eq(count_events("--max-depth 3", "descend"), 2);
    assert_contains(shell("iflame-report --chrome --max-size 4k > small.json").err, "--chrome dropped ");
    ck_assert_uint_le(strlen(read_file("small.json")), 4096);
    assert_contains(shell("iflame-report --chrome --max-size 4x").err, "--max-size cannot be '4x'");

    struct outcome outcome =
        shell("IFLAME_OUTPUT=off.bin IFLAME_TIMELINE=off ./app && iflame-report off.bin -o off.chrome.json");
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, "IFLAME_TIMELINE=off");
    run("test ! -e off.chrome.json");
}

static void check_flame_graph(void)
{
    struct outcome outcome = shell("iflame-report --folded --weight calls --by-thread | "
                                   "perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl > out.svg");
    ck_assert_int_eq(outcome.status, 0);
    assert_lacks(outcome.err, "Ignored");
    run("xmllint --noout out.svg");
    const char *picture = read_file("out.svg");
    assert_contains(picture, "<title>all (145 samples");
    assert_contains(picture, "<title>leaf (30 samples");
    assert_contains(picture, "<title>(1) two words\\x3b\\x0a\\xff (13 samples");
}

static const struct {
    const char *options;
    bool times_leaf;
} builds[] = {{"", false}, {"--iflame-time-all", true}, {"--iflame-no-pass", true}};

START_TEST(each_consumer_finds_the_programs_numbers)
{
    run("iflame-cc -O1 -pthread %s \"$SOURCE_ROOT/tests/export/program.c\" -o app && ./app",
        builds[_i].options);
    check_pprof();
    check_callgrind();
    if (builds[_i].times_leaf)
        check_chrome();
    else
        ck_assert_int_eq(count_events("--max-depth 3", "descend"), 2);
    check_flame_graph();
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    tcase_add_loop_test(tests, each_consumer_finds_the_programs_numbers, 0, LENGTH(builds));
}
