/* Zones are frames that nest with calls, whatever the program does to its stack. */
#include "tests/runtime/runs.h"

static void assert_clean_paths(const char *scenario, const char *expected)
{
    run_quietly(text("rm -f *.bin; ./app %s", scenario));
    /* Without the two frames that every path of the main thread starts with. */
    ck_assert_str_eq(run("iflame-report --folded --weight calls *.bin | sed -E '/^main(;[a-z_]+)? 1$/d; "
                         "s/^main;[a-z_]+;/;/'"),
                     expected);
    assert_no_warning("*.bin");
}

START_TEST(zones_nest_with_calls)
{
    build_variant(_i, "recording/zones.c");
    assert_clean_paths("nested",
                       ";leaf 1\n;outer 1000\n;outer;inner 1000\n"
                       ";outer;inner;built 0 250\n;outer;inner;built 0;leaf 250\n"
                       ";outer;inner;built 2 250\n;outer;inner;built 2;leaf 250\n;outer;leaf 1000\n");
    ck_assert_str_eq(field("trace.bin", "inner", "kind"), "zone");
    ck_assert_str_eq(field("trace.bin", "inner", "total_estimated"), "false");
    ck_assert_uint_eq(number("trace.bin", "inner", "returned_calls"), 1000);
    assert_clean_paths("jumps", ";kept 1\n;kept;leaf 1\n;kept;skipped 1\n;kept;skipped;jumper 1\n"
                                ";kept;skipped;jumper;left 1\n");
    assert_clean_paths("unhooked", ";leaf 1\n;one 1\n;one;two 1\n;one;two;leaf 1\n"
                                   "one 1\none;two 1\none;two;leaf 1\n");
    assert_clean_paths("fiber", "away 1\naway;leaf 2\n;home 2\n;leaf 1\n");
    assert_clean_paths("forking",
                       ";both 1\n;both;child 1\n;both;child;leaf 1\n;both;parent 1\n;both;parent;leaf 1\n");
    assert_clean_paths("pausing", ";begun while paused;leaf 1\n");

    run_quietly("./app recursion 70000");
    assert_tally("trace.bin", "level 70000\ndescend 70000\n");
    assert_contains(paths("trace.bin"), "main;recursion;leaf 1\n");
    assert_no_warning("trace.bin");
}
END_TEST

START_TEST(an_exception_ends_only_the_zones_that_it_leaves)
{
    build_variant(_i, "recording/zones_and_exceptions.cpp");
    run_quietly("./app");
    ck_assert_str_eq(
        paths("trace.bin"),
        "main 1\nmain;kept 1\nmain;kept;caught 3\nmain;kept;caught;leaf 3\nmain;kept;leaf 3\n"
        "main;kept;tried 3\nmain;kept;tried;passer 3\nmain;kept;tried;passer;passed 3\n"
        "main;kept;tried;passer;passed;thrower 3\nmain;kept;tried;passer;passed;thrower;scoped 3\n"
        "main;kept;tried;passer;passed;thrower;scoped;by hand 3\n");
    assert_no_warning("trace.bin");
    assert_lacks(info("trace.bin"), "still open");
}
END_TEST

START_TEST(samples_and_waits_stay_in_their_zone)
{
    build(_i == 2 ? "recording/zones.c --iflame-no-hooks" : "recording/zones.c");
    run_quietly(_i == 1 ? "IFLAME_UNWIND=dwarf ./app busy" : "./app busy");
    uint64_t samples = number("trace.bin", "work", "total_samples");
    ck_assert_uint_ge(samples, 5);
    ck_assert_uint_ge(samples * 10, number("trace.bin", "busy", "total_samples") * 8);
    ck_assert_uint_ge(number("trace.bin", "work", "total_ns"), 100 * MILLISECOND);
    ck_assert_uint_ge(number("trace.bin", "rest", "total_ns"), 45 * MILLISECOND);
    /* A sample before or after main may be in code that has no unwind tables. */
    assert_lacks(run("iflame-report --folded | grep -Ew 'busy|work|rest'"), "incomplete");
    if (_i < 2)
        assert_lacks(run("iflame-report --folded"), "work;busy");
}
END_TEST

START_TEST(times_from_a_build_without_hooks_find_their_zone)
{
    build("recording/zones.c --iflame-no-hooks");
    run_quietly("mv app plain && IFLAME_OUTPUT=sampled.bin ./plain busy");
    build("recording/zones.c");
    run_quietly("./app busy");
    /* A sample may fall before or after main, and then rightly has no counted path. */
    assert_lacks(run("iflame-report --folded --times-from sampled.bin | grep busy"), "unmatched");
    ck_assert_uint_ge(number("--times-from sampled.bin", "work", "self_ns"), 60 * MILLISECOND);
}
END_TEST

START_TEST(a_zone_has_one_id_and_is_marked)
{
    build("recording/zones.c");
    run_quietly("./app nested && mv trace.bin first.bin");
    run("IFLAME_CC=clang iflame-cc " PROGRAM_FLAGS " -fPIC -shared -o libzones.so " PROGRAMS
        "recording/zones.c");
    run("iflame-cc -o host libzones.so -Wl,-rpath,\"$PWD\"");
    run_quietly("./host nested");
    ck_assert_str_eq(paths("trace.bin"), paths("first.bin"));
    ck_assert_str_eq(field("trace.bin", "outer", "id"), field("first.bin", "outer", "id"));
    assert_contains(run("iflame-report | grep ' outer '"), "zone");
    assert_contains(run("iflame-report --svg --weight calls"), "source: a zone");
}
END_TEST

START_TEST(misuse_is_bounded_and_reported)
{
    build_variant(_i, "recording/zones.c");
    run_quietly("./app unbalanced");
    ck_assert_str_eq(
        run("iflame-report --folded --weight calls | sed s/^main.unbalanced//"),
        "main 1\n 1\n;good 1\n;good;[unnamed] 1\n;good;[unnamed];open 1\n;good;ends_none 1\n"
        ";good;ends_none;leaf 1\n;good;leaf 1\n;good;leaves_one_open 1\n;good;leaves_one_open;open 1\n");
    assert_contains(info("trace.bin"), "label's key: 1.");
    assert_contains(info("trace.bin"), "had no zone open: 2.");
    assert_contains(info("trace.bin"), "around them: 2.");

    run_quietly("./app endless_names");
    assert_tally("trace.bin", "leaf 10000\n[other] 5904\n");
    assert_contains(info("trace.bin"), "cut to 255 bytes: 1.");
    assert_contains(info("trace.bin"), "past the first 4,096 names: 5,904.");

    run_quietly("./app never_ends");
    assert_tally("trace.bin", "leaf 200000\n");
    ck_assert_uint_le(number("trace.bin", "again", "calls"), 65536);
    ck_assert_uint_eq(number("trace.bin", "never_ends", "returned_calls"), 1);
    assert_contains(info("trace.bin"), "frames were open");
}
END_TEST

START_TEST(the_header_compiles_cleanly_everywhere)
{
    static const char *const compilers[][2] = {{"gcc", "g++"}, {"clang", "clang++"}};
    static const char *const standards[] = {"c99", "c17", "c++98", "c++11", "c++20"};
    write_file("use.c", "#include <iflame.h>\n"
                        "int main(int argc, char **argv) {\n"
                        "    const char *name = argv[0];\n"
                        "    IFLAME_ZONE(name); IFLAME_ZONE(\"two\");\n"
                        "    { IFLAME_ZONE(\"three\"); }\n"
                        "    if (argc) iflame_zone_begin(\"four\"); else iflame_zone_end();\n"
                        "    iflame_label_set(\"key\", name); iflame_label_clear(\"key\");\n"
                        "    return 0;\n"
                        "}\n");
    for (int i = 0; i < LENGTH(standards); i++) {
        bool is_cxx = strchr(standards[i], '+');
        const char *command =
            text("%s -std=%s -Wall -Wextra -Wshadow -pedantic -I\"$SOURCE_ROOT\"/runtime/include -x %s use.c",
                 compilers[_i][is_cxx], standards[i], is_cxx ? "c++" : "c");
        run_quietly(text("%s -DIFLAME_ENABLED -fsyntax-only", command));
        assert_lacks(run_quietly(text("%s -S -o -", command)), "iflame");
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, zones_nest_with_calls, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, an_exception_ends_only_the_zones_that_it_leaves, 0, ALL_VARIANTS);
    tcase_add_test(tests, times_from_a_build_without_hooks_find_their_zone);
    tcase_add_test(tests, a_zone_has_one_id_and_is_marked);
    tcase_add_loop_test(tests, misuse_is_bounded_and_reported, 0, 2);
    tcase_add_loop_test(tests, the_header_compiles_cleanly_everywhere, 0, 2);
}

void add_clock_tests(TCase *tests)
{
    tcase_add_loop_test(tests, samples_and_waits_stay_in_their_zone, 0, 3);
}
