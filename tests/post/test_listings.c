/* What a newcomer sees in the text reports of made-up profiles: the columns, the rows, the names and the
 * legend. */
#include "post/model/names.h"
#include "tests/post/sample.h"

enum { MS = 1000 * 1000 };

static void add_spent(const char *path, uint64_t calls, uint64_t cpu_ms, uint64_t blocked_ms,
                      uint64_t preempted_ms)
{
    struct measures *measures = sample_add(path, calls, UNKNOWN);
    sample_spend(measures, METRIC_CPU_NS, cpu_ms * MS);
    sample_spend(measures, METRIC_BLOCKED_NS, blocked_ms * MS);
    sample_spend(measures, METRIC_PREEMPTED_NS, preempted_ms * MS);
    measures_record(measures, METRIC_SAMPLES, cpu_ms);
}

static void add_server(void)
{
    add_spent("main", 1, 100, 0, 0);
    add_spent("main/poll", 4, 100, 9000, 0);
    add_spent("main/serve", 10, 600, 900, 30);
    add_spent("main/serve/hash", 5, 200, 100, 10);
    add_spent("main/serve/brief", 980, 0, 0, 0);
}

static const struct {
    int weight;
    const char *table, *tree, *callers;
} weighted[] = {
    {WEIGHT_CPU, "10 600 ms 60.0% 800 ms 80.0 ms serve\n", "80.0% 800 ms 600 ms 10 serve\n",
     "10 800 ms 80.0% 600 ms 80.0 ms main\n"},
    {WEIGHT_BLOCKED, "10 900 ms 9.0% 1.00 s 100 ms serve\n", "10.0% 1.00 s 900 ms 10 serve\n",
     "10 1.00 s 10.0% 900 ms 100 ms main\n"},
    {WEIGHT_PREEMPTED, "10 30.0 ms 75.0% 40.0 ms 4.00 ms serve\n", "100.0% 40.0 ms 30.0 ms 10 serve\n",
     "10 40.0 ms 100.0% 30.0 ms 4.00 ms main\n"},
    {WEIGHT_SAMPLES, "10 600 60.0% 56.9-63.0% 800 80 serve\n", "80.0% 77.4-82.4% 800 600 10 serve\n",
     "10 800 80.0% 77.4-82.4% 600 80 main\n"},
    {WEIGHT_CALLS, "calls share self time total time mean time p50 p99 max function\n980 98.0% ",
     "99.5% 995 1.84 s 1.53 s 10 serve\n", "calls share total time self time mean time function"},
};

START_TEST(the_columns_follow_the_weight)
{
    add_server();
    sample.settings.weight = &weights[weighted[_i].weight];
    sample.options.function = "serve";
    assert_contains(squeeze(sample_write(write_table)), weighted[_i].table);
    assert_contains(squeeze(sample_write(write_tree)), weighted[_i].tree);
    assert_contains(squeeze(sample_write(write_callers)), weighted[_i].callers);
}

START_TEST(rows_of_0_percent_are_left_out_and_counted)
{
    add_server();
    sample.settings.weight = &weights[WEIGHT_BLOCKED];
    assert_lacks(sample_write(write_table), " 0.0%");
    assert_contains(sample_write(write_table), "--limit 0 shows 2 more functions at 0%.\n");
    assert_lacks(sample_write(write_tree), "brief");
    assert_contains(sample_write(write_tree), "--limit 0 shows 1 more path at 0%.\n");
    assert_contains(sample_write(write_csv), ",brief,");
    sample.options.function = "serve";
    assert_contains(sample_write(write_callees), "--limit 0 shows 1 more callee at 0%.\n");
    sample.options.function = "brief";
    assert_contains(sample_write(write_callers), "  serve\n");

    sample.options = (struct write_options){.row_limit = 1};
    assert_contains(sample_write(write_table), "--limit 0 shows 4 more functions, 2 of them at 0%.\n");
    sample.options = (struct write_options){.sort = "total"};
    assert_contains(sample_write(write_table), " main\n");
    sample.options = (struct write_options){.shows_all = true};
    assert_contains(sample_write(write_table), " brief\n");
    assert_contains(sample_write(write_tree), " brief\n");
}

START_TEST(the_counts_of_brief_functions_stay_in_reach)
{
    add_server();
    assert_contains(sample_write(write_table), " brief\n");
    assert_contains(sample_write(write_tree), " brief\n");
    sample.options = (struct write_options){.columns = 100, .function = "serve"};
    assert_lacks(sample_write(write_table), " brief\n");
    assert_contains(sample_write(write_table),
                    "1 more function at 0%. The most called is brief, with 980 calls.");
    assert_contains(sample_write(write_callees), " brief\n");
    sample.options.sort = "calls";
    assert_contains(sample_write(write_table), " brief\n");
}

START_TEST(an_idle_run_says_so_and_shows_where_the_cpu_went)
{
    add_server();
    sample.options.has_default_weight = true;
    write_function *write = _i ? write_tree : write_table;
    assert_contains(sample_write(write), "Mostly idle: 90.6% of this time is waiting.");
    assert_contains(squeeze(sample_write(write)), "calls cpu of all cpu function\n10 600 ms 60.0% serve\n");
    sample.options.has_default_weight = false;
    assert_lacks(sample_write(write), "idle");
    sample.options.has_default_weight = true;
    add_spent("main/serve", 0, 10000, 0, 0);
    assert_lacks(sample_write(write), "idle");
}

START_TEST(a_run_whose_main_thread_waits_for_a_busy_one_is_not_idle)
{
    add_spent("main/pthread_join", 1, 0, 1010, 0);
    add_spent("work", 1, 1000, 0, 0);
    sample.options.has_default_weight = true;
    struct run *run = profile_add_run(&sample.profile, "trace.bin");
    run->duration_ns = UINT64_C(1010) * MS;
    assert_contains(sample_write(write_table), "Some threads were busy, but 50.2% of this time is waiting.");
    run->duration_ns *= 10;
    assert_contains(sample_write(write_table), "Mostly idle: ");
}

static const struct {
    const char *name;
    size_t width;
    const char *trimmed;
} names[] = {
    {"lib::v2::Table<int>::find", 25, "lib::v2::Table<int>::find"},
    {"lib::v2::Table<int>::find", 24, "lib::v2::Table<>::find"},
    {"lib::v2::table<int>::node::find", 20, "table<>::node::find"},
    {"lib::v2::Table::Node::find", 12, "Node::find"},
    {"lib::detail::parse", 1, "detail::parse"},
    {"(anonymous namespace)::Box::operator<<", 20, "Box::operator<<"},
    {"lib::Box::operator lib::Other", 1, "Box::operator lib::Other"},
    {"lib::Box::run(a::b::c)::{lambda(int)#1}::operator()", 1, "Box::run()::{lambda()#1}::operator()"},
    {"lib::Box::put (app.cpp:12)", 1, "Box::put (app.cpp:12)"},
    {"a::B::c > d::E<int>::f", 1, "B::c > E<>::f"},
    {"::(<:: :", 1, "::(<:: :"},
};

START_TEST(a_name_loses_its_namespace_before_its_class)
{
    ck_assert_str_eq(trim_name(&sample.profile.arena, names[_i].name, names[_i].width), names[_i].trimmed);
}

static const char *add_long_name(void)
{
    const char *arguments = "int";
    for (int i = 0; i < 30; i++)
        arguments = text("std::basic_string<char, %s>", arguments);
    const char *name =
        text("nlohmann::json_abi_v3_11_2::detail::binary_reader<%s>::get_cbor_object", arguments);
    add_server();
    add_spent(text("main/%s", name), 1234567, 100, 0, 0);
    return name;
}

START_TEST(names_get_the_room_on_a_terminal)
{
    add_long_name();
    add_spent("main/duk_hobject_refcount_finalize_norz_helper", 1, 100, 0, 0);
    sample.options = (struct write_options){.columns = _i ? 80 : 100, .function = "main"};
    write_function *const writes[] = {write_table, write_tree, write_callees};
    for (int i = 0; i < LENGTH(writes); i++) {
        const char *listing = sample_write(writes[i]);
        ck_assert_uint_le(widest_line(listing), sample.options.columns);
        assert_contains(listing, " binary_reader<>::get_cbor_object\n");
        assert_lacks(listing, "...");
    }
}

START_TEST(an_empty_column_goes_before_a_namespace)
{
    sample_add("a_long_namespace::and_another_one::Class::function", 1, 1000);
    sample.options.columns = 96;
    const char *table = sample_write(write_table);
    assert_contains(table, " a_long_namespace::");
    assert_lacks(table, "p50");
}

START_TEST(a_pipe_gets_no_endless_lines)
{
    const char *name = add_long_name();
    ck_assert_uint_le(widest_line(sample_write(write_table)), 160);
    ck_assert_uint_le(widest_line(sample_write(write_tree)), 160);
    sample.options.function = "binary_reader<>::get_cbor_object";
    assert_contains(squeeze(sample_write(write_callers)), "\n1,234,567 100 ms ");
    sample.settings.name_style = NAMES_FULL;
    assert_contains(sample_write(write_table), name);
}

START_TEST(a_legend_has_at_most_two_lines)
{
    sample_add("main", 1, 0);
    sample_hit(&sample.tree, "main/memcpy", 2, MS);
    sample_add("main/walk/walk/untimed", 1, UNKNOWN);
    struct measures *walk = sample_add("main/walk", 9, MS);
    for (enum metric metric = METRIC_JUMPS; metric <= METRIC_FOLDED; metric++)
        measures_record(walk, metric, 1);
    sample.options = (struct write_options){.columns = (size_t[]){0, 80, 200}[_i], .shows_all = true};
    const char *legend = strstr(sample_write(write_table), "\n~ estimated");
    ck_assert_ptr_nonnull(legend);
    int lines = 0;
    for (const char *at = legend + 1; *at; at++)
        lines += *at == '\n';
    ck_assert_int_le(lines, 2);
    ck_assert_uint_le(widest_line(legend), _i ? sample.options.columns : 120);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    tcase_add_loop_test(tests, the_columns_follow_the_weight, 0, LENGTH(weighted));
    tcase_add_test(tests, rows_of_0_percent_are_left_out_and_counted);
    tcase_add_test(tests, the_counts_of_brief_functions_stay_in_reach);
    tcase_add_loop_test(tests, an_idle_run_says_so_and_shows_where_the_cpu_went, 0, 2);
    tcase_add_loop_test(tests, a_name_loses_its_namespace_before_its_class, 0, LENGTH(names));
    tcase_add_loop_test(tests, names_get_the_room_on_a_terminal, 0, 2);
    tcase_add_test(tests, an_empty_column_goes_before_a_namespace);
    tcase_add_test(tests, a_pipe_gets_no_endless_lines);
    tcase_add_loop_test(tests, a_legend_has_at_most_two_lines, 0, 3);
    tcase_add_test(tests, a_run_whose_main_thread_waits_for_a_busy_one_is_not_idle);
}
