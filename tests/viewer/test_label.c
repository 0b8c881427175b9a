/* How a name and a count are fitted into a frame. */
#include "post/support/utf8.h"
#include "post/write/svg/font.h"
#include "post/write/svg/label.h"
#include "tests/support/harness.h"

static const uint64_t calls = 1234567;

static const struct {
    const char *name;
    size_t columns;
    const char *label;
} cases[] = {
    {"parse", 11, "parse ×1.2M"},
    {"parse", 10, "parse"},
    {"parse", 5, "parse"},
    {"parse", 4, "par…"},
    {"parse", 3, ""},
    {"f", 7, "f ×1.2M"},
    {"f", 6, "f"},
    {"json::lexer<char, std::string>::scan", 42, "json::lexer<char, std::string>::scan ×1.2M"},
    {"json::lexer<char, std::string>::scan", 41, "json::lexer<>::scan ×1.2M"},
    {"json::lexer<char, std::string>::scan", 20, "…lexer<>::scan ×1.2M"},
    {"json::lexer<char, std::string>::scan", 19, "…scan ×1.2M"},
    {"json::lexer<char, std::string>::scan", 10, "scan ×1.2M"},
    {"json::read(std::string)", 24, "…read(std::string) ×1.2M"},
    {"json::read(std::string)", 19, "read(s…tring) ×1.2M"},
    {"lib__json_encode_value", 20, "…encode_value ×1.2M"},
    {"initialize_everything_a", 16, "initi…ng_a ×1.2M"},
    {"initialize_everything_a", 15, "…everything_a"},
    {"lib__matching_regexp", 13, "…regexp ×1.2M"},
    {"lib__match_regexp", 12, "…regexp"},
    {"lib__match_regexp", 5, "…gexp"},
    {"std::construct<char>", 15, "construct ×1.2M"},
    {"std::construct<char>", 7, "constr…"},
    {"größeÄndernJetzt", 16, "größe…etzt ×1.2M"},
    {"解析する関数", 18, "解析する関数 ×1.2M"},
    {"解析する関数", 17, "解析…関数 ×1.2M"},
    {"e\u0301e\u0301e\u0301e\u0301e\u0301", 4, "e\u0301e\u0301e\u0301…"},
};

START_TEST(the_name_comes_before_the_count)
{
    struct arena arena = {0};
    ck_assert_str_eq(fit_label(&arena, cases[_i].name, &calls, cases[_i].columns), cases[_i].label);
    arena_deinit(&arena);
}

static void check_valid_utf8(const char *label)
{
    for (uint32_t character; *label;) {
        label += utf8_decode(label, &character);
        ck_assert_uint_ne(character, UTF8_INVALID);
    }
}

START_TEST(any_name_fits_and_is_cut_between_characters)
{
    static const char *const pieces[] = {"a", "é", "語", "🔥", "\u0301", "::", "<", ">", "(", ")", "operator"};
    struct arena arena = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 1000; round++) {
        const char *name = "";
        for (uint64_t length = next_random(&seed) % 20; length > 0; length--)
            name = arena_print(&arena, "%s%s", name, pieces[next_random(&seed) % LENGTH(pieces)]);
        size_t columns = next_random(&seed) % 40;
        const char *label = fit_label(&arena, name, &calls, columns);
        ck_assert_uint_le(font_columns(label), columns);
        const char *count = strstr(label, " ×1.2M");
        ck_assert_msg(count != label, "a count with no name");
        ck_assert(count || columns < 16 || !*name);
        check_valid_utf8(label);
    }
    arena_deinit(&arena);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_name_comes_before_the_count, 0, LENGTH(cases));
    tcase_add_test(tests, any_name_fits_and_is_cut_between_characters);
}
