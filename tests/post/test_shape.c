/* What each transform makes of a small tree, and what its counts mean afterwards. */
#include "post/transform/gather.h"
#include "post/transform/shape.h"
#include "tests/post/sample.h"

static void add_program(void)
{
    sample_add("main", 1, 1);
    sample_add("main/parse", 2, 10);
    sample_add("main/parse/read", 30, 100);
    sample_add("main/read", 4, 1000);
}

START_TEST(focus_makes_roots_of_the_matches)
{
    add_program();
    shape_focus(&sample.tree, &sample.profile.frames, sample_choose("read"));
    ck_assert_str_eq(sample_folded(WEIGHT_TIME), "read 1100\n");
    ck_assert_str_eq(sample_folded(WEIGHT_CALLS), "read 34\n");
}

START_TEST(hiding_moves_time_but_never_calls_to_the_caller)
{
    add_program();
    shape_hide(&sample.tree, &sample.profile.frames, sample_choose("parse"), true);
    ck_assert_str_eq(sample_folded(WEIGHT_TIME), "main 11\nmain;read 1100\n");
    ck_assert_str_eq(sample_folded(WEIGHT_CALLS), "main 1\nmain;[hidden] 2\nmain;read 34\n");
}

START_TEST(a_hidden_functions_lines_make_no_estimate_of_its_caller)
{
    add_program();
    sample_hit(&sample.tree, "main/read/read:7", 1, 50);
    shape_hide(&sample.tree, &sample.profile.frames, sample_choose("read"), true);
    ck_assert_str_eq(sample_folded(WEIGHT_TIME), "main 1051\nmain;parse 110\n");
    ck_assert_uint_eq(sample_path(&sample.tree, "main")->marks & SELF_MARKS, 0);
}

START_TEST(a_hidden_root_keeps_its_time)
{
    add_program();
    shape_hide(&sample.tree, &sample.profile.frames, sample_choose("main"), false);
    ck_assert_str_eq(sample_folded(WEIGHT_TIME), "[hidden] 1\nparse 10\nparse;read 100\nread 1000\n");
}

START_TEST(a_depth_limit_moves_time_but_never_calls_up)
{
    add_program();
    shape_limit_depth(&sample.tree, &sample.profile.frames, 2, true);
    ck_assert_str_eq(sample_folded(WEIGHT_TIME), "main 1\nmain;parse 110\nmain;read 1000\n");
    ck_assert_str_eq(sample_folded(WEIGHT_CALLS),
                     "main 1\nmain;parse 2\nmain;parse;[deeper] 30\nmain;read 4\n");
}

START_TEST(a_cut_node_is_as_certain_as_its_total)
{
    sample_add("timed", 1, 5)->marks = MARK_SELF_ESTIMATED;
    sample_add("timed/sampled", 900, 20)->marks = MARK_SELF_ESTIMATED | MARK_TOTAL_ESTIMATED;
    shape_limit_depth(&sample.tree, &sample.profile.frames, 1, false);
    assert_contains(squeeze(sample_write(write_tree)), "100.0% 25 ns 25 ns 1 timed\n");
}

START_TEST(an_inverted_tree_has_counts_only_on_its_first_frames)
{
    add_program();
    ck_assert(sample_invert(UINT32_MAX));
    sample.settings.inverted = true;
    ck_assert_str_eq(sample_folded(WEIGHT_TIME),
                     "main 1\nparse;main 10\nread;main 1000\nread;parse;main 100\n");
    assert_contains(squeeze(sample_write(write_tree)),
                    "99.0% 1.10 us 34 read\n90.0% 1.00 us - main\n9.0% 100 ns - parse\n");
}

START_TEST(collapsing_folds_direct_and_mutual_recursion)
{
    sample_add("a", 1, 1);
    sample_add("a/a", 2, 10);
    sample_add("a/a/b", 3, 100);
    sample_add("a/a/b/a", 4, 1000);
    sample_add("a/a/b/a/c", 5, 10000);
    shape_collapse_recursion(&sample.tree);
    ck_assert_str_eq(sample_folded(WEIGHT_TIME), "a 1011\na;b 100\na;c 10000\n");
    assert_contains(squeeze(sample_write(write_tree)), " 7 a 6 folded\n");
}

static void add_chain(uint32_t depth, uint32_t function_count)
{
    for (uint32_t i = 0, node = ROOT_NODE; i < depth; i++) {
        node = tree_child(&sample.tree, node, sample_frame("f", i % function_count));
        measures_record(&sample.tree.nodes[node].measures, METRIC_CALLS, 1);
        measures_record(&sample.tree.nodes[node].measures, METRIC_SELF_NS, 2);
    }
}

START_TEST(each_child_is_found_again_however_many_there_are)
{
    struct tree tree;
    tree_init(&tree);
    for (uint32_t frame = 1; frame <= 40; frame++) {
        ck_assert_uint_eq(tree_find_child(&tree, ROOT_NODE, frame), ROOT_NODE);
        ck_assert_uint_eq(tree_child(&tree, ROOT_NODE, frame), frame);
        for (uint32_t earlier = 1; earlier <= frame; earlier++) {
            ck_assert_uint_eq(tree_find_child(&tree, ROOT_NODE, earlier), earlier);
            ck_assert_uint_eq(tree_child(&tree, ROOT_NODE, earlier), earlier);
            ck_assert_uint_eq(tree_find_child(&tree, frame, earlier), ROOT_NODE);
        }
    }
    tree_deinit(&tree);
}
END_TEST

START_TEST(a_tree_a_million_deep_needs_no_stack)
{
    add_chain(1000000, 2);
    assert_contains(squeeze(sample_write(write_table)), "500,000 1.00 ms 50.0% 2.00 ms");
    ck_assert(!sample_invert(UINT32_MAX));
    shape_collapse_recursion(&sample.tree);
    ck_assert_str_eq(sample_folded(WEIGHT_CALLS), "f 500000\nf;f 500000\n");
}

enum { DEEP = 20000 };

/* Returns the last node. No frame comes twice, and none has a value. */
static uint32_t add_stack(uint32_t depth)
{
    uint32_t node = ROOT_NODE;
    for (uint32_t i = 0; i < depth; i++)
        node = tree_child(&sample.tree, node, sample_frame("f", i));
    return node;
}

static uint64_t sum_of_times(void)
{
    uint64_t ns = 0;
    for (uint32_t i = 0; i < sample.tree.count; i++)
        ns += sample.tree.nodes[i].measures.values[METRIC_SELF_NS];
    return ns;
}

START_TEST(one_deep_stack_inverts_to_one_deep_path)
{
    uint32_t leaf = add_stack(DEEP);
    measures_record(&sample.tree.nodes[leaf].measures, METRIC_SELF_NS, 5);
    ck_assert(sample_invert(UINT32_MAX));
    ck_assert_uint_eq(sample.tree.count, DEEP + DEEP);
    ck_assert_uint_eq(sum_of_times(), 5);
}

START_TEST(a_shallow_tree_keeps_the_callers_of_frames_without_a_value)
{
    add_stack(4);
    ck_assert(sample_invert(UINT32_MAX));
    ck_assert_uint_eq(sample.tree.count, 1 + 1 + 2 + 3 + 4);
}

START_TEST(paths_that_weigh_nothing_are_not_followed_for_an_output_without_them)
{
    add_chain(DEEP, DEEP);
    measures_record(&sample.tree.nodes[3].measures, METRIC_BLOCKED_NS, 7);
    struct inversion_needs needs = {.metric = METRIC_BLOCKED_NS, .skips_weightless = true};
    ck_assert_int_eq(shape_invert(&sample.tree, &sample.profile.frames, UINT32_MAX, &needs), INVERSION_WHOLE);
    ck_assert_uint_eq(sample.tree.count, 1 + DEEP + 2);
    ck_assert_str_eq(sample_folded(WEIGHT_BLOCKED), "f;f;f 7\n");
}

START_TEST(the_heaviest_paths_are_those_of_the_whole_inverted_tree)
{
    const char *rows[2];
    uint32_t counts[2];
    sample.settings.inverted = true;
    sample.options.row_limit = 1500;
    for (int is_cut = 0; is_cut < 2; is_cut++) {
        tree_deinit(&sample.tree);
        tree_init(&sample.tree);
        uint64_t seed = 13;
        for (uint32_t i = 0, node = ROOT_NODE; i < 900; i++) {
            const char *name = text("f%d", (int)(next_random(&seed) % 5));
            node = tree_child(&sample.tree, node, sample_frame(name, 0));
            measures_record(&sample.tree.nodes[node].measures, METRIC_CALLS, 1);
            measures_record(&sample.tree.nodes[node].measures, METRIC_SELF_NS, next_random(&seed) % 9);
        }
        struct inversion_needs needs = {.metric = METRIC_SELF_NS,
                                        .path_count = is_cut ? sample.options.row_limit : 0};
        ck_assert_int_eq(shape_invert(&sample.tree, &sample.profile.frames, UINT32_MAX, &needs),
                         is_cut ? INVERSION_CUT : INVERSION_WHOLE);
        counts[is_cut] = sample.tree.count;
        const char *written = sample_write(write_tree);
        rows[is_cut] = text("%.*s", (int)(strstr(written, "\n\n--limit 0") - written), written);
    }
    ck_assert(strcmp(rows[0], rows[1]) == 0);
    ck_assert_uint_gt(counts[0], 300000);
    ck_assert_uint_lt(counts[1], 3000);
}

static void gather_threads(const char *glob, bool keep_apart)
{
    static const char *const thread_names[] = {"app", "worker-1", "worker-1"};
    struct run *run = profile_add_run(&sample.profile, "input");
    run->pid = 100;
    for (int i = 0; i < LENGTH(thread_names); i++) {
        struct tree *tree = &profile_add_thread(&sample.profile, run, thread_names[i], 100 + i)->tree;
        uint32_t node = tree_child(tree, ROOT_NODE, sample_frame("f", 0));
        measures_record(&tree->nodes[node].measures, METRIC_CALLS, 1U << i);
    }
    gather_run(&sample.tree, &sample.profile, run,
               &(struct thread_choice){&glob, .glob_count = glob != NULL, .keep_apart = keep_apart});
}

static const struct {
    const char *glob, *folded;
} choices[] = {{NULL, "f 7\n"}, {"work*", "f 6\n"}, {"main", "f 1\n"}, {"102", "f 4\n"}, {"work", ""}};

START_TEST(threads_are_chosen_by_name_or_id)
{
    gather_threads(choices[_i].glob, false);
    ck_assert_str_eq(sample_folded(WEIGHT_CALLS), choices[_i].folded);
}

START_TEST(leaving_out_a_shared_tree_that_may_hold_a_chosen_thread_warns)
{
    const char *globs[] = {"reader", "worker-3"};
    for (int i = 0; i < LENGTH(globs); i++) {
        struct run *run = profile_add_run(&sample.profile, "input");
        profile_add_thread(&sample.profile, run, "worker-*", 7)->thread_count = 5;
        gather_run(&sample.tree, &sample.profile, run, &(struct thread_choice){&globs[i], .glob_count = 1});
        ck_assert_int_eq(sample.profile.notice_count, i);
    }
    assert_contains(sample.profile.notices[0].text, "--thread 'worker-*' takes them all");
}

START_TEST(threads_stay_on_top_of_every_shape)
{
    gather_threads("w*", true);
    shape_focus(&sample.tree, &sample.profile.frames, sample_choose("f"));
    shape_limit_depth(&sample.tree, &sample.profile.frames, 1, true);
    ck_assert(sample_invert(1));
    ck_assert_str_eq(sample_folded(WEIGHT_CALLS), "worker-1 (tid 101);f 2\nworker-1 (tid 102);f 4\n");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    tcase_add_test(tests, focus_makes_roots_of_the_matches);
    tcase_add_test(tests, hiding_moves_time_but_never_calls_to_the_caller);
    tcase_add_test(tests, a_hidden_functions_lines_make_no_estimate_of_its_caller);
    tcase_add_test(tests, a_hidden_root_keeps_its_time);
    tcase_add_test(tests, a_depth_limit_moves_time_but_never_calls_up);
    tcase_add_test(tests, a_cut_node_is_as_certain_as_its_total);
    tcase_add_test(tests, an_inverted_tree_has_counts_only_on_its_first_frames);
    tcase_add_test(tests, collapsing_folds_direct_and_mutual_recursion);
    tcase_add_test(tests, each_child_is_found_again_however_many_there_are);
    tcase_add_test(tests, a_tree_a_million_deep_needs_no_stack);
    tcase_add_test(tests, one_deep_stack_inverts_to_one_deep_path);
    tcase_add_test(tests, a_shallow_tree_keeps_the_callers_of_frames_without_a_value);
    tcase_add_test(tests, paths_that_weigh_nothing_are_not_followed_for_an_output_without_them);
    tcase_add_test(tests, the_heaviest_paths_are_those_of_the_whole_inverted_tree);
    tcase_add_loop_test(tests, threads_are_chosen_by_name_or_id, 0, LENGTH(choices));
    tcase_add_test(tests, leaving_out_a_shared_tree_that_may_hold_a_chosen_thread_warns);
    tcase_add_test(tests, threads_stay_on_top_of_every_shape);
}
