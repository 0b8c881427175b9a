/* Where frames are drawn, and what becomes of narrow, deep and very many ones. */
#include "post/write/svg/layout.h"
#include "tests/support/harness.h"
#include "tests/viewer/sample.h"

#include <stdio.h>
#include <stdlib.h>

struct rectangle {
    double left;
    double width; /* with the gap to its neighbour */
    int row;
    bool is_group;
};

enum { MOST_RECTANGLES = 8000 };
static struct rectangle rectangles[MOST_RECTANGLES];

static double attribute(const char *tag, const char *start)
{
    return strtod(strstr(tag, start) + strlen(start), NULL);
}

static int read_rectangles(const char *picture)
{
    int count = 0;
    for (const char *title = picture; (title = strstr(title + 1, "\"><title>")); count++) {
        ck_assert_int_lt(count, MOST_RECTANGLES);
        const char *tag = strstr(title, "<rect");
        double width = attribute(tag, " width=\"");
        rectangles[count] = (struct rectangle){
            .left = attribute(tag, " x=\""),
            .width = width < 3 ? width * 4 / 3 : width + 1,
            .row = (int)attribute(tag, " y=\"") / ROW_HEIGHT,
            .is_group = strncmp(title - strlen("group"), "group", strlen("group")) == 0,
        };
    }
    return count;
}

static void check_rectangle(int index, int row, double left_share, double width_share)
{
    ck_assert_int_eq(rectangles[index].row, row);
    ck_assert_double_eq_tol(rectangles[index].left, left_share * GRAPH_WIDTH, 0.02);
    ck_assert_double_eq_tol(rectangles[index].width, width_share * GRAPH_WIDTH, 0.02);
}

static const char *draw_slow_and_frequent(int weight)
{
    sample_start();
    sample.settings.weight = &weights[weight];
    uint32_t top = sample_call(ROOT_NODE, "main", 1, 100);
    sample_call(top, "frequent", 90, 300);
    sample_call(top, "slow", 9, 600);
    return sample_draw();
}

START_TEST(width_is_the_weight_and_the_widest_comes_first)
{
    const char *picture = draw_slow_and_frequent(WEIGHT_TIME);
    ck_assert_int_eq(read_rectangles(picture), 4);
    check_rectangle(1, 1, 0, 1);
    check_rectangle(2, 2, 0, 0.6);
    check_rectangle(3, 2, 0.6, 0.3);
    ck_assert(strstr(picture, ">slow ×9<") < strstr(picture, ">frequent ×90<"));

    picture = draw_slow_and_frequent(WEIGHT_CALLS);
    ck_assert_int_eq(read_rectangles(picture), 4);
    check_rectangle(2, 2, 0, 0.9);
    check_rectangle(3, 2, 0.9, 0.09);
    ck_assert(strstr(picture, ">slow ×9<") > strstr(picture, ">frequent ×90<"));
}

static bool lies_under(const struct rectangle *child, const struct rectangle *parent)
{
    return !parent->is_group && parent->row == child->row - 1 && child->left > parent->left - 0.03 &&
           child->left + child->width < parent->left + parent->width + 0.03;
}

START_TEST(frames_lie_under_their_callers_and_never_overlap)
{
    uint64_t seed = _i + 1;
    sample_start();
    for (int i = 0; i < 100 + 150 * _i; i++) {
        uint32_t parent = next_random(&seed) % sample.tree.count;
        sample_call(parent, text("f%d", i), 1 + next_random(&seed) % 999, 1U << next_random(&seed) % 20);
    }
    int count = read_rectangles(sample_draw());
    ck_assert_int_gt(count, 20);
    double first_row = 0;
    for (int i = 1; i < count; i++) {
        const struct rectangle *box = &rectangles[i];
        int parent = 0;
        while (parent < i && !lies_under(box, &rectangles[parent]))
            parent++;
        ck_assert_int_lt(parent, i);
        ck_assert(box[-1].row < box->row || box[-1].left + box[-1].width < box->left + 0.03);
        first_row += box->row == 1 ? box->width : 0;
    }
    ck_assert_double_eq_tol(first_row, GRAPH_WIDTH, 1);
}

START_TEST(narrow_frames_are_grouped_and_stay_in_the_data)
{
    sample_start();
    sample_call(ROOT_NODE, "wide", 1, 3000);
    for (int i = 0; i < 1000; i++)
        sample_call(ROOT_NODE, text("narrow_%d", i), 1, 1);
    const char *picture = sample_draw();
    ck_assert_int_eq(read_rectangles(picture), 3);
    check_rectangle(2, 1, 0.75, 0.25);
    assert_contains(picture, ">1,000 more<");
    assert_lacks(picture, "This file holds");
    ck_assert_str_eq(run("grep -c narrow_ graph.svg"), "1000\n");
}

START_TEST(the_size_bound_keeps_the_widest_and_is_admitted)
{
    sample_start();
    for (int i = 0; i < OUTLINE_MOST_PATHS + 500; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%d", i);
        sample_call(ROOT_NODE, name, 1, 1000000 - i);
    }
    const char *picture = sample_draw();
    assert_contains(picture, "the widest 100,000 of 100,500 paths");
    ck_assert_int_eq(read_rectangles(picture), 2);
    check_rectangle(1, 1, 0, 1);
    assert_contains(picture, ">100,500 more<");
    ck_assert_str_eq(run("grep -cw -e f99999 graph.svg"), "1\n");
    ck_assert_str_eq(shell("grep -cw -e f100000 graph.svg").out, "0\n");
}

START_TEST(thin_towers_do_not_stretch_the_picture)
{
    sample_start();
    sample_call(ROOT_NODE, "wide", 1, 995);
    uint32_t node = ROOT_NODE;
    for (int i = 0; i < 120; i++)
        node = sample_call(node, text("level_%d", i), 1, i == 119 ? 5 : 0);
    const char *picture = sample_draw();
    ck_assert_int_lt(rectangles[read_rectangles(picture) - 1].row, 15);
    assert_contains(picture, "Deeper frames are not drawn");
    assert_contains(read_file("graph.svg"), "level_119");
}

/* _i functions call each other in turn. */
START_TEST(a_long_recursion_becomes_a_band)
{
    sample_start();
    uint32_t node = sample_call(ROOT_NODE, "main", 1, 0);
    for (int i = 0; i < 64 * _i - 1; i++)
        node = sample_call(node, text("descend_%d", i % _i), 1, 1);
    node = sample_call(node, "bottom", 999937, 1000000);
    measures_record(sample_measures(node), METRIC_FOLDED, 999936);
    const char *picture = sample_draw();
    ck_assert_int_eq(rectangles[read_rectangles(picture) - 1].row, 3 + 2 * _i);
    assert_contains(picture, text("%d more levels of the same recursion", 62 * _i - 1));
    assert_contains(picture, ">bottom ×1.0M<");
    assert_contains(picture, "folded from deeper: 999,936");
}

START_TEST(levels_with_different_counts_are_all_drawn)
{
    sample_start();
    uint32_t node = ROOT_NODE;
    for (int i = 0; i < 30; i++)
        node = sample_call(node, "descend", 100 - i, 10);
    ck_assert_int_eq(read_rectangles(sample_draw()), 31);
}

START_TEST(paths_that_weigh_nothing_share_the_width)
{
    sample_start();
    sample_call(ROOT_NODE, "a", 1, 0);
    sample_call(ROOT_NODE, "b", 1, 0);
    const char *picture = sample_draw();
    ck_assert_int_eq(read_rectangles(picture), 3);
    check_rectangle(2, 1, 0.5, 0.5);
    assert_contains(picture, "the widths have no meaning");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, width_is_the_weight_and_the_widest_comes_first);
    tcase_add_loop_test(tests, frames_lie_under_their_callers_and_never_overlap, 0, 10);
    tcase_add_test(tests, narrow_frames_are_grouped_and_stay_in_the_data);
    tcase_add_test(tests, the_size_bound_keeps_the_widest_and_is_admitted);
    tcase_add_test(tests, thin_towers_do_not_stretch_the_picture);
    tcase_add_loop_test(tests, a_long_recursion_becomes_a_band, 1, 4);
    tcase_add_test(tests, levels_with_different_counts_are_all_drawn);
    tcase_add_test(tests, paths_that_weigh_nothing_share_the_width);
}
