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

/* A frame kept for each of these calls would take over 1,000 KiB, and make each call slower than the last. */
START_TEST(calls_that_are_left_on_shared_paths_leave_nothing_behind)
{
    static const char *const places[] = {"truncated", "folded", "paused"};
    static const char *const ways[] = {
        "tail", "jump", "throw", "jump zone", "throw zone", "jump zone helper", "throw zone helper"};
    static const char *const departures[] = {"20000\n", "20400\n", ""};
    run(CXX "-std=c++17 -O2 " PROGRAMS "departures.cpp");
    for (int place = 0; place < LENGTH(places); place++) {
        for (int way = 0; way < LENGTH(ways); way++) {
            const char *command =
                text("%s ./a.out %s %s", place == 0 ? "IFLAME_MAX_SIZE=64K" : "", places[place], ways[way]);
            long growth = strtol(run("%s", command), NULL, 10);
            ck_assert_msg(growth < 512, "%s grew by %ld KiB", command, growth);
            ck_assert_str_eq(run("iflame-report --folded --weight calls | "
                                 "awk '/;depart[^;]*$/ { sum += $NF } END { if (sum) print sum }'"),
                             departures[place]);
        }
    }
}
END_TEST

START_TEST(zones_end_in_a_folded_recursion_that_catches_its_own_exceptions)
{
    run(CXX "-O2 " PROGRAMS "deep_zones.cpp && ./a.out");
    assert_lacks(run("iflame-report 2>&1"), "warning");
    assert_contains(run("iflame-report"), "jumped: 100 calls");
    ck_assert_str_eq(totals(), "attempt 499\nmain 1\nnest 500\nown 400\nparse 500\nround 100\n");
}
END_TEST

START_TEST(a_zone_ends_after_an_exception_from_a_file_of_the_other_kind)
{
    write_file("inner.cpp", "void outer(int levels);\nvolatile int sum;\n"
                            "void inner(int levels) { if (!levels) throw 1; outer(levels - 1); sum = 1; }\n");
    write_file("outer.cpp", "#include <iflame.h>\nvoid inner(int levels);\n"
                            "void outer(int levels) {\n"
                            "    for (int i = 0; i < (levels ? 1 : 100); i++) {\n"
                            "        IFLAME_ZONE(\"round\");\n"
                            "        try { inner(levels); } catch (int) {}\n    }\n}\n"
                            "int main() { outer(300); }\n");
    run(CXX "-O2 -c inner.cpp && " CXX "-O2 %s outer.cpp inner.o && ./a.out",
        is_gcc ? "--iflame-no-pass" : "");
    assert_lacks(run("iflame-report 2>&1 >/dev/null"), "zone");
    assert_contains(run("iflame-report"), "jumped: 100 calls");
    ck_assert_str_eq(totals(), "inner 400\nmain 1\nouter 301\nround 400\n");
}
END_TEST

static const char *const ways_down[] = {
    "evaluate protect around before inlined",
    "evaluate around last",
    "evaluate protect arguments",
    "evaluate protect wrapped bare_wrapped",
    "evaluate around before bare_protect bare_catch",
};

START_TEST(zones_end_in_their_places_however_a_recursion_is_left)
{
    static const char *const commands[] = {"./a.out throw plain",
                                           "./a.out jump plain",
                                           "./a.out throw labels",
                                           "./a.out jump labels",
                                           "IFLAME_MAX_SIZE=64K ./a.out throw plain",
                                           "IFLAME_UNWIND=dwarf ./a.out jump plain"};
    run(CXX "-w -std=c++17 -O2 " PROGRAMS "evaluator.cpp");
    for (int i = 0; i < LENGTH(commands); i++) {
        const char *zones = run("%s %s", commands[i], ways_down[_i]);
        assert_lacks(run("iflame-report 2>&1 >/dev/null"), "zone");
        ck_assert_str_eq(
            run("iflame-report --csv | awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } "
                "$at[\"name\"] == \"zone\" { print $at[\"calls\"], $at[\"jumped_calls\"] }'"),
            zones);
    }
}
END_TEST

/* gcc would leave the argument on the stack while `visit` comes back from `tag`. */
START_TEST(an_argument_on_the_stack_is_not_taken_for_a_jump)
{
    write_file("main.cpp", "#include <iflame.h>\nstruct Large { long words[8]; } large;\nvolatile long sum;\n"
                           "__attribute__((noinline)) void tag(Large copy) {\n"
                           "    iflame_label_set(\"key\", ++large.words[0] % 2 ? \"odd\" : \"even\");\n"
                           "    sum = copy.words[3];\n}\n"
                           "inline void check(int depth) { if (!depth) throw 1; }\n"
                           "__attribute__((noinline)) void visit(int depth) {\n"
                           "    tag(large);\n"
                           "    try { check(depth); } catch (int) { return; }\n"
                           "    for (int i = 0; i < (depth == 1 ? 100 : 1); i++) {\n"
                           "        IFLAME_ZONE(\"child\");\n"
                           "        visit(depth - 1);\n    }\n}\n"
                           "int main() { visit(300); }\n");
    run(CXX "-w -O2 main.cpp && ./a.out");
    assert_contains(run("iflame-report"), "jumped: 100 calls");
}
END_TEST

/* The handler's frames are higher on the machine stack than those of the function that it jumps to. */
START_TEST(a_handler_with_a_zone_may_jump_from_its_own_stack_into_a_recursion)
{
    write_file(
        "main.c",
        "#include <iflame.h>\n#include <setjmp.h>\n#include <signal.h>\n"
        "sigjmp_buf landing;\nvolatile int sum;\nvoid walk(int depth);\n"
        "void handle(int number) { IFLAME_ZONE(\"handling\"); siglongjmp(landing, 1); }\n"
        "__attribute__((noinline)) void attempt(int depth) {\n"
        "    if (!sigsetjmp(landing, 1)) walk(depth);\n}\n"
        "__attribute__((noinline)) void walk(int depth) {\n"
        "    if (!depth) raise(SIGUSR1);\n"
        "    for (int i = 0; i < (depth == 1 ? 100 : 1); i++) {\n"
        "        IFLAME_ZONE(\"round\");\n"
        "        attempt(depth - 1);\n    }\n}\n"
        "int main(void) {\n"
        "    char stack[1 << 16];\n"
        "    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, 0);\n"
        "    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, 0);\n"
        "    walk(300);\n}\n");
    run(CC "-w -O2 main.c && %s ./a.out", _i ? "IFLAME_SAMPLE=off" : "");
    assert_lacks(run("iflame-report 2>&1 >/dev/null"), "zone");
    assert_contains(run("iflame-report"), "jumped: 300 calls");
}
END_TEST

/* Its zone is within the array's scope, so its stack pointer is higher when it calls and when it is jumped
 * to. */
START_TEST(an_array_of_variable_length_is_not_taken_for_a_jump)
{
    write_file("main.c", "#include <iflame.h>\n#include <setjmp.h>\nvoid *volatile seen;\n"
                         "__attribute__((noinline)) void walk(int depth) {\n"
                         "    jmp_buf here;\n"
                         "    if (!depth) return;\n"
                         "    if (!setjmp(here)) {\n"
                         "        char name[depth % 200 + 1];\n"
                         "        { IFLAME_ZONE(\"name\"); seen = name; }\n"
                         "        if (depth % 2) longjmp(here, 1);\n    }\n"
                         "    walk(0), walk(depth - 1), seen = 0;\n}\n"
                         "int main(void) { walk(1000); }\n");
    run(CC "-w -O%d main.c && ./a.out", 2 * _i);
    assert_contains(run("iflame-report --info"), "3,002 returned");
    assert_lacks(run("iflame-report 2>&1"), "jumped");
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
    tcase_add_test(tests, calls_that_are_left_on_shared_paths_leave_nothing_behind);
    tcase_add_test(tests, zones_end_in_a_folded_recursion_that_catches_its_own_exceptions);
    tcase_add_test(tests, a_zone_ends_after_an_exception_from_a_file_of_the_other_kind);
    tcase_add_loop_test(tests, zones_end_in_their_places_however_a_recursion_is_left, 0, LENGTH(ways_down));
    tcase_add_test(tests, an_argument_on_the_stack_is_not_taken_for_a_jump);
    tcase_add_loop_test(tests, a_handler_with_a_zone_may_jump_from_its_own_stack_into_a_recursion, 0, 2);
    tcase_add_loop_test(tests, an_array_of_variable_length_is_not_taken_for_a_jump, 0, 2);
    tcase_add_test(tests, the_result_of_a_last_call_may_be_used_in_any_way);
    tcase_add_test(tests, coroutines_hand_over_in_constant_stack);
    tcase_add_test(tests, link_time_optimization_may_remove_the_last_new);
    tcase_add_test(tests, an_interpreter_of_tail_calls_runs_in_constant_stack);
    tcase_add_test(tests, a_program_may_have_hooks_of_its_own);
    tcase_add_loop_test(tests, traps_keep_every_register, 0, LENGTH(code_options) - !is_gcc);
    tcase_add_loop_test(tests, a_linker_still_drops_unused_functions, 0, 4);
    tcase_add_loop_test(tests, a_resolver_may_call_into_another_file, 0, 5);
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
