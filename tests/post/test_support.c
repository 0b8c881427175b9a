/* Numbers, text, the hash table and duration distributions. */
#include "post/model/names.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "tests/post/sample.h"

#include <stdlib.h>

#define assert_number(number, expected) ck_assert_str_eq(text("%s", (number).text), expected)

START_TEST(numbers_never_round_up_to_the_next_unit_unnoticed)
{
    assert_number(format_count(0), "0");
    assert_number(format_count(100000), "100,000");
    assert_number(format_count(UINT64_MAX), "18,446,744,073,709,551,615");
    assert_number(format_short_count(999), "999");
    assert_number(format_short_count(1234567), "1.2M");
    assert_number(format_short_count(9960), "10k");
    assert_number(format_short_count(999600), "1.0M");
    assert_number(format_duration(0), "0 ns");
    assert_number(format_duration(0.004), "<0.1 ns");
    assert_number(format_duration(2.54), "2.5 ns");
    assert_number(format_duration(999.7), "1.00 us");
    assert_number(format_duration(45.67e6), "45.7 ms");
    assert_number(format_duration(7200e9), "7200 s");
    assert_number(format_size(256 << 20), "256 MiB");
    assert_number(format_share(1, 100000), "<0.1%");
    assert_number(format_share(0, 0), "0.0%");
    assert_number(format_share(1, 3), "33.3%");
}

static const struct {
    const char *raw, *escaped;
} escapes[] = {
    {"größe 関数", "größe 関数"},
    {"a\033[2Jb\n", "a\\x1b[2Jb\\x0a"},
    {"\xc2\x9b", "\\xc2\\x9b"},                   /* a one-character escape sequence */
    {"\xe2\x80\x8f", "\\xe2\\x80\\x8f"},          /* a right-to-left mark */
    {"\xc0\xaf", "\\xc0\\xaf"},                   /* overlong */
    {"\xed\xa0\x80", "\\xed\\xa0\\x80"},          /* a surrogate */
    {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"}, /* past the last character */
    {"cut\xe9\x96", "cut\\xe9\\x96"},
};

START_TEST(escaping_leaves_only_plain_text)
{
    ck_assert_str_eq(text_escape(&sample.profile.arena, escapes[_i].raw, ""), escapes[_i].escaped);
}

START_TEST(shortening_counts_columns_and_keeps_both_ends)
{
    struct arena *arena = &sample.profile.arena;
    ck_assert_uint_eq(text_width("関数e\xcc\x81"), 5);
    ck_assert_str_eq(text_shorten(arena, "namespace::Type::method", 15), "name...::method");
    for (size_t width = 3; width < 20; width++) {
        const char *shortened = text_shorten(arena, "関数関数関数関数関数", width);
        ck_assert_uint_le(text_width(shortened), width);
        ck_assert_str_eq(text_escape(arena, shortened, ""), shortened);
    }
}

static const struct {
    const char *name, *shortened;
} names[] = {
    {"std::map<int, std::vector<int> >::at", "std::map<>::at"},
    {"A<int>::operator<", "A<>::operator<"},
    {"operator<< <int>", "operator<< <>"},
    {"A<&B::operator> >::operator->", "A<>::operator->"},
    {"my_operator<int>", "my_operator<>"},
    {"f<decltype(a->b)>", "f<>"},
    {"unbalanced<a", "unbalanced<a"},
};

START_TEST(short_names_lose_only_template_arguments)
{
    ck_assert_str_eq(shorten_name(&sample.profile.arena, names[_i].name), names[_i].shortened);
}

START_TEST(a_map_keeps_the_first_value_of_each_key)
{
    enum { KEYS = 5000 };
    struct map map = {0};
    ck_assert_uint_eq(map_find(&map, 0), MAP_ABSENT);
    for (uint32_t i = 0; i < 2 * KEYS; i++)
        ck_assert_uint_eq(map_intern(&map, (uint64_t)(i % KEYS) << 32, i), i % KEYS);
    ck_assert_uint_eq(map_find(&map, 0), 0);
    ck_assert_uint_eq(map_find(&map, 1), MAP_ABSENT);
    map_deinit(&map);
}

static int compare_durations(const void *a, const void *b)
{
    return compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}

START_TEST(merged_quantiles_are_within_a_step_of_the_true_ones)
{
    enum { CALLS = 1000, PARTS = 7 };
    uint64_t seed = _i;
    uint64_t durations[CALLS];
    struct distribution *parts[PARTS] = {0};
    for (int i = 0; i < CALLS; i++) {
        durations[i] = next_random(&seed) >> 24;
        durations[i] >>= next_random(&seed) % 40;
        distribution_add(&parts[next_random(&seed) % PARTS], durations[i], 1);
    }
    struct distribution *merged = NULL;
    for (int i = 0; i < PARTS; i++) {
        distribution_merge(&merged, parts[i]);
        free(parts[i]);
    }

    qsort(durations, CALLS, sizeof(*durations), compare_durations);
    ck_assert_uint_eq(merged->shortest_ns, durations[0]);
    ck_assert_uint_eq(merged->longest_ns, durations[CALLS - 1]);
    ck_assert_double_eq_tol((double)distribution_quantile(merged, 0.5) / (double)durations[499], 1, 1.0 / 16);
    ck_assert_double_eq_tol((double)distribution_quantile(merged, 0.99) / (double)durations[989], 1,
                            1.0 / 16);
    free(merged);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    tcase_add_test(tests, numbers_never_round_up_to_the_next_unit_unnoticed);
    tcase_add_loop_test(tests, escaping_leaves_only_plain_text, 0, LENGTH(escapes));
    tcase_add_test(tests, shortening_counts_columns_and_keeps_both_ends);
    tcase_add_loop_test(tests, short_names_lose_only_template_arguments, 0, LENGTH(names));
    tcase_add_test(tests, a_map_keeps_the_first_value_of_each_key);
    tcase_add_loop_test(tests, merged_quantiles_are_within_a_step_of_the_true_ones, 1, 9);
}
