/* Under a pass every call is counted, on its path. */
#include "tests/pass/compilers.h"

START_TEST(a_loop_without_end_is_counted_as_it_runs)
{
    write_file("main.c",
               "#include <unistd.h>\nstatic int cells[64];\nstatic void bump(int i) { cells[i]++; }\n"
               "int main(void) { alarm(1); for (unsigned long i = 0;; i++) bump(i % 64); }\n");
    run(CC "-O3 main.c && { ./a.out; true; } 2>/dev/null");
    ck_assert_uint_gt(
        strtoull(run("iflame-report --folded --weight calls | sed -n 's/main;bump //p'"), NULL, 10), 1000);
}
END_TEST

START_TEST(const_and_pure_functions_keep_every_call)
{
    write_file("other.c", "int far(int x) { return x; }\n");
    write_file(
        "main.c",
        "__attribute__((const)) int far(int x);\n"
        "__attribute__((const)) static int cube(int x) { return x * x * x; }\n"
        "__attribute__((pure, noinline)) static int first(char *text) { return *text; }\n"
        "__attribute__((const)) static int both(int n) { return n ? both(n - 1) + both(n - 1) : 0; }\n"
        "int main(int count, char **words) {\n"
        "    for (int i = 0; i < 1000; i++) far(1), cube(count), count += first(*words) - first(*words);\n"
        "    return both(count);\n}\n");
    assert_builds(text(CC "-w -O2 -x %s main.c other.c", _i ? "c++" : "c"),
                  "main 1\nmain;both 1\nmain;both;both 2\nmain;cube 1000\nmain;far 1000\nmain;first 2000\n");
}
END_TEST

START_TEST(a_const_function_of_a_system_header_may_be_counted)
{
    run("mkdir library && echo '__attribute__((const)) int far(int x);' >library/far.h");
    write_file("far.c", "#include <far.h>\nint far(int x) { return x; }\n");
    write_file("main.c", "#include <far.h>\nint main(void) { return far(1) - far(1); }\n");
    assert_builds(CC "-O2 -isystem library main.c far.c", "main 1\nmain;far 2\n");
}
END_TEST

START_TEST(an_uncounted_const_function_may_call_a_counted_one)
{
    write_file("main.c", "static int square(int x) { return x * x; }\n"
                         "__attribute__((const, no_instrument_function))\n"
                         "static int area(int x) { return square(x); }\n"
                         "int main(int count, char **words) { return area(count) - area(count); }\n");
    assert_builds(CC "-w -O2 main.c", "main 1\nmain;square 2\n");
}
END_TEST

START_TEST(a_program_may_have_its_own_arithmetic)
{
    write_file("own.c", "double cbrt(double x) { return x / 3; }\n");
    write_file("main.c",
               "#include <math.h>\n__attribute__((noipa)) double root(double x) { return cbrt(x) + 1; }\n"
               "int main(void) { return root(3) != 2; }\n");
    assert_builds(CC "-w -O2 main.c own.c", "main 1\nmain;root 1\nmain;root;cbrt 1\n");
}
END_TEST

START_TEST(a_function_that_is_inlined_twice_lends_no_count)
{
    write_file("main.c", "#include <unistd.h>\n#define INLINED __attribute__((always_inline)) static inline\n"
                         "INLINED int tiny(int x) { return x + 1; }\n"
                         "INLINED int twice(int x) { x = tiny(x); return getpid() + x; }\n"
                         "int main(int count, char **words) { return twice(count) + twice(2) < 0; }\n");
    assert_builds(CC "-O2 main.c", "main 1\nmain;twice 2\nmain;twice;tiny 2\n");
}
END_TEST

START_TEST(a_loop_may_be_left_from_within_a_call)
{
    assert_builds(CC "-O3 " PROGRAMS "left_loop.c",
                  "main 1\nmain;fill 3\nmain;fill;step 609\nmain;fill;step;report 3\n");
}
END_TEST

START_TEST(a_fault_may_throw)
{
    run(CXX "-O2 -fnon-call-exceptions " PROGRAMS "faults.cpp && ./a.out");
    ck_assert_str_eq(totals(), "after 5\nbefore 10\nmain 1\non_fault 6\nprobe 10\nsum 1\nweight 41\n");
}
END_TEST

static const char *const jumps_back[] = {
    "APART void leap(void **place) { __builtin_longjmp(place, 1); }\n"
    "APART void host(void) { void *place[5]; if (!__builtin_setjmp(place)) leap(place); }\n",
    "APART void host(void) {\n"
    "    __label__ out; APART __attribute__((noreturn)) void leap(void) { goto out; }\n"
    "    leap(); out:;\n}\n",
};

START_TEST(a_function_may_return_after_a_call_that_does_not)
{
    write_file("main.c", text("#define APART __attribute__((noinline))\n%s"
                              "APART void next(void) {}\nint main(void) { host(), next(); }\n",
                              jumps_back[_i]));
    assert_builds(CC "-O2 main.c", "main 1\nmain;host 1\nmain;host;leap 1\nmain;next 1\n");
}
END_TEST

static const char *const pipelines[] = {"-O0", "-Og", "-O2", "-O2 -flto"};

START_TEST(a_marker_never_throws)
{
    write_file("main.cpp", "#define INLINED __attribute__((always_inline)) inline\n"
                           "INLINED int check(int x) { if (x % 2) throw x; return x; }\n"
                           "INLINED int twice(int x) { return 2 * x; }\n"
                           "int main() {\n"
                           "    for (int i = 0; i < 10; i++) try { twice(check(i)); } catch (int) {}\n"
                           "    try { return twice(0); } catch (...) { return twice(1); }\n}\n");
    assert_builds(text(CXX "%s -fnon-call-exceptions main.cpp", pipelines[_i]),
                  "main 1\nmain;check 10\nmain;twice 6\n");
}
END_TEST

START_TEST(equal_throws_stay_in_their_frames)
{
    assert_builds(
        text(CXX "%s " PROGRAMS "same_throws.cpp", pipelines[_i]),
        "main 1\nmain;check_high 7\nmain;check_high;fail 5\nmain;check_low 10\nmain;check_low;fail 3\n");
}
END_TEST

START_TEST(a_coroutines_body_is_a_frame)
{
    run(CXX "-std=c++20 %s " PROGRAMS "coroutine.cpp", pipelines[_i]);
    ck_assert_str_eq(
        run("./a.out && iflame-report --folded --weight calls | grep -v 'promise_type\\|destroy.;\\|;body;'"),
        "main 1\nmain;body 1\nmain;body [destroy] 1\nmain;body [resume] 3\n"
        "main;body [resume];recover 1\nmain;body [resume];step 2\n");
}
END_TEST

START_TEST(a_lambda_outside_any_function_is_counted)
{
    write_file("main.cpp", "auto twice = [](int x) { return 2 * x; };\n"
                           "int main(int count, char **) { return twice(count) + twice(count) != 4; }\n");
    run(CXX "-O2 main.cpp");
    assert_contains(calls_of("./a.out"), "operator() 2\n");
}
END_TEST

START_TEST(a_required_tail_call_may_be_inlined)
{
    write_file("main.c", "#define JUMP __attribute__((musttail)) return\nint even(long n);\n"
                         "static int odd(long n) { if (!n) return 0; JUMP even(n - 1); }\n"
                         "__attribute__((noinline)) int even(long n) { if (!n) return 1; JUMP odd(n - 1); }\n"
                         "int main(int count, char **words) { return even(1000000L + count); }\n");
    run(CC "%s main.c", pipelines[_i]);
    ck_assert_str_eq(calls_of(SMALL_STACK "./a.out"), "main 1\nmain;even 500001\nmain;odd 500001\n");
}
END_TEST

START_TEST(an_uncounted_coroutine_may_catch)
{
    write_file("main.cpp",
               "#include <coroutine>\n#define UNCOUNTED __attribute__((no_instrument_function))\n"
               "struct Task : std::coroutine_handle<> { struct promise_type {\n"
               "    UNCOUNTED Task get_return_object() {\n"
               "        return {std::coroutine_handle<promise_type>::from_promise(*this)}; }\n"
               "    UNCOUNTED std::suspend_always initial_suspend() { return {}; }\n"
               "    UNCOUNTED std::suspend_never final_suspend() noexcept { return {}; }\n"
               "    UNCOUNTED void return_void() {} UNCOUNTED void unhandled_exception() {} }; };\n"
               "static void before() {} static void fail() { throw 1; } static void after() {}\n"
               "UNCOUNTED Task body() { before(); try { fail(); } catch (int) { after(); } co_return; }\n"
               "int main() { body().resume(); }\n");
    assert_builds(text(CXX "-std=c++20 %s main.cpp", pipelines[_i]),
                  "main 1\nmain;after 1\nmain;before 1\nmain;fail 1\n");
}
END_TEST

START_TEST(inlined_cleanups_keep_their_callers)
{
    assert_builds(text(CXX "-O%d " PROGRAMS "cleanups.cpp", _i),
                  "main 1\nmain;in_loop 3\nmain;in_loop;first 5\nmain;in_loop;first;check 5\n"
                  "main;in_loop;first;release 5\nmain;in_turn 3\nmain;in_turn;first 3\n"
                  "main;in_turn;first;check 3\nmain;in_turn;first;release 3\nmain;in_turn;second 2\n"
                  "main;in_turn;second;check 2\nmain;in_turn;second;release 2\n");
}
END_TEST

START_TEST(a_virtual_base_is_destroyed_within_its_object)
{
    write_file("main.cpp", "int ended;\nstruct Base { ~Base() { ended++; } };\n"
                           "struct Whole : virtual Base { ~Whole() { ended++; } };\n"
                           "int main() { { Whole whole; } return ended != 2; }\n");
    run(CXX "%s main.cpp", pipelines[_i]);
    ck_assert_str_eq(run("./a.out && iflame-report --folded --weight calls | grep '~'"),
                     "main;Whole::~Whole 1\nmain;Whole::~Whole;Base::~Base 1\n");
}
END_TEST

START_TEST(a_function_may_have_a_name_of_the_c_librarys)
{
    write_file("main.c", "int isdigit(int c) { return c > 47 && c < 58; }\n"
                         "int main(int count, char **words) { return isdigit(count); }\n");
    assert_builds(CC "-O2 main.c", "main 1\nmain;isdigit 1\n");
}
END_TEST

START_TEST(a_loop_may_be_made_of_computed_gotos)
{
    write_file("main.c", "static int leaf(int x) { return 3 * x; }\n"
                         "int run(int n) {\n"
                         "    static void *places[] = {&&again, &&done}; int sum = 0;\n"
                         "    again: sum += leaf(n); goto *places[--n <= 0];\n"
                         "    done: return sum;\n}\n"
                         "int main(void) { return run(5) != 45; }\n");
    assert_builds(text(CC "%s main.c", pipelines[_i]), "main 1\nmain;run 1\nmain;run;leaf 5\n");
}
END_TEST

START_TEST(identical_virtual_functions_are_counted_apart)
{
    write_file("main.cpp", "struct Job { virtual void open() {} virtual void close() {} } job;\n"
                           "Job *volatile some = &job;\n"
                           "int main() { some->open(), some->close(), some->close(); }\n");
    run(CXX "-O2 -flto %s -c main.cpp", _i ? "--iflame-no-pass" : "");
    assert_builds(CXX "-O2 -flto main.o", "main 1\nmain;Job::close 2\nmain;Job::open 1\n");
}
END_TEST

static const char marked[] =
    "./a.out && iflame-report --json | jq -c '[.functions[] | select(.partly_counted) | .name]'";

START_TEST(a_count_of_inlined_calls_alone_is_marked)
{
    write_file(
        "box.h",
        "template <class T> struct Box { T get() { return 0; } };\nextern template struct Box<int>;\n");
    write_file("box.cpp", "#include \"box.h\"\ntemplate struct Box<int>;\n");
    write_file("main.cpp",
               "#include \"box.h\"\nint main() { return Box<int>().get() + Box<long>().get(); }\n");
    ck_assert_str_eq(run("$PLAIN_CXX -c box.cpp && " CXX "-O2 main.cpp box.o && %s", marked),
                     "[\"Box<int>::get\"]\n");
    ck_assert_str_eq(run(CXX "-O2 main.cpp box.cpp && %s", marked), "[]\n");
}
END_TEST

/* The first object's copy is the one that the linker keeps. */
static const struct mixed_build {
    const char *other, *link, *marked;
} mixed_builds[] = {
    {CXX "-isystem include", "other.o main.cpp", "[\"twice\"]\n"},
    {CXX "-isystem include -O2", "main.cpp other.o -s -Wl,--gc-sections", "[\"twice\"]\n"},
    {"$PLAIN_CXX -Iinclude", "other.o main.cpp", "[\"twice\"]\n"},
    {CXX "-Iinclude", "other.o main.cpp", "[]\n"},
};

START_TEST(a_function_that_only_some_files_count_is_marked)
{
    run("mkdir include");
    write_file("include/twice.h", "inline int twice(int x) { return 2 * x; }\n");
    write_file("other.cpp", "#include <twice.h>\nint other(int x) { return twice(x); }\n");
    write_file("main.cpp",
               "#include <twice.h>\nint other(int);\nint main() { return twice(0) + other(0); }\n");
    const struct mixed_build *build = &mixed_builds[_i];
    ck_assert_str_eq(
        run("%s -c other.cpp && " CXX "-O2 -Iinclude %s && %s", build->other, build->link, marked),
        build->marked);
}
END_TEST

static const struct loop_ending {
    const char *arguments, *marked;
} loop_endings[] = {{"2000", "[\"scale\"]\n"}, {"1000", "[]\n"}, {"1000 abort", "[]\n"}};

START_TEST(a_crash_in_a_vectorized_loop_marks_the_calls_that_it_loses)
{
    write_file(
        "main.c",
        "#include <stdlib.h>\n#include <sys/mman.h>\n"
        "static int scale(int x) { return 3 * x + 1; }\n"
        "int main(int count, char **words) {\n"
        "    int *values = mmap(0, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
        "    mprotect(values + 16384, 1 << 16, PROT_NONE);\n"
        "    for (int i = 0, n = 16 * atoi(words[1]); i < n; i++) values[i] = scale(values[i]);\n"
        "    count > 2 ? abort() : exit(0);\n}\n");
    run(CC "-O3 main.c && ulimit -c 0 && { ./a.out %s || :; } 2>/dev/null", loop_endings[_i].arguments);
    ck_assert_str_eq(run("%s", strstr(marked, "iflame-report")), loop_endings[_i].marked);
}
END_TEST

START_TEST(the_variants_of_a_constructor_are_one_function)
{
    write_file("main.cpp", "struct Base {};\nstruct Middle : virtual Base { Middle() {} ~Middle() {} };\n"
                           "struct Last : Middle {};\nint main() { Middle whole; Last last; }\n");
    ck_assert_str_eq(run(CXX "main.cpp && ./a.out && iflame-report --json | "
                             "jq -c '[.functions[] | select(.name | test(\"^Middle\")) | .calls]'"),
                     "[2,2]\n");
}
END_TEST

START_TEST(names_and_lines_outlast_a_kill_and_the_program)
{
    write_file("main.c",
               "#include <signal.h>\nstatic void die(void) { raise(SIGKILL); }\nint main(void) { die(); }\n");
    run(CC "-O2 -s main.c && { ./a.out; rm a.out; } 2>/dev/null");
    assert_contains(run("iflame-report --weight calls 2>&1"), "main.c:2");
    assert_contains(run("iflame-report --info 2>&1"), "main > die");
}
END_TEST

/* The program sets its own countdown just short of the limit. */
START_TEST(a_count_outgrows_its_word)
{
    write_file("main.c",
               "#include \"runtime/pass_abi.h\"\nextern __thread struct pass_thread PASS_SYMBOL(thread);\n"
               "__attribute__((no_instrument_function)) static void skip(void) {\n"
               "    struct pass_timer *timer = (void *)(PASS_SYMBOL(thread).position->owner + 1);\n"
               "    timer->entries += (1UL << 47) - 100 << 16, timer->exits += (1UL << 47) - 100;\n}\n"
               "static void work(int is_first) { if (is_first) skip(); }\n"
               "int main(void) { for (int i = 0; i < 100100; i++) work(i == 0); }\n");
    assert_builds(CC "-w --iflame-time-all -I\"$SOURCE_ROOT\" main.c", "main 1\nmain;work 140737488455328\n");
}
END_TEST

void add_tests(TCase *tests)
{
    bool is_gcc = use_named_toolchain(tests);
    tcase_add_test(tests, a_loop_without_end_is_counted_as_it_runs);
    tcase_add_loop_test(tests, const_and_pure_functions_keep_every_call, 0, 2);
    tcase_add_test(tests, a_const_function_of_a_system_header_may_be_counted);
    tcase_add_test(tests, a_program_may_have_its_own_arithmetic);
    tcase_add_test(tests, a_function_that_is_inlined_twice_lends_no_count);
    tcase_add_test(tests, a_loop_may_be_left_from_within_a_call);
    tcase_add_loop_test(tests, a_function_may_return_after_a_call_that_does_not, 0,
                        is_gcc ? LENGTH(jumps_back) : 1);
    tcase_add_loop_test(tests, a_marker_never_throws, 0, LENGTH(pipelines));
    tcase_add_loop_test(tests, equal_throws_stay_in_their_frames, 0, LENGTH(pipelines));
    tcase_add_loop_test(tests, a_coroutines_body_is_a_frame, 0, LENGTH(pipelines));
    tcase_add_test(tests, a_lambda_outside_any_function_is_counted);
    tcase_add_loop_test(tests, inlined_cleanups_keep_their_callers, 0, 4);
    tcase_add_loop_test(tests, a_virtual_base_is_destroyed_within_its_object, 0, LENGTH(pipelines));
    tcase_add_test(tests, a_function_may_have_a_name_of_the_c_librarys);
    tcase_add_loop_test(tests, a_loop_may_be_made_of_computed_gotos, 0, LENGTH(pipelines));
    tcase_add_loop_test(tests, identical_virtual_functions_are_counted_apart, 0, 2);
    tcase_add_test(tests, a_count_of_inlined_calls_alone_is_marked);
    tcase_add_loop_test(tests, a_function_that_only_some_files_count_is_marked, 0, LENGTH(mixed_builds));
    tcase_add_loop_test(tests, a_crash_in_a_vectorized_loop_marks_the_calls_that_it_loses, 0,
                        LENGTH(loop_endings));
    tcase_add_test(tests, the_variants_of_a_constructor_are_one_function);
    tcase_add_test(tests, names_and_lines_outlast_a_kill_and_the_program);
    tcase_add_test(tests, a_count_outgrows_its_word);
    if (is_gcc) {
        tcase_add_test(tests, a_fault_may_throw);
    } else {
        tcase_add_loop_test(tests, a_required_tail_call_may_be_inlined, 0, LENGTH(pipelines));
        tcase_add_loop_test(tests, an_uncounted_coroutine_may_catch, 0, LENGTH(pipelines));
        tcase_add_test(tests, an_uncounted_const_function_may_call_a_counted_one);
    }
}
