/* Every view under the weights that are neither time nor calls, on made-up profiles. */
#include "post/commands/report/weight.h"
#include "post/transform/join/join.h"
#include "post/transform/shape.h"
#include "post/write/html/html.h"
#include "post/write/writer.h"
#include "tests/post/sample.h"

static const struct {
    enum weight_unit unit;
    uint32_t decimals;
    double value;
    const char *shown;
} numbers[] = {
    {UNIT_NANOSECONDS, 0, 1500, "1.50 us"}, {UNIT_COUNT, 0, 1234567, "1,234,567"},
    {UNIT_COUNT, 3, 1234500, "1,234.5"},    {UNIT_COUNT, 3, 2000, "2"},
    {UNIT_COUNT, 6, 25, "0.000025"},        {UNIT_COUNT, 0, 1.0 / 3, "0.333"},
    {UNIT_COUNT, 0, 9.999, "10"},           {UNIT_COUNT, 0, 0, "0"},
    {UNIT_BYTES, 0, 1536, "1.5 KiB"},       {UNIT_BYTES, 1, 25, "2.5 B"},
};

START_TEST(a_value_is_written_in_its_unit)
{
    const struct weight weight = {.unit = numbers[_i].unit, .decimals = numbers[_i].decimals};
    ck_assert_str_eq(text("%s", format_weight(&weight, numbers[_i].value).text), numbers[_i].shown);
}

static void choose(const struct weight *weight)
{
    struct error error = {0};
    sample.settings.weight = weight;
    ck_assert_msg(choose_weight(&sample.settings, &sample.tree, &sample.profile, &error), "%s", error.cause);
}

static const char *refusal(int weight)
{
    struct error error = {0};
    sample.settings.weight = &weights[weight];
    ck_assert(!choose_weight(&sample.settings, &sample.tree, &sample.profile, &error));
    const char *message = text("%s | %s", error.cause, error.remedy);
    error_deinit(&error);
    return message;
}

static struct run *add_import(const char *unit)
{
    struct run *run = profile_add_run(&sample.profile, "stacks.txt");
    run->is_imported = true;
    run->unit = (struct unit){.name = unit, .decimals = 2};
    struct tree *tree = &profile_add_thread(&sample.profile, run, NULL, 0)->tree;
    measures_record(sample_path(tree, "main"), METRIC_AMOUNT, 25);
    measures_record(sample_path(tree, "main/parse"), METRIC_AMOUNT, 123400);
    return run;
}

static void import(const char *unit)
{
    gather_run(&sample.tree, &sample.profile, add_import(unit), &(struct thread_choice){0});
    choose(NULL);
}

START_TEST(an_import_shows_its_amount_and_nothing_else)
{
    import("cycles");
    ck_assert_uint_eq(sample.profile.notice_count, 0);
    ck_assert_str_eq(squeeze(sample_write(write_table)), "stacks.txt\n100% is 1,234.25 cycles\n\n"
                                                         "self share total function\n"
                                                         "1,234 100.0% 1,234 parse\n"
                                                         "0.25 <0.1% 1,234.25 main\n");
    ck_assert_str_eq(sample_write(write_folded), "main 0.25\nmain;parse 1234\n");
    assert_contains(sample_write(write_csv), ",0.25,,,,,1234.25,");
    assert_contains(squeeze(sample_write(write_tree)), "100.0% 1,234.25 0.25 main");
    const char *info = squeeze(sample_write(write_info));
    assert_contains(info, "Amount 1,234.25 cycles");
    for (const char *const *word = (const char *[]){"Sampler", "Timeline", "Threads", "Calls", NULL}; *word;
         word++)
        assert_lacks(info, *word);

    json_t *report = parse_json(sample_write(write_json));
    ck_assert_str_eq(json_string_value(json_object_get(report, "weight")), "cycles");
    ck_assert_double_eq(number_at(report, "amount"), 1234.25);
    ck_assert_double_eq(number_at(find_function(report, "main"), "self_amount"), 0.25);
    ck_assert(json_is_null(json_object_get(find_function(report, "main"), "calls")));
    json_decref(report);
}

START_TEST(the_name_of_a_unit_stays_text)
{
    import("<b x=\"1\">\xff");
    const char *picture = sample_write(write_svg);
    assert_lacks(picture, "<b x");
    assert_contains(picture, ": 1,234 (100.0%)");
    assert_lacks(picture, "time: not recorded");
    assert_lacks(sample_write(write_html), "<b x");
}

START_TEST(an_import_refuses_what_it_lacks_without_advice_on_recording)
{
    import("samples");
    choose(&weights[WEIGHT_SAMPLES]);
    ck_assert_int_eq(sample.settings.weight->metric, METRIC_AMOUNT);
    for (const int *weight = (int[]){WEIGHT_CALLS, WEIGHT_PEAK_BYTES, WEIGHT_CPU, -1}; *weight >= 0;
         weight++) {
        assert_contains(refusal(*weight), "choose from: amount.");
        assert_lacks(refusal(*weight), "IFLAME");
    }
}

static void allocate_on(struct tree *tree, const char *path, uint64_t calls, uint64_t bytes)
{
    struct measures *measures = sample_path(tree, path);
    measures_record(measures, METRIC_CALLS, calls);
    measures_record(measures, METRIC_SELF_NS, 1000 - bytes / 10);
    measures_record(measures, METRIC_ALLOC_BYTES, bytes);
    measures_record(measures, METRIC_ALLOC_COUNT, bytes / 100);
    measures_record(measures, METRIC_LEAKED_BYTES, bytes / 10);
    measures_record(measures, METRIC_PEAK_BYTES, bytes / 2);
}

static void allocate_in(struct tree *tree)
{
    allocate_on(tree, "main", 1, 100);
    allocate_on(tree, "main/parse", 4, 200);
    allocate_on(tree, "main/parse/parse", 4, 200);
    allocate_on(tree, "main/parse/parse/grow", 2, 400);
}

START_TEST(frames_keep_their_counts_and_show_bytes_per_call)
{
    allocate_in(&sample.tree);
    sample.settings.weight = &weights[WEIGHT_ALLOC_BYTES];
    const char *table = squeeze(sample_write(write_table));
    assert_contains(table, "100% is 900 B of allocated memory");
    assert_contains(table, "calls self share allocations total per call function");
    assert_contains(table, "2 400 B 44.4% 4 400 B 200 B grow");
    assert_contains(table, "8 400 B 44.4% 4 800 B 100 B parse");
    assert_contains(squeeze(sample_write(write_tree)), "88.9% 800 B 8 200 B 200 B 4 parse");
    allocate_on(&sample.tree, "main/idle", 1, 0);
    assert_lacks(sample_write(write_tree), "idle");
    sample.options.function = "grow";
    assert_contains(squeeze(sample_write(write_callers)), "2 400 B 44.4% 4 400 B 200 B parse");
    assert_contains(sample_write(write_svg),
                    "grow\ncalls: 2\nper parent call: 0.50\nallocated memory: 400 B (44.4%)\n"
                    "of that, its own: 400 B (44.4%)\nper call: 200 B\nallocations: 4");
    sample.options.sort = "mean";
    assert_contains(sample_write(write_csv), ",weight_per_call,");
    table = sample_write(write_table);
    ck_assert(strstr(table, "main") < strstr(table, "grow") &&
              strstr(table, "grow") < strstr(table, "parse"));
}

START_TEST(bytes_follow_every_shape)
{
    static const char *const expected[] = {
        "main 50\nmain;grow 40\n",
        "[hidden] 10\nparse 20\nparse;parse 20\nparse;parse;grow 40\n",
        "grow 40\n",
        "main 10\nmain;parse 40\nmain;parse;grow 40\n",
        "main 10\nmain;parse 80\n",
        "grow;parse 40\nmain 10\nparse;main 20\nparse;parse 20\n",
    };
    struct frames *frames = &sample.profile.frames;
    allocate_in(&sample.tree);
    if (_i < 2)
        shape_hide(&sample.tree, frames, sample_choose(_i ? "main" : "parse"), false);
    else if (_i == 2)
        shape_focus(&sample.tree, frames, sample_choose("grow"));
    else if (_i == 3)
        shape_collapse_recursion(&sample.tree);
    else if (_i == 4)
        shape_limit_depth(&sample.tree, frames, 2, false);
    else
        ck_assert(sample_invert(2));
    ck_assert_str_eq(sample_folded(WEIGHT_LEAKED_BYTES), expected[_i]);
}

START_TEST(bytes_stay_with_the_counted_run)
{
    struct run *counted = profile_add_run(&sample.profile, "counted");
    allocate_in(&profile_add_thread(&sample.profile, counted, "app", 1)->tree);
    struct run *timed = _i ? add_import("cycles") : profile_add_run(&sample.profile, "timed");
    allocate_on(_i ? &timed->threads->tree : &profile_add_thread(&sample.profile, timed, "app", 2)->tree,
                "main", 1, 7000);
    struct error error = {0};
    profile_take_times_after(&sample.profile, counted);
    ck_assert(join_runs(&sample.tree, &sample.profile, &(struct thread_choice){0}, &error));
    choose(NULL);
    ck_assert_str_eq(sample_write(write_folded), _i ? "main 0.25\nmain;parse 1234\n" : "main 300\n");
    assert_contains(sample_write(write_table), "100.0% matched");
    ck_assert_str_eq(sample_folded(WEIGHT_PEAK_BYTES),
                     "main 50\nmain;parse 100\nmain;parse;parse 100\nmain;parse;parse;grow 200\n");
}

START_TEST(a_run_without_allocations_says_how_to_get_them)
{
    profile_add_run(&sample.profile, "trace.bin");
    sample_add("main", 1, 100);
    assert_contains(refusal(WEIGHT_ALLOC_BYTES + _i), "IFLAME_ALLOC=on");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    tcase_add_loop_test(tests, a_value_is_written_in_its_unit, 0, LENGTH(numbers));
    tcase_add_test(tests, an_import_shows_its_amount_and_nothing_else);
    tcase_add_test(tests, the_name_of_a_unit_stays_text);
    tcase_add_test(tests, an_import_refuses_what_it_lacks_without_advice_on_recording);
    tcase_add_test(tests, frames_keep_their_counts_and_show_bytes_per_call);
    tcase_add_loop_test(tests, bytes_follow_every_shape, 0, 6);
    tcase_add_loop_test(tests, bytes_stay_with_the_counted_run, 0, 2);
    tcase_add_loop_test(tests, a_run_without_allocations_says_how_to_get_them, 0, 4);
}
