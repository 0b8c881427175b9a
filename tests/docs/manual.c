/* The manual's links lead somewhere, and its tutorial works as it is written. */
#include "tests/support/harness.h"

#define BROKEN_LINKS "\"$SOURCE_ROOT\"/tests/docs/broken_links.sh "

START_TEST(every_link_has_its_target)
{
    write_file("page.md", "# A `b`?\n[](#a-b) [](page.md#c) [](gone.md) [](https://example.com)\n");
    ck_assert_str_eq(run(BROKEN_LINKS "page.md"), "page.md: page.md#c\npage.md: gone.md#\n");
    ck_assert_str_eq(run("cd \"$SOURCE_ROOT\" && " BROKEN_LINKS "*.md docs/*.md examples/*.md"), "");
}

START_TEST(every_page_is_listed_and_every_page_that_code_names_exists)
{
    ck_assert_str_eq(run("cd \"$SOURCE_ROOT\" && for page in docs/*.md; do "
                         "grep -qF \"($page)\" README.md || echo $page; done"),
                     "");
    ck_assert_str_eq(
        run("cd \"$SOURCE_ROOT\" && for page in $(grep -rhoI --exclude-dir=node_modules "
            "'docs/[a-z-]*\\.md' docs examples post runtime scripts symbolizer tests wrapper); do "
            "test -f $page || echo $page; done"),
        "");
}

/* Times differ from run to run, but every count that the tutorial shows must be the reader's too. */
START_TEST(the_tutorial_gives_what_it_shows)
{
    const char *printed = run("\"$SOURCE_ROOT\"/tests/docs/follow_tutorial.sh");
    const char *counts = run("grep -oE '[0-9]{1,3}(,[0-9]{3})+' \"$SOURCE_ROOT\"/docs/tutorial.md | sort -u");
    int count = 0;
    for (const char *end; (end = strchr(counts, '\n')); counts = end + 1, count++)
        assert_contains(printed, text("%.*s", (int)(end - counts), counts));
    ck_assert_int_ge(count, 3);
    assert_contains(read_file("build/tutorial/before.svg"), "edit_distance ×5");
    assert_contains(read_file("build/tutorial/diff.svg"), "edit_distance");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_link_has_its_target);
    tcase_add_test(tests, every_page_is_listed_and_every_page_that_code_names_exists);
    tcase_add_test(tests, the_tutorial_gives_what_it_shows);
}
