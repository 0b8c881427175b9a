/* What must hold for any profile, on random ones. The loop index is the seed. */
#include "post/transform/gather.h"
#include "post/transform/join/steps.h"
#include "post/transform/shape.h"
#include "post/view/functions.h"
#include "tests/post/sample.h"

#include <stdlib.h>

enum { SEEDS = 60, THREADS = 3, NODES_MAX = 80 };

/* Few enough to recur often, and spelled so that sorting by name is not sorting by line. */
static const char *const names[] = {
    "f", "f", "f2", "f 3", "f;g", "f<関数>", "a_rather_long_name_that_a_terminal_must_shorten"};

static uint64_t seed;
static uint64_t all_calls, all_ns;
static struct measures all_parts;

static uint32_t below(uint32_t limit)
{
    return next_random(&seed) % limit;
}

static void add_random_node(struct tree *tree)
{
    uint32_t parent = below(2) ? tree->count - 1 : below(tree->count);
    uint32_t function = below(LENGTH(names));
    uint32_t node = tree_child(tree, parent, sample_frame(names[function], function));
    uint64_t calls = below(5) ? 1 + below(100) : 0;
    uint64_t ns = below(5) ? below(1000000) : 0;
    struct measures *measures = &tree->nodes[node].measures;
    if (calls || node == 1) {
        measures_record(measures, METRIC_CALLS, calls);
        distribution_add(&measures->durations, ns, (double)calls);
    } else {
        measures->marks |= MARK_UNINSTRUMENTED;
    }
    struct measures time = {0};
    sample_spend(&time, METRIC_CPU_NS + below(3), ns / 3);
    sample_spend(&time, METRIC_CPU_NS, ns - ns / 3);
    measures_record(&time, METRIC_SAMPLES, ns / 10000);
    measures_add_time(measures, &time);
    measures_add_time(&all_parts, &time);
    measures->marks |= below(2) ? SELF_MARKS | TOTAL_MARKS : 0;
    all_calls += calls;
    all_ns += ns;
}

static void make_profile(int test_seed)
{
    seed = test_seed;
    all_calls = all_ns = 0;
    all_parts = (struct measures){0};
    struct run *run = profile_add_run(&sample.profile, "random");
    for (uint32_t tid = 1; tid <= THREADS; tid++) {
        struct thread *thread = profile_add_thread(&sample.profile, run, "thread", tid);
        for (uint32_t count = 1 + below(NODES_MAX); count > 0; count--)
            add_random_node(&thread->tree);
    }
    gather_run(&sample.tree, &sample.profile, run, &(struct thread_choice){.keep_apart = below(2)});
}

static void shape_at_random(void)
{
    struct frames *frames = &sample.profile.frames;
    if (below(2))
        shape_hide(&sample.tree, frames, sample_choose(names[below(LENGTH(names))]), true);
    if (below(2))
        shape_collapse_recursion(&sample.tree);
    if (below(2))
        shape_limit_depth(&sample.tree, frames, 1 + below(6), true);
}

static uint64_t sum_json(const char *key)
{
    uint64_t sum = 0;
    json_t *report = parse_json(sample_write(write_json));
    json_t *functions = json_object_get(report, "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        sum += json_integer_value(json_object_get(json_array_get(functions, i), key));
    json_decref(report);
    return sum;
}

/* Adds up a column of the lines from the second to a blank one. `separators` part the columns. */
static uint64_t sum_column(const char *lines, int column, const char *separators)
{
    uint64_t sum = 0;
    for (const char *at = lines; (at = strchr(at, '\n')) && *++at && *at != '\n';) {
        for (int i = 0; i < column; i++)
            at += strcspn(at, separators) + 1;
        uint64_t value = 0;
        for (; *at && strchr("0123456789,", *at) && !strchr(separators, *at); at++)
            value = *at == ',' ? value : 10 * value + (*at - '0');
        sum += value;
    }
    return sum;
}

static const char *after_caption(const char *page)
{
    return squeeze(strstr(page, "\n\n") + 2);
}

START_TEST(every_view_of_every_shape_has_the_same_total)
{
    make_profile(_i);
    shape_at_random();
    ck_assert_uint_eq(sum_json("self_ns"), all_ns);
    ck_assert_uint_eq(sum_json("calls"), all_calls);
    ck_assert_uint_eq(sum_column(sample_write(write_csv), 7, ","), all_calls);
    ck_assert_uint_eq(sum_column(sample_write(write_csv), 9, ","), all_ns);
    ck_assert_uint_eq(sum_json("self_blocked_ns"), all_parts.values[METRIC_BLOCKED_NS]);
    ck_assert_uint_eq(sum_json("self_samples"), all_parts.values[METRIC_SAMPLES]);
    sample.options.row_limit = below(4);
    ck_assert_uint_eq(sum_column(after_caption(sample_write(write_table)), 0, " "), all_calls);

    for (int inverted = 0; inverted < 2; inverted++) {
        ck_assert_uint_eq(sum_folded(sample_folded(WEIGHT_TIME)), all_ns);
        ck_assert_uint_eq(sum_folded(sample_folded(WEIGHT_CALLS)), all_calls);
        for (int weight = WEIGHT_CPU; weight <= WEIGHT_SAMPLES; weight++)
            ck_assert_uint_eq(sum_folded(sample_folded(weight)), all_parts.values[weights[weight].metric]);
        ck_assert(sample_invert(1 + below(8)));
    }
}

START_TEST(a_total_is_self_plus_the_children)
{
    make_profile(_i);
    shape_at_random();
    if (below(2))
        ck_assert(sample_invert(UINT32_MAX));
    struct view view;
    sample_view(&view);
    ck_assert_uint_eq(view.places[ROOT_NODE].total_weight, all_ns);
    for (uint32_t node = 0; node < view.node_count; node++) {
        uint64_t sum = view_self_weight(&view, node);
        for (uint32_t child = node + 1; child < view.places[node].end; child = view.places[child].end) {
            ck_assert_uint_eq(view.nodes[child].parent, node);
            sum += view.places[child].total_weight;
        }
        ck_assert_uint_eq(view.places[node].total_weight, sum);
    }
    view_deinit(&view);
}

/* The definition of a total: the time of every path that has the function on it, once.
 * With no frame, any function of that name will do. */
static uint64_t time_with(const struct frame *frame, const char *name)
{
    const struct node *nodes = sample.tree.nodes;
    uint64_t ns = 0;
    for (uint32_t i = 1; i < sample.tree.count; i++) {
        bool found = false;
        for (uint32_t at = i; at != ROOT_NODE; at = nodes[at].parent) {
            const struct frame *here = &sample.profile.frames.items[nodes[at].frame];
            found |= strcmp(here->name, name) == 0 && (!frame || here == frame);
        }
        ns += found ? nodes[i].measures.values[METRIC_SELF_NS] : 0;
    }
    return ns;
}

START_TEST(recursion_is_counted_once)
{
    make_profile(_i);
    struct view view;
    struct functions functions;
    sample_view(&view);
    functions_init(&functions, &view);
    for (size_t i = 0; i < functions.count; i++)
        ck_assert_uint_eq(functions.items[i].total.values[METRIC_SELF_NS],
                          time_with(functions.items[i].frame, functions.items[i].name));
    functions_deinit(&functions);
    view_deinit(&view);

    uint64_t focused_ns = time_with(NULL, "f");
    shape_focus(&sample.tree, &sample.profile.frames, sample_choose("f"));
    ck_assert_uint_eq(sum_folded(sample_folded(WEIGHT_TIME)), focused_ns);
}

static uint64_t sum_of(const struct tree *tree, uint32_t frame, enum metric metric)
{
    uint64_t sum = 0;
    for (uint32_t i = 1; i < tree->count; i++)
        sum += tree->nodes[i].frame == frame ? tree->nodes[i].measures.values[metric] : 0;
    return sum;
}

START_TEST(no_shape_changes_the_count_of_a_function_that_it_keeps)
{
    make_profile(_i);
    uint32_t frame = sample_frame(names[0], 0);
    uint64_t calls = sum_of(&sample.tree, frame, METRIC_CALLS);
    shape_hide(&sample.tree, &sample.profile.frames, sample_choose("f2"), below(2));
    shape_collapse_recursion(&sample.tree);
    ck_assert_uint_eq(sum_of(&sample.tree, frame, METRIC_CALLS), calls);

    ck_assert(sample_invert(1 + below(4)));
    sample.settings.inverted = true;
    struct view view;
    sample_view(&view);
    uint64_t shown = 0;
    for (uint32_t node = 0; node < view.node_count; node++) {
        uint64_t count;
        if (view.nodes[node].frame == frame && view_calls(&view, node, &count))
            shown += count;
    }
    ck_assert_uint_eq(shown, calls);
    view_deinit(&view);
}

START_TEST(folded_lines_are_sorted_and_each_path_comes_once)
{
    make_profile(_i);
    write_file("folded", sample_folded(WEIGHT_CALLS));
    run("LC_ALL=C sort -c folded");
    ck_assert_str_eq(run("sed 's/ [0-9]*$//' folded | LC_ALL=C sort | uniq -d"), "");
    assert_lacks(read_file("folded"), " 0\n");
}

static void assert_within_interval(json_t *function, const char *key)
{
    if (json_is_null(json_object_get(function, text("%s_low", key))))
        return;
    double low = number_at(function, text("%s_low", key));
    double high = number_at(function, text("%s_high", key));
    double share = number_at(function, key);
    ck_assert_msg(0 <= low && low <= share && share <= high && high <= 1 && low < high, "%g, %g, %g", low,
                  share, high);
}

START_TEST(an_interval_holds_its_share)
{
    make_profile(_i);
    shape_at_random();
    sample.settings.weight = &weights[below(WEIGHT_COUNT)];
    json_t *report = parse_json(sample_write(write_json));
    json_t *functions = json_object_get(report, "functions");
    for (size_t i = 0; i < json_array_size(functions); i++) {
        assert_within_interval(json_array_get(functions, i), "self_share");
        assert_within_interval(json_array_get(functions, i), "total_share");
    }
    json_decref(report);
}

START_TEST(a_join_keeps_each_count_and_each_function_its_time)
{
    make_profile(_i);
    struct tree times;
    tree_init(&times);
    for (uint32_t count = 1 + below(NODES_MAX); count > 0; count--) {
        add_random_node(&times);
        if (below(20) == 0)
            sample_path(&times, below(2) ? "[incomplete stack]" : "qsort");
    }
    const char *counts = sample_folded(WEIGHT_CALLS);
    join_paths(&sample.tree, &times, &sample.profile);
    ck_assert_str_eq(sample_folded(WEIGHT_CALLS), counts);
    for (uint32_t frame = 0; frame < sample.profile.frames.count; frame++)
        for (enum metric metric = FIRST_TIME_METRIC; metric < METRIC_COUNT; metric++)
            ck_assert_uint_eq(sum_of(&sample.tree, frame, metric), sum_of(&times, frame, metric));
    tree_deinit(&times);
}

START_TEST(text_views_fit_the_terminal)
{
    write_function *const writes[] = {write_table, write_tree, write_callers, write_info};
    make_profile(_i);
    sample.settings.weight = &weights[below(WEIGHT_COUNT)];
    sample.options = (struct write_options){.function = "f", .columns = 30 + below(120)};
    for (int i = 0; i < LENGTH(writes); i++)
        ck_assert_uint_le(widest_line(sample_write(writes[i])), sample.options.columns);
}

void add_tests(TCase *tests)
{
    const TTest *properties[] = {
        every_view_of_every_shape_has_the_same_total,
        a_total_is_self_plus_the_children,
        recursion_is_counted_once,
        no_shape_changes_the_count_of_a_function_that_it_keeps,
        folded_lines_are_sorted_and_each_path_comes_once,
        an_interval_holds_its_share,
        a_join_keeps_each_count_and_each_function_its_time,
        text_views_fit_the_terminal,
    };
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    for (int i = 0; i < LENGTH(properties); i++)
        tcase_add_loop_test(tests, properties[i], 1, SEEDS + 1);
}
