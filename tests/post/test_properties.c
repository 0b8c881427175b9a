/* What must hold for any profile, on random ones. The loop index is the seed. */
#include "post/model/functions.h"
#include "post/transform/gather.h"
#include "post/transform/shape.h"
#include "tests/post/sample.h"

#include <stdlib.h>

enum { SEEDS = 60, THREADS = 3, NODES_MAX = 80 };

/* Few enough to recur often, and spelled so that sorting by name is not sorting by line. */
static const char *const names[] = {
    "f", "f", "f2", "f 3", "f;g", "f<関数>", "a_rather_long_name_that_a_terminal_must_shorten"};

static uint64_t seed;
static uint64_t all_calls, all_ns;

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
    measures_record(&tree->nodes[node].measures, METRIC_CALLS, calls);
    measures_record(&tree->nodes[node].measures, METRIC_SELF_NS, ns);
    distribution_add(&tree->nodes[node].measures.durations, ns, (double)calls);
    all_calls += calls;
    all_ns += ns;
}

static void make_profile(int test_seed)
{
    seed = test_seed;
    all_calls = all_ns = 0;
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
    sample.options.row_limit = below(4);
    ck_assert_uint_eq(sum_column(after_caption(sample_write(write_table)), 0, " "), all_calls);

    for (int inverted = 0; inverted < 2; inverted++) {
        ck_assert_uint_eq(sum_folded(sample_folded(WEIGHT_TIME)), all_ns);
        ck_assert_uint_eq(sum_folded(sample_folded(WEIGHT_CALLS)), all_calls);
        ck_assert(shape_invert(&sample.tree, &sample.profile.frames, 1 + below(8)));
    }
}

START_TEST(a_total_is_self_plus_the_children)
{
    make_profile(_i);
    shape_at_random();
    if (below(2))
        ck_assert(shape_invert(&sample.tree, &sample.profile.frames, UINT32_MAX));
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

static uint64_t calls_of(uint32_t frame)
{
    uint64_t calls = 0;
    for (uint32_t i = 1; i < sample.tree.count; i++)
        calls += sample.tree.nodes[i].frame == frame ? sample.tree.nodes[i].measures.values[METRIC_CALLS] : 0;
    return calls;
}

START_TEST(no_shape_changes_the_count_of_a_function_that_it_keeps)
{
    make_profile(_i);
    uint32_t frame = sample_frame(names[0], 0);
    uint64_t calls = calls_of(frame);
    shape_hide(&sample.tree, &sample.profile.frames, sample_choose("f2"), below(2));
    shape_collapse_recursion(&sample.tree);
    ck_assert_uint_eq(calls_of(frame), calls);

    ck_assert(shape_invert(&sample.tree, &sample.profile.frames, 1 + below(4)));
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

START_TEST(text_views_fit_the_terminal)
{
    write_function *const writes[] = {write_table, write_tree, write_callers, write_info};
    make_profile(_i);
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
        text_views_fit_the_terminal,
    };
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    for (int i = 0; i < LENGTH(properties); i++)
        tcase_add_loop_test(tests, properties[i], 1, SEEDS + 1);
}
