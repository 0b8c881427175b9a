/* What each writer prints for a profile with known numbers. */
#include "post/commands/writers.h"
#include "post/formats/pprof/pprof.h"
#include "post/write/writer.h"
#include "tests/post/sample.h"

static void add_program(void)
{
    sample_add("main", 1, 1000);
    struct measures *walk = sample_add("main/walk", 2, 2000);
    distribution_add(&walk->durations, 4000, 2);
    distribution_add(&sample_add("main/walk/walk", 6, 3000)->durations, 1008, 6);
    sample_add("main/walk/walk/leaf", 1000, 3000)->marks = MARK_SELF_ESTIMATED | MARK_TOTAL_ESTIMATED;
    measures_record(sample_add("main/leaf", 10, 1000), METRIC_JUMPS, 3);
}

START_TEST(the_table_has_a_row_for_each_function)
{
    add_program();
    const char *table = squeeze(sample_write(write_table));
    assert_contains(table, "100% is 10.0 us\n");
    assert_contains(table, "calls self share total mean p50 p99 max function notes\n"
                           "8 5.00 us 50.0% 8.00 us 1.00 us 1.01 us 4.00 us 4.00 us walk recursive\n"
                           "1,010 ~4.00 us 40.0% ~4.00 us ~4.0 ns - - - leaf 3 jumped\n"
                           "1 1.00 us 10.0% 10.0 us 10.0 us - - - main\n");
    assert_contains(table, "jumped: 3 calls left by");
    assert_contains(table, "~ estimated");
}

START_TEST(the_table_sorts_and_sums_up_the_rest)
{
    add_program();
    sample.options = (struct write_options){.sort = "total", .row_limit = 1};
    assert_contains(squeeze(sample_write(write_table)), " main\n1,018 ~9.00 us 90.0% (2 more)\n");
}

START_TEST(a_narrow_table_keeps_the_sorted_column)
{
    add_program();
    sample.options = (struct write_options){.sort = "p50", .columns = 36};
    assert_contains(squeeze(sample_write(write_table)), "calls self p50 function\n");
}

START_TEST(a_long_name_loses_its_template_arguments_first)
{
    sample_add("Table<std::basic_string<char>, std::vector<long> >::find", 1, UNKNOWN);
    sample.settings.weight = &weights[WEIGHT_CALLS];
    sample.options.columns = 50;
    assert_contains(sample_write(write_table), "  Table<>::find\n");
}

START_TEST(the_tree_puts_the_heaviest_first)
{
    add_program();
    assert_contains(sample_write(write_tree), " share     total      self  calls  function    notes\n"
                                              "100.0%   10.0 us   1.00 us      1  main\n"
                                              " 80.0%   8.00 us   2.00 us      2    walk\n"
                                              " 60.0%   6.00 us   3.00 us      6      walk\n"
                                              " 30.0%  ~3.00 us  ~3.00 us  1,000        leaf\n"
                                              " 10.0%   1.00 us   1.00 us     10    leaf      3 jumped\n");
    sample.options.row_limit = 2;
    assert_contains(sample_write(write_tree), "2    walk\n\n--limit 0 shows 3 more paths");
}

START_TEST(callers_share_out_the_calls_and_the_total)
{
    add_program();
    measures_record(sample_add("main/walk/walk", 0, 0), METRIC_FOLDED, 4);
    sample.options.function = "walk";
    assert_contains(squeeze(sample_write(write_callers)), "8 8.00 us 80.0% 5.00 us 1.00 us walk 4 folded\n"
                                                          "2 8.00 us 80.0% 2.00 us 4.00 us main\n"
                                                          "2 - - 3.00 us - walk recursive\n"
                                                          "4 - - - - [recursion]\n");
    sample.options.function = "LEA";
    assert_contains(sample_write(write_callers),
                    "no function named 'LEA' was recorded\nSimilar names: leaf\n");
}

START_TEST(a_name_without_its_namespace_is_suggested_first)
{
    sample_add("main/lib::parser::next", 1, 9000);
    sample_add("main/lib::parse", 1, 1000);
    sample.options.function = "parse";
    assert_contains(sample_write(write_callers), "Similar names: lib::parse, lib::parser::next\n");
}

START_TEST(unknown_is_never_zero)
{
    sample_add("counted", 5, UNKNOWN);
    sample_add("timed", UNKNOWN, 0);
    sample_add("timed/mixed", 1, 70);
    sample_add("counted/mixed", 6, UNKNOWN);
    assert_contains(sample_write(write_csv), ",counted,counted,function,,,,5,,,,,,,false,");
    assert_contains(sample_write(write_csv), ",timed,timed,function,,,,,70,0,,,,,false,");
    assert_contains(squeeze(sample_write(write_table)), "7 >70 ns 100.0% >70 ns - - - - mixed\n");

    static const char *const unknown[] = {"module",  "file",    "line",  "total_ns",
                                          "self_ns", "mean_ns", "p99_ns"};
    json_t *report = parse_json(sample_write(write_json));
    for (int i = 0; i < LENGTH(unknown); i++)
        ck_assert(json_is_null(json_object_get(find_function(report, "counted"), unknown[i])));
    ck_assert(json_is_null(json_object_get(find_function(report, "timed"), "calls")));
    json_decref(report);
}

START_TEST(sums_stop_at_the_greatest_number)
{
    sample_add("a", 1, UINT64_MAX - 1);
    sample_add("a/b", 1, UINT64_MAX - 1);
    assert_contains(sample_write(write_csv), ",1,18446744073709551615,18446744073709551614,");
    json_t *report = parse_json(sample_write(write_json));
    ck_assert_double_gt(json_number_value(json_object_get(report, "total_ns")), 1e19);
    json_decref(report);
}

#define ODD_NAME "=a;\"b\",\033[2J\n\xff%s関"

static void add_odd_names(void)
{
    struct frame frame = {.id = 1,
                          .name = ODD_NAME,
                          .full_name = ODD_NAME "()",
                          .module = ODD_NAME,
                          .file = ODD_NAME,
                          .line = 1};
    static uint32_t stack[1];
    stack[0] = frames_intern(&sample.profile.frames, &frame);
    uint32_t node = tree_child(&sample.tree, ROOT_NODE, stack[0]);
    measures_record(&sample.tree.nodes[node].measures, METRIC_SELF_NS, 7);

    struct run *run = profile_add_run(&sample.profile, ODD_NAME);
    run->command = run->host = ODD_NAME;
    run->ending = RUN_DIED;
    struct thread *thread = profile_add_thread(&sample.profile, run, ODD_NAME, 1);
    thread->selected = true;
    thread->stack = stack;
    thread->stack_depth = 1;
    static struct timeline_path paths[2];
    static struct slow_call call = {.duration_ns = 1, .path = 1};
    static uint64_t unlisted_ns[2];
    static struct timeline timeline = {paths, 2, .slowest = &call, .slowest_count = 1,
                                       .unlisted_ns = unlisted_ns};
    paths[1].frame = stack[0];
    thread->timeline = &timeline;
    static const struct lock lock = {.variable = ODD_NAME, .home = ODD_NAME};
    static const struct lock_use use = {.lock = &lock, {stack, 1}, {.waits = 1, .caused_ns = 1}};
    thread->lock_uses = &use;
    sample.options.function = sample.settings.selection = ODD_NAME;
}

/* The others write binary data, or refuse a profile without events or costs. */
static bool gives_text_for_odd_names(const struct writer *writer)
{
    return writer->write != write_pprof && writer->needs != NEEDS_RUNS && writer->write != write_chrome &&
           writer->write != write_excludes;
}

START_TEST(no_writer_passes_on_controls_or_invalid_bytes)
{
    add_odd_names();
    const char *written = sample_write(writers[_i].write);
    assert_contains(written, "[2J");
    assert_lacks(written, "[2J\n");
    assert_lacks(written, "\033");
    assert_lacks(written, "\xff");
}

START_TEST(names_stay_one_value_in_each_data_format)
{
    add_odd_names();
    ck_assert_str_eq(sample_write(write_folded), "=a\\x3b\"b\",\\x1b[2J\\x0a\\xff%s関 7\n");
    assert_contains(sample_write(write_csv), ",\"'=a;\"\"b\"\",\\x1b[2J\\x0a\\xff%s関\",");
    json_t *report = parse_json(sample_write(write_json));
    json_t *function = find_function(report, "=a;\"b\",\033[2J\n\\xff%s関");
    ck_assert_str_eq(json_string_value(json_object_get(function, "id")), "0000000000000001");
    json_decref(report);
}

START_TEST(percentiles_need_the_durations_of_most_calls)
{
    distribution_add(&sample_add("all", 100, 3000)->durations, 30, 100);
    distribution_add(&sample_add("most", 100, 2000)->durations, 20, 95);
    distribution_add(&sample_add("few", 100, 1000)->durations, 10, 80);
    const char *table = squeeze(sample_write(write_table));
    assert_contains(table, " 30 ns 30 ns 30 ns all\n");
    assert_contains(table, " ~20 ns ~20 ns 20 ns most\n");
    assert_contains(table, " - - 10 ns few\n");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    tcase_add_test(tests, the_table_has_a_row_for_each_function);
    tcase_add_test(tests, the_table_sorts_and_sums_up_the_rest);
    tcase_add_test(tests, a_narrow_table_keeps_the_sorted_column);
    tcase_add_test(tests, a_long_name_loses_its_template_arguments_first);
    tcase_add_test(tests, the_tree_puts_the_heaviest_first);
    tcase_add_test(tests, callers_share_out_the_calls_and_the_total);
    tcase_add_test(tests, a_name_without_its_namespace_is_suggested_first);
    tcase_add_test(tests, unknown_is_never_zero);
    tcase_add_test(tests, sums_stop_at_the_greatest_number);
    for (int i = 0; i < (int)writer_count; i++)
        if (gives_text_for_odd_names(&writers[i]))
            tcase_add_loop_test(tests, no_writer_passes_on_controls_or_invalid_bytes, i, i + 1);
    tcase_add_test(tests, names_stay_one_value_in_each_data_format);
    tcase_add_test(tests, percentiles_need_the_durations_of_most_calls);
}
