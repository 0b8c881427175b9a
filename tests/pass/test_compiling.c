/* Under the gcc pass the compiler does what it does in a plain build, and every call is counted. */
#include "tests/wrapper/toolchains.h"

#define PROGRAMS "\"$SOURCE_ROOT\"/tests/pass/programs/"
#define CC "IFLAME_CC=gcc iflame-cc -fchecking "
#define CXX "IFLAME_CXX=g++ iflame-c++ -fchecking "
#define SMALL_STACK "ulimit -s 1024 && "

static const char *totals(void)
{
    return run("iflame-report --folded --weight calls --invert --max-depth 1 | grep -v deeper");
}

START_TEST(gcc_gets_the_pass_unless_it_is_refused)
{
    write_sample();
    run(CC "-c work.c -o inline.o && " CC "--iflame-no-pass -c work.c -o called.o");
    assert_lacks(run("nm inline.o"), "__cyg_profile");
    assert_contains(run("nm called.o"), "__cyg_profile_func_enter");
    assert_builds(CC "-flto -c work.c && " CC "--iflame-no-pass -flto main.c work.o", SAMPLE_CALLS);
    assert_contains(run("objdump -d --disassemble=main a.out"), "__cyg_profile_func_enter");
    assert_contains(failure_of("gcc main.c inline.o"), "must_be_linked_by_iflame_cc");
}
END_TEST

static const char *const vectorizing[] = {"-O2", "-O3", "-O3 -flto"};

START_TEST(loops_are_vectorized_as_in_a_plain_build)
{
    const char *command =
        text("%s -fopt-info-vec-optimized " PROGRAMS "loops.c 2>&1 | sort -u && ./a.out", vectorizing[_i]);
    const char *plain = run("gcc %s", command);
    assert_contains(plain, "vectorized");
    ck_assert_str_eq(run(CC "%s", command), plain);
    ck_assert_str_eq(calls_of("./a.out"),
                     "main 1\nmain;axpy 100\nmain;axpy;is_before 5050\nmain;axpy;scaled 4950\nmain;map 1\n"
                     "main;map;clamp 1024\nmain;map;norm 1024\nmain;map;norm;square 2048\nmain;reduce 1\n"
                     "main;reduce;square 1024\nmain;sometimes 1\nmain;sometimes;halve 512\n"
                     "main;squares 10\nmain;squares;square 45\n");
}
END_TEST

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

START_TEST(tail_calls_run_in_constant_stack)
{
    static const char results[] = "2000000 1000000 1 7\n";
    run(CC "%s " PROGRAMS "tail_calls.c", _i ? "-Os -fPIC" : "-O2");
    ck_assert_str_eq(run(SMALL_STACK "./a.out"), results);
    ck_assert_str_eq(totals(),
                     "bottom 2\ndispatch 1000000\nis_even 500001\nis_odd 500000\nlength 1000001\nmain 1\n"
                     "step 1000001\nwalk 1000001\n");
    assert_contains(run("iflame-report --folded --weight calls"), "main;bottom 1\n");
    assert_contains(run("iflame-report --folded --weight calls"), ";walk;walk;bottom 1\n");
    assert_contains(run("iflame-report --info"), "5,000,007 returned");

    ck_assert_str_eq(run(SMALL_STACK "./a.out paused"), results);
    ck_assert_str_eq(totals(), "bottom 1\nmain 1\n");
    ck_assert_str_eq(run(SMALL_STACK "IFLAME_OUTPUT=none ./a.out"), results);
    ck_assert_str_eq(run(SMALL_STACK "IFLAME_MAX_SIZE=64K ./a.out"), results);
}
END_TEST

START_TEST(the_result_of_a_last_call_may_be_used_in_any_way)
{
    const char *command = "-O2 " PROGRAMS "last_calls.c && ./a.out";
    const char *plain = run("gcc %s", command);
    ck_assert_str_eq(run(CC "%s", command), plain);
    ck_assert_str_eq(totals(),
                     "as_bits 1001\nas_floats 1000\nfollow 1001\nlook_up 1001\nmain 1\npoint 1001\n");
}
END_TEST

START_TEST(coroutines_hand_over_in_constant_stack)
{
    run(CXX "-std=c++20 -O2 " PROGRAMS "transfers.cpp && " SMALL_STACK "./a.out");
    assert_contains(totals(), "\nwork 1000000\n");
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

START_TEST(a_program_may_have_its_own_arithmetic)
{
    write_file("own.c", "double cbrt(double x) { return x / 3; }\n");
    write_file("main.c",
               "#include <math.h>\n__attribute__((noipa)) double root(double x) { return cbrt(x) + 1; }\n"
               "int main(void) { return root(3) != 2; }\n");
    assert_builds(CC "-O2 main.c own.c", "main 1\nmain;root 1\nmain;root;cbrt 1\n");
}
END_TEST

START_TEST(link_time_optimization_may_remove_the_last_new)
{
    write_file("main.cpp", "int wanted;\nint main() { return wanted ? *new int[3]{} : 0; }\n");
    assert_builds(CXX "-O2 -flto main.cpp", "main 1\n");
}
END_TEST

/* Nearly every call has a new path, until the budget is used up. */
START_TEST(an_interpreter_of_tail_calls_runs_in_constant_stack)
{
    run(CC "-O2 " PROGRAMS "interpreter.c && " SMALL_STACK "IFLAME_MAX_SIZE=32M ./a.out");
    ck_assert_str_eq(run("iflame-report --folded --weight calls | awk '{ sum += $NF } END { print sum }'"),
                     "200001\n");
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

START_TEST(identical_virtual_functions_are_counted_apart)
{
    write_file("main.cpp", "struct Job { virtual void open() {} virtual void close() {} } job;\n"
                           "Job *volatile some = &job;\n"
                           "int main() { some->open(), some->close(), some->close(); }\n");
    run(CXX "-O2 -flto %s -c main.cpp", _i ? "--iflame-no-pass" : "");
    assert_builds(CXX "-O2 -flto main.o", "main 1\nmain;Job::close 2\nmain;Job::open 1\n");
}
END_TEST

START_TEST(a_program_may_have_hooks_of_its_own)
{
    write_sample();
    write_file("hooks.c", "#include <stdio.h>\n#define HOOK __attribute__((no_instrument_function)) void\n"
                          "HOOK __cyg_profile_func_enter(void *function, void *site) { putchar('('); }\n"
                          "HOOK __cyg_profile_func_exit(void *function, void *site) { putchar(')'); }\n");
    assert_builds(CC "-O2 main.c work.c hooks.c", SAMPLE_CALLS);
    ck_assert_str_eq(run("./a.out"), "");
    assert_builds(CC "-O2 -finstrument-functions main.c work.c hooks.c", SAMPLE_CALLS);
    ck_assert_str_eq(run("./a.out"), "((()())(()())(()()))");
    assert_builds(CC "-O2 -finstrument-functions main.c work.c", SAMPLE_CALLS);
}
END_TEST

START_TEST(gccs_own_exclusions_still_work)
{
    write_sample();
    assert_builds(CC "-finstrument-functions-exclude-function-list=ste main.c work.c",
                  "main 1\nmain;work 3\n");
    assert_builds(CC "-finstrument-functions-exclude-file-list=work main.c work.c", "main 1\n");
}
END_TEST

START_TEST(a_count_of_inlined_calls_alone_is_marked)
{
    write_file(
        "box.h",
        "template <class T> struct Box { T get() { return 0; } };\nextern template struct Box<int>;\n");
    write_file("box.cpp", "#include \"box.h\"\ntemplate struct Box<int>;\n");
    write_file("main.cpp",
               "#include \"box.h\"\nint main() { return Box<int>().get() + Box<long>().get(); }\n");
    const char *marked =
        "./a.out && iflame-report --json | jq -c '[.functions[] | select(.partly_counted) | .name]'";
    ck_assert_str_eq(run("g++ -c box.cpp && " CXX "-O2 main.cpp box.o && %s", marked),
                     "[\"Box<int>::get\"]\n");
    ck_assert_str_eq(run(CXX "-O2 main.cpp box.cpp && %s", marked), "[]\n");
}
END_TEST

static const char *const code_options[] = {
    "-O2",
    "-O2 -fPIC",
    "-Og -fno-pie -no-pie",
    "-O2 -fsanitize=address,undefined",
    "-O2 -fstack-protector-all -fcompare-debug",
#ifdef __x86_64__
    "-O2 -march=native -ffp-contract=off",
    "-O2 -masm=intel",
    "-O2 -fPIC -masm=intel -fcf-protection",
#endif
};

START_TEST(traps_keep_every_register)
{
    const char *plain = run("gcc -w %s " PROGRAMS "registers.c && ./a.out", code_options[_i]);
    ck_assert_str_eq(run(CC "-w %s " PROGRAMS "registers.c && ./a.out", code_options[_i]), plain);
    ck_assert_str_eq(totals(), "main 1\nmix 1000\nspin 600000\n");
}
END_TEST

START_TEST(a_linker_still_drops_unused_functions)
{
    static const char *const linkers[] = {"bfd", "gold", "lld", "mold"};
    write_sample();
    write_file("unused.c",
               "void missing(void);\nvoid unused(void) { missing(); missing(); }\nvoid kept(void) {}\n");
    assert_builds(text(CC
                       "-O2 -fuse-ld=%s -ffunction-sections -Wl,--gc-sections,-u,kept main.c work.c unused.c",
                       linkers[_i]),
                  SAMPLE_CALLS);
}
END_TEST

START_TEST(a_resolver_may_call_into_another_file)
{
    static const char *const options[] = {"", "-static", "-static-pie", "-fPIC", "-fPIC -static"};
    write_file("choose.c", "static int is_set(void) { return 1; }\nint choose(void) { return is_set(); }\n");
    write_file("main.c",
               "int choose(void);\nstatic int fast(void) { return 0; }\n"
               "static void *resolve(void) { return choose() ? fast : 0; }\n"
               "int work(void) __attribute__((ifunc(\"resolve\")));\nint main(void) { return work(); }\n");
    assert_builds(text(CC "%s main.c choose.c", options[_i]), "main 1\nmain;fast 1\n");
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
    tcase_add_test(tests, gcc_gets_the_pass_unless_it_is_refused);
    tcase_add_loop_test(tests, loops_are_vectorized_as_in_a_plain_build, 0, LENGTH(vectorizing));
    tcase_add_test(tests, a_loop_without_end_is_counted_as_it_runs);
    tcase_add_loop_test(tests, tail_calls_run_in_constant_stack, 0, 2);
    tcase_add_test(tests, the_result_of_a_last_call_may_be_used_in_any_way);
    tcase_add_test(tests, coroutines_hand_over_in_constant_stack);
    tcase_add_loop_test(tests, const_and_pure_functions_keep_every_call, 0, 2);
    tcase_add_test(tests, a_const_function_of_a_system_header_may_be_counted);
    tcase_add_test(tests, a_program_may_have_its_own_arithmetic);
    tcase_add_test(tests, link_time_optimization_may_remove_the_last_new);
    tcase_add_test(tests, an_interpreter_of_tail_calls_runs_in_constant_stack);
    tcase_add_test(tests, a_function_that_is_inlined_twice_lends_no_count);
    tcase_add_test(tests, a_loop_may_be_left_from_within_a_call);
    tcase_add_test(tests, a_fault_may_throw);
    tcase_add_loop_test(tests, a_function_may_return_after_a_call_that_does_not, 0, LENGTH(jumps_back));
    tcase_add_loop_test(tests, a_marker_never_throws, 0, LENGTH(pipelines));
    tcase_add_loop_test(tests, identical_virtual_functions_are_counted_apart, 0, 2);
    tcase_add_test(tests, a_program_may_have_hooks_of_its_own);
    tcase_add_test(tests, gccs_own_exclusions_still_work);
    tcase_add_test(tests, a_count_of_inlined_calls_alone_is_marked);
    tcase_add_loop_test(tests, traps_keep_every_register, 0, LENGTH(code_options));
    tcase_add_loop_test(tests, a_linker_still_drops_unused_functions, 0, 4);
    tcase_add_loop_test(tests, a_resolver_may_call_into_another_file, 0, 5);
    tcase_add_test(tests, names_and_lines_outlast_a_kill_and_the_program);
    tcase_add_test(tests, a_count_outgrows_its_word);
}
