/* Under a pass the compiler takes the options and does the work of a plain build. */
#include "tests/pass/compilers.h"

static bool is_gcc;

START_TEST(a_compile_gets_the_pass_unless_it_is_refused)
{
    write_sample();
    run(CC "-c work.c -o inline.o && " CC "--iflame-no-pass -c work.c -o called.o");
    assert_lacks(run("nm inline.o"), "__cyg_profile");
    assert_contains(run("nm called.o"), "__cyg_profile_func_enter");
    assert_builds(CC "-flto -c work.c && " CC "--iflame-no-pass -flto main.c work.o", SAMPLE_CALLS);
    assert_contains(run("objdump -d --disassemble=main a.out"), "__cyg_profile_func_enter");
    assert_contains(failure_of("$PLAIN_CC main.c inline.o"), "must_be_linked_by_iflame_cc");
}
END_TEST

static const char *const vectorizing[] = {"-O2", "-O3", "-O3 -flto"};

START_TEST(loops_are_vectorized_as_in_a_plain_build)
{
    const char *remarks = is_gcc ? "-fopt-info-vec-optimized" : "-g1 -Rpass=loop-vectorize";
    const char *command = text("%s %s " PROGRAMS "loops.c 2>&1 | grep vectorized | sort -u && ./a.out",
                               vectorizing[_i], remarks);
    const char *plain = run("$PLAIN_CC %s", command);
    assert_contains(plain, "vectorized");
    ck_assert_str_eq(run(CC "%s", command), plain);
    ck_assert_str_eq(calls_of("./a.out"),
                     "main 1\nmain;axpy 100\nmain;axpy;is_before 5050\nmain;axpy;scaled 4950\nmain;map 1\n"
                     "main;map;clamp 1024\nmain;map;norm 1024\nmain;map;norm;square 2048\nmain;reduce 1\n"
                     "main;reduce;square 1024\nmain;sometimes 1\nmain;sometimes;halve 512\n"
                     "main;squares 10\nmain;squares;square 45\n");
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
    const char *plain = run("$PLAIN_CC %s", command);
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

START_TEST(a_program_may_have_hooks_of_its_own)
{
    write_sample();
    write_file("hooks.c",
               "#include <stdio.h>\n#define HOOK __attribute__((no_instrument_function)) void\n"
               "HOOK __cyg_profile_func_enter(void *function, void *site) { fputs(\"(\", stdout); }\n"
               "HOOK __cyg_profile_func_exit(void *function, void *site) { fputs(\")\", stdout); }\n");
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

static const char *const code_options[] = {
    "-O2",
    "-O2 -fPIC",
    "-Og -fno-pie -no-pie",
    "-O2 -fsanitize=address,undefined",
    "-O2 -fstack-protector-all -pg",
#ifdef __x86_64__
    "-O2 -march=native -ffp-contract=off",
    "-O2 -masm=intel",
    "-O2 -fPIC -masm=intel -fcf-protection",
#endif
    "-O2 -fcompare-debug", /* only gcc has it */
};

START_TEST(traps_keep_every_register)
{
    const char *plain = run("$PLAIN_CC -w %s " PROGRAMS "registers.c && ./a.out", code_options[_i]);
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

START_TEST(link_time_optimization_may_meet_a_call_of_an_ifunc)
{
    write_file("main.c",
               "__attribute__((target_clones(\"avx2\", \"default\"))) int twice(int n) { return 2 * n; }\n"
               "int main(int n, char **v) { return twice(n) != 2; }\n");
    skip_unless_x86_64();
    assert_builds(CC "-O2 -flto main.c", "main 1\nmain;twice 1\n");
}
END_TEST

static const char *const offloading_options[] = {"-O0 -fopenmp", "-O2 -fopenmp", "-O2 -fopenacc",
                                                 "-O2 -fopenmp -flto",
                                                 "-O2 -fopenmp -flto -ffat-lto-objects"};

/* The program holds the code for a GPU as text, which must have no marker. It runs on the host. */
START_TEST(gcc_counts_the_hosts_copy_of_code_for_a_device)
{
    write_file("main.c", "#pragma acc routine seq\nstatic int leaf(int x) { return x; }\n"
                         "#pragma acc routine seq\n"
                         "static int both(int n) { return n ? leaf(n) + both(n - 1) : 0; }\n"
                         "int main(int count, char **arguments) { int sum = 0;\n"
                         "#ifdef _OPENMP\n#pragma omp target map(tofrom: sum)\n"
                         "#else\n#pragma acc parallel copy(sum)\n#endif\n"
                         "    sum = both(count) + leaf(count);\n"
                         "    return sum + both(count) + leaf(count) - 4; }\n");
    run(CC "%s -foffload=nvptx-none -foffload-options=-Wa,--no-verify main.c", offloading_options[_i]);
    const char *texts = run("strings a.out | grep -e .entry -e .error");
    assert_contains(texts, ".entry main$_omp_fn$0");
    assert_lacks(texts, ".error ");
    ck_assert_str_eq(calls_of("OMP_TARGET_OFFLOAD=disabled ACC_DEVICE_TYPE=host ./a.out"),
                     "main 1\nmain;both 2\nmain;both;both 2\nmain;both;leaf 2\nmain;leaf 2\n");
}
END_TEST

static const char *const link_time_options[] = {"-flto -fuse-ld=lld", "-flto=thin -fuse-ld=lld",
                                                "-flto=thin -fuse-ld=gold"};

START_TEST(any_linker_may_optimize)
{
    write_sample();
    assert_builds(text(CC "-O2 %s main.c work.c", link_time_options[_i]), SAMPLE_CALLS);
    run(CXX "-std=c++20 -O2 %s " PROGRAMS "transfers.cpp && " SMALL_STACK "./a.out", link_time_options[_i]);
    assert_contains(totals(), "\nwork 1000000\n");
}
END_TEST

#define ON_DEVICE " --cuda-device-only -nogpuinc -nogpulib -DDEVICE='__attribute__((device))'"

static const char *const devices[] = {
    "-xcuda" ON_DEVICE,
    "-xcuda --iflame-no-pass" ON_DEVICE,
    "-xhip --offload-arch=gfx900" ON_DEVICE,
    "-xc++ -fopenmp -Xclang -fopenmp-is-device -DDEVICE=",
};

START_TEST(clang_leaves_code_for_a_device_alone)
{
    write_file("kernel.cpp",
               "#pragma omp declare target\nDEVICE __attribute__((used)) int twice(int x) { return 2 * x; }\n"
               "#pragma omp end declare target\n");
    const char *code =
        run(CXX "-w -O2 -S -o - %s kernel.cpp | grep -v 'string\\|\\.file\\|\\.asciz'", devices[_i]);
    assert_contains(code, "_Z5twicei");
    assert_lacks(code, "iflame_");
    assert_lacks(code, "__cyg_profile");
}
END_TEST

START_TEST(the_hosts_part_of_a_source_for_a_device_is_counted)
{
    write_file("main.cu", "__attribute__((host, device)) int twice(int x) { return 2 * x; }\n"
                          "int main(int count, char **) { return twice(count) != 2; }\n");
    run(CXX "-w -O2 --cuda-host-only -nocudainc -nocudalib -c main.cu");
    assert_builds(CXX "main.o", "main 1\nmain;twice 1\n");
}
END_TEST

void add_tests(TCase *tests)
{
    is_gcc = use_named_toolchain(tests);
    tcase_add_test(tests, a_compile_gets_the_pass_unless_it_is_refused);
    tcase_add_loop_test(tests, loops_are_vectorized_as_in_a_plain_build, 0, LENGTH(vectorizing));
    tcase_add_loop_test(tests, tail_calls_run_in_constant_stack, 0, 2);
    tcase_add_test(tests, the_result_of_a_last_call_may_be_used_in_any_way);
    tcase_add_test(tests, coroutines_hand_over_in_constant_stack);
    tcase_add_test(tests, link_time_optimization_may_remove_the_last_new);
    tcase_add_test(tests, an_interpreter_of_tail_calls_runs_in_constant_stack);
    tcase_add_test(tests, a_program_may_have_hooks_of_its_own);
    tcase_add_loop_test(tests, traps_keep_every_register, 0, LENGTH(code_options) - !is_gcc);
    tcase_add_loop_test(tests, a_linker_still_drops_unused_functions, 0, 4);
    tcase_add_loop_test(tests, a_resolver_may_call_into_another_file, 0, 5);
    if (named_toolchain() != CLANG) /* clang 14 cannot link it without iflame either */
        tcase_add_test(tests, link_time_optimization_may_meet_a_call_of_an_ifunc);
    if (is_gcc) {
        tcase_add_test(tests, gccs_own_exclusions_still_work);
        tcase_add_loop_test(tests, gcc_counts_the_hosts_copy_of_code_for_a_device, 0,
                            LENGTH(offloading_options));
    } else {
        tcase_add_loop_test(tests, any_linker_may_optimize, 0, LENGTH(link_time_options));
        tcase_add_loop_test(tests, clang_leaves_code_for_a_device_alone, 0, LENGTH(devices));
        tcase_add_test(tests, the_hosts_part_of_a_source_for_a_device_is_counted);
    }
}
