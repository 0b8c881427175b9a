/* Counts and times of one thread's calls. Times are checked only against the sleeps in them. */
#include "tests/runtime/runs.h"

START_TEST(size_does_not_grow_with_calls)
{
    build("recording/calls.c");
    run_quietly("export IFLAME_TIMELINE=off IFLAME_SAMPLE=off && ./app repeat 1 && ./app repeat 20000000");
    /* A path may get a list of its slowest calls. */
    ck_assert_uint_le(recorded_size("trace.bin"), recorded_size("trace.bin.old") + 1024);
    ck_assert_str_eq(paths("trace.bin"), "main 1\nmain;repeat 1\nmain;repeat;leaf 20000000\n");
}
END_TEST

START_TEST(frequent_short_path_is_estimated)
{
    build("recording/calls.c");
    run_quietly("./app quick_and_slow");
    assert_tally("trace.bin", "leaf 1000000\nnap 1\n");
    ck_assert_str_eq(field("trace.bin", "leaf", "estimated"), "true");
    /* Its self time is an estimate if a sample happens to land in the libc below it. */
    ck_assert_str_eq(field("trace.bin", "nap", "total_estimated"), "false");
    ck_assert_uint_ge(number(WITHOUT_SLEEPS, "nap", "self_ns"), 19 * MILLISECOND);
    run_quietly("IFLAME_SAMPLE=off ./app quick_and_slow");
    ck_assert_str_eq(field("trace.bin", "nap", "estimated"), "false");
}
END_TEST

START_TEST(path_that_turns_slow_is_timed_again)
{
    build("recording/calls.c");
    run_quietly("./app turn_slow");
    assert_tally("trace.bin", "nap 5601\n");
    ck_assert_uint_ge(number("trace.bin", "nap", "max_ns"), 99 * MILLISECOND);
}
END_TEST

START_TEST(jumped_and_open_calls_keep_their_time)
{
    build_variant(_i, "recording/calls.c");
    run_quietly("./app jump_then_quit");
    ck_assert_str_eq(paths("--focus jump_then_quit"),
                     "jump_then_quit 1\njump_then_quit;leaf 1\njump_then_quit;pass_through 3\n"
                     "jump_then_quit;pass_through;jump 3\njump_then_quit;quit 1\n");
    ck_assert_uint_eq(number("trace.bin", "pass_through", "jumped_calls"), 3);
    ck_assert_uint_ge(number(WITHOUT_SLEEPS, "jump", "self_ns"), 29 * MILLISECOND);
    ck_assert_uint_eq(number("trace.bin", "quit", "open_calls"), 1);
    ck_assert_uint_ge(number(WITHOUT_SLEEPS, "quit", "self_ns"), 19 * MILLISECOND);
}
END_TEST

static void check_exceptions(void)
{
    run_quietly("./app");
    ck_assert_str_eq(paths("--focus catcher"),
                     "catcher 1\ncatcher;leaf 3\ncatcher;outer 3\ncatcher;outer;guarded 3\n"
                     "catcher;outer;guarded;Guard::~Guard 3\ncatcher;outer;guarded;Guard::~Guard;leaf 3\n"
                     "catcher;outer;guarded;thrower 3\n");
    ck_assert_uint_eq(number("trace.bin", "thrower", "jumped_calls"), 3);
    ck_assert_uint_eq(number("trace.bin", "guarded", "jumped_calls"), 3);
    ck_assert_uint_eq(number("trace.bin", "outer", "jumped_calls"), 3);
    ck_assert_uint_eq(number("trace.bin", "Guard::~Guard", "returned_calls"), 3);
    ck_assert_uint_eq(number("trace.bin", "catcher", "returned_calls"), 1);
    ck_assert_uint_ge(number(WITHOUT_SLEEPS, "thrower", "self_ns"), 14 * MILLISECOND);
}

START_TEST(exceptions)
{
    build_variant(_i, "recording/exceptions.cpp");
    check_exceptions();
}
END_TEST

START_TEST(exceptions_caught_in_a_plain_library)
{
    run("g++ -O2 -shared -fPIC -o plain.so " PROGRAMS "recording/catching_library.cpp");
    build_variant(_i, "recording/exceptions.cpp -DIN_LIBRARY ./plain.so");
    check_exceptions();
}
END_TEST

START_TEST(direct_recursion_a_million_deep)
{
    skip_unless(shell("ulimit -s 262144").status == 0, "a stack of 256 MiB");
    build_variant(_i, "recording/calls.c");
    run_quietly("ulimit -s 262144 && ./app direct");
    ck_assert_uint_eq(number("trace.bin", "descend", "returned_calls"), 1000000);
    assert_tally("trace.bin", "descend 1000000\nnap 1\n");
    assert_contains(paths("trace.bin"), "\nmain;direct;leaf 1\n");
    ck_assert_uint_ge(number(WITHOUT_SLEEPS, "nap", "self_ns"), 29 * MILLISECOND);
    ck_assert_uint_le(number("trace.bin", "descend", "total_ns"), number("trace.bin", "main", "total_ns"));
    ck_assert_uint_le(recorded_size("trace.bin"), 1 << 20);
}
END_TEST

START_TEST(mutual_recursion_a_million_deep)
{
    skip_unless(shell("ulimit -s 262144").status == 0, "a stack of 256 MiB");
    build("recording/calls.c");
    run_quietly("ulimit -s 262144 && ./app mutual");
    assert_tally("trace.bin", "even 500000\nodd 500000\n");
    assert_contains(paths("trace.bin"), "\nmain;mutual;leaf 1\n");
    ck_assert_uint_ge(number(WITHOUT_SLEEPS " --raw-times", "odd", "self_ns"), 890 * MILLISECOND);
}
END_TEST

START_TEST(function_without_a_frame_pointer)
{
    build("recording/calls.c");
    run_quietly("./app omit_frames");
    ck_assert_str_eq(paths("--focus omit_frames"),
                     "omit_frames 1\nomit_frames;frameless 1000\nomit_frames;frameless;frameless 1000\n"
                     "omit_frames;frameless;frameless;leaf 2000\nomit_frames;frameless;leaf 2000\n"
                     "omit_frames;leaf 1\n");
}
END_TEST

START_TEST(any_value_in_the_frame_register)
{
    skip_unless_x86_64();
    build("recording/calls.c");
    run_quietly("./app misuse_frame_register");
    assert_tally("trace.bin", "frameless 20000\nleaf 40001\n");
    assert_contains(paths("trace.bin"), "\nmain;misuse_frame_register;frameless ");
    assert_lacks(info("trace.bin"), "left by a jump");
    assert_no_warning("trace.bin");
}
END_TEST

START_TEST(function_whose_address_is_null)
{
    write_file("app.c", "__asm__(\".weak next\");\n"
                        "inline int next(int x) { return x + 1; }\n"
                        "int work(int n) { int sum = 0; while (n--) sum = next(sum); return sum; }\n"
                        "int main(void) { return work(3) - 3; }\n");
    run_quietly("IFLAME_CC=gcc iflame-cc -O2 app.c && ./a.out");
    ck_assert_str_eq(paths("trace.bin"), "main 1\nmain;work 1\nmain;work;next 3\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, function_whose_address_is_null);
    tcase_add_test(tests, size_does_not_grow_with_calls);
    tcase_add_test(tests, frequent_short_path_is_estimated);
    tcase_add_test(tests, path_that_turns_slow_is_timed_again);
    tcase_add_loop_test(tests, jumped_and_open_calls_keep_their_time, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, exceptions, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, exceptions_caught_in_a_plain_library, 0, 2);
    tcase_add_loop_test(tests, direct_recursion_a_million_deep, 0, 2);
    tcase_add_test(tests, mutual_recursion_a_million_deep);
    tcase_add_test(tests, function_without_a_frame_pointer);
    tcase_add_test(tests, any_value_in_the_frame_register);
}
