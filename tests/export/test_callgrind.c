/* --callgrind, as callgrind_annotate reads it. */
#include "tests/export/consumers.h"

static const char *annotate_sample(const char *options)
{
    export_sample(write_callgrind, "out");
    return annotate(text("%s out", options));
}

START_TEST(recursion_counts_once_in_inclusive_costs)
{
    sample_add("main", 1, 1);
    sample_add("main/a", 2, 10);
    sample_add("main/a/b", 3, 100);
    sample_add("main/a/b/a", 4, 1000);
    sample_add("main/a/b/a/b", 5, 10000);
    sample_add("b", 6, 100000);
    const char *self = annotate_sample("--show=TimeNs,Calls");
    assert_contains(self, "\n111111 21 PROGRAM TOTALS\n");
    assert_contains(self, "\n1010 6 ???:a [");
    assert_contains(self, "\n110100 14 ???:b [");

    const char *tree = annotate_sample("--show=TimeNs --inclusive=yes --tree=caller");
    assert_contains(tree, "\n11111 < ???:[all] (1x) [???]\n11111 * ???:main [");
    assert_contains(tree, "\n11110 < ???:main (2x) [???]\n0 < ???:b (4x) [???]\n11110 * ???:a [");
    assert_contains(tree, "\n100000 < ???:[all] (6x) [???]\n11100 < ???:a (8x) [???]\n111100 * ???:b [");
}

START_TEST(folded_calls_are_not_given_to_the_outer_caller)
{
    sample_add("main", 1, 1);
    measures_record(sample_add("main/direct", 50, 10), METRIC_FOLDED, 48);
    measures_record(sample_add("main/even", 31, 100), METRIC_FOLDED, 30);
    sample_add("main/even/odd", 30, 1000);
    const char *tree = annotate_sample("--show=TimeNs --inclusive=yes --tree=caller");
    assert_contains(tree, "\n10 < ???:main (2x) [???]\n0 < ???:direct (48x) [???]\n10 * ???:direct");
    assert_contains(tree, "\n1100 < ???:main (1x) [???]\n0 < ???:[recursion] (30x) [???]\n1100 * ???:even");
}

START_TEST(a_call_without_a_count_gets_none)
{
    sample.options.notices = &sample.profile;
    sample_add("main", 1, 1);
    sample_add("main/qsort", UNKNOWN, 10);
    sample_add("main/qsort/compare", 7, 100);
    const char *tree = annotate_sample("--show=TimeNs --inclusive=yes --tree=caller");
    assert_contains(tree, "\n\n110 * ???:qsort");
    assert_contains(tree, "\n111 * ???:main");
    assert_contains(tree, "\n100 < ???:qsort (7x)");
    assert_contains(annotate_sample("--show=TimeNs"), "\n1 ???:main");
    ck_assert_int_eq(sample.profile.notice_count, 0);

    sample_add("main/qsort/memcpy", UNKNOWN, 1000);
    assert_contains(annotate_sample(""), "the inclusive cost of 1 function is incomplete");
    assert_contains(sample.profile.notices[0].text, "--uncounted-calls");
    assert_lacks(read_file("out"), "calls=0");

    sample.options.uncounted_calls = true;
    const char *all = sample_write(write_callgrind);
    assert_contains(all, "qsort\ncalls=0 0\n0 1110 7\n");
    assert_lacks(all, "incomplete");
}

START_TEST(awkward_names_stay_whole_and_apart)
{
    static const char *const names[][2] = {
        {"(anonymous namespace)::f", "(anonymous namespace)::f"},
        {"(1) one", "(1) one"},
        {"(2)", "(2)"},
        {" two words", "\\x20two words"},
        {"a\nfn=b", "a\\x0afn=b"},
        {"\377größe", "\\xffgröße"},
    };
    for (int i = 0; i < LENGTH(names); i++)
        sample_add(names[i][0], 1, 10 + i);
    for (unsigned i = 0; i < 3; i++) {
        const struct frame frame = {.id = i + 1, .name = "put", .full_name = i ? "put(int)" : "put(char)"};
        uint32_t node = tree_child(&sample.tree, ROOT_NODE, frames_intern(&sample.profile.frames, &frame));
        measures_record(&sample.tree.nodes[node].measures, METRIC_SELF_NS, 20 + i);
    }
    const char *self = annotate_sample("--show=TimeNs");
    for (int i = 0; i < LENGTH(names); i++)
        assert_contains(self, text("\n%d ???:%s [", 10 + i, names[i][1]));
    assert_contains(self, "\n20 ???:put(char) [");
    assert_contains(self, "\n21 ???:put(int) [");
    assert_contains(self, "\n22 ???:put(int) #");
}

START_TEST(the_weight_comes_first_and_lines_stay_in_their_function)
{
    sample.settings.weight = &weights[WEIGHT_ALLOC_BYTES];
    measures_record(sample_add("main", 1, 5), METRIC_ALLOC_BYTES, 64);
    sample_add("main/main:12", UNKNOWN, 20);
    sample.profile.frames.items[sample.profile.frames.count - 1].line = 12;
    const char *self = annotate_sample("");
    assert_contains(self, "Events recorded: AllocSpace Calls TimeNs\n");
    assert_contains(self, "\n64 1 25 ???:main [");
    assert_contains(read_file("out"), "\n12 0 0 20\n");
}

START_TEST(a_function_stays_one_when_read_in_its_sources_folder)
{
    static const char *const paths[] = {"main", "main/leaf", "main/helper", "main/helper/leaf"};
    const char *folder = run("printf %%s \"$PWD\"");
    for (int i = 0; i < LENGTH(paths); i++)
        sample_add(paths[i], 1, 1 << i);
    for (uint32_t i = 1; i < sample.profile.frames.count; i++) {
        struct frame *frame = &sample.profile.frames.items[i];
        frame->file = text("%s/%s.c", folder, strcmp(frame->name, "main") == 0 ? "main" : "library");
    }
    write_file("out.txt", annotate_sample("--show=TimeNs --inclusive=yes"));
    ck_assert_str_eq(run("sed -n 's/ .*:leaf.*//p' out.txt"), "10\n");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    tcase_add_test(tests, recursion_counts_once_in_inclusive_costs);
    tcase_add_test(tests, folded_calls_are_not_given_to_the_outer_caller);
    tcase_add_test(tests, a_call_without_a_count_gets_none);
    tcase_add_test(tests, a_function_stays_one_when_read_in_its_sources_folder);
    tcase_add_test(tests, awkward_names_stay_whole_and_apart);
    tcase_add_test(tests, the_weight_comes_first_and_lines_stay_in_their_function);
}
