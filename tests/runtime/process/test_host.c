/* A program that works in a plain build works with the runtime in it. */
#include "tests/runtime/runs.h"

#include <errno.h>
#include <stdlib.h>

#define HOST "process/host.c -lseccomp -lm"
/* Runs ./app where a system call returns an errno. */
#define WITHOUT "IFLAME_OUTPUT=none ./app without %s %d /usr/bin/env -u IFLAME_OUTPUT ./app"

static void build_plain(const char *source)
{
    run("gcc " PROGRAM_FLAGS " -o plain " PROGRAMS "%s", source);
}

static long output_of(const char *command)
{
    return strtol(run_quietly(command), NULL, 10);
}

START_TEST(alternate_stacks_behave_as_in_a_plain_build)
{
    static const char *const scenarios[] = {"nested 0",  "nested 1", "disarmed", "set_past_sigaction",
                                            "overflows", "runs_out", "abandoned"};
    if (_i == 0)
        build_plain("process/alternate_stacks.c");
    build_variant(_i, "process/alternate_stacks.c");
    for (int i = 0; i < LENGTH(scenarios); i++) {
        if (_i == 0)
            run_quietly(text("prlimit --core=0 --stack=1000000 ./plain %s", scenarios[i]));
        run_quietly(
            text("%s prlimit --core=0 --stack=1000000 ./app %s", sampler(_i % SAMPLERS), scenarios[i]));
    }
    ck_assert_uint_gt(number("trace.bin", "busy", "total_samples"), 0);
}
END_TEST

START_TEST(library_in_a_plain_host_may_abandon_its_stack)
{
    run("iflame-cc " PROGRAM_FLAGS " -shared -fPIC -o libmain.so " PROGRAMS "process/alternate_stacks.c && "
        "gcc -o app ./libmain.so");
    run_quietly("./app abandoned_by_library");
    ck_assert_uint_gt(number("trace.bin", "busy", "total_samples"), 0);
}
END_TEST

static const char *const links_with_libc[] = {
    "main.o own.o -lc -lm",
    "-lc main.o own.o",
    "main.o libown.a -Xlinker -lc -lm",
    "-Wl,--as-needed,-lc main.o own.o -fuse-ld=lld",
    "$(cc -print-file-name=libc.so) main.o own.o -fuse-ld=gold",
    "-l c main.o own.o -fuse-ld=mold",
    "main.o own.o -lc -fuse-ld=mold",
    "main.o own.o -fuse-ld=mold",
    "main.o -Wl,--whole-archive,libown.a,--no-whole-archive,-l,c",
    "main.o -Wl,--whole-archive libown.a -lc -Wl,--no-whole-archive",
    "-static main.o own.o -lc",
    "-static -lc main.o own.o",
};

START_TEST(naming_libc_in_the_link_changes_nothing)
{
    write_file("own.c",
               "#include <stdlib.h>\nint creat = 1;\n"
               "__attribute__((constructor)) static void check(void) { if (creat != 1) abort(); }\n");
    run("iflame-cc " PROGRAM_FLAGS " -c -o main.o " PROGRAMS
        "process/alternate_stacks.c && iflame-cc -c own.c && "
        "ar rc libown.a own.o");
    for (int i = 0; i < LENGTH(links_with_libc); i++)
        run_quietly(text("iflame-cc %s 2>messages && ./a.out abandoned", links_with_libc[i]));
}
END_TEST

START_TEST(go_keeps_the_stack_that_it_finds)
{
    skip_unless_x86_64();
    build("process/alternate_stacks.c -DLIKE_GO");
    run_quietly("./app adopts");
}
END_TEST

START_TEST(a_signal_ends_a_wait_as_in_a_plain_build)
{
    build_variant(_i ? BUILD_VARIANTS - 1 : 0, "process/interrupted_waits.c");
    run_quietly(text("%s ./app reads_fail", sampler(_i)));
    skip_unless_x86_64();
    run_quietly(text("%s ./app masks_hold %d", sampler(_i), _i));
}
END_TEST

#define STARTING "gcc " PROGRAM_FLAGS " -fPIC " PROGRAMS "process/starting_threads.c "

START_TEST(the_programs_own_pthread_create_wins)
{
    static const char *const libraries[] = {"defines.a", "./defines.so",
                                            "wraps.a -static -Wl,--wrap=pthread_create"};
    run(STARTING
        "-DDEFINES -c -o defines.o && ar rc defines.a defines.o && gcc -shared -o defines.so defines.o");
    run(STARTING "-DWRAPS -c -o wraps.o && ar rc wraps.a wraps.o");
    for (int i = 0; i < LENGTH(libraries); i++) {
        build(text("process/starting_threads.c %s", libraries[i]));
        ck_assert_str_eq(run_quietly("./app"), "own\n");
    }
}
END_TEST

START_TEST(starting_a_thread_leaves_the_loader_alone)
{
    run(STARTING "-DCONSTRUCTS -shared -o constructs.so");
    build("process/starting_threads.c");
    run_quietly("./app ./constructs.so");
}
END_TEST

START_TEST(threads_fit_under_a_limit)
{
    build_variant(_i ? WITHOUT_PASS : 0, HOST);
    assert_tally("trace.bin",
                 run_quietly(text("prlimit --%s=268435456 ./app fill 800 2 180", _i ? "data" : "as")));
    assert_contains(info("trace.bin"), "not sampled, to leave the program its memory");
}
END_TEST

START_TEST(paths_leave_the_program_its_memory)
{
    build_variant(_i ? WITHOUT_PASS : 0, HOST);
    assert_tally("trace.bin", run_with_warning("prlimit --as=67108864 ./app fill 0 15 56", "out of memory"));
    assert_contains(info("trace.bin"), "[truncated], because the program");
}
END_TEST

/* In a plain build, each thread takes two. */
START_TEST(threads_take_few_mappings)
{
    build(HOST);
    long most = output_of("cat /proc/sys/vm/max_map_count");
    ck_assert_int_lt(output_of("./app count_mappings 2000"), 2 * 2000 + 400 + most / 32);
}
END_TEST

/* The limit leaves a plain build under 400 KiB to spare, which is less than the runtime has. */
START_TEST(locked_memory_is_the_programs)
{
    skip_unless(can_become_nobody(), "root");
    build_plain(HOST);
    build(HOST);
    long plain_kib = output_of(text("./plain lock_memory %d", _i));
    long kib = output_of(text("chmod 777 . && prlimit --memlock=%ld " AS_NOBODY "./app lock_memory %d",
                              (plain_kib + 400) * 1024, _i));
    ck_assert_int_gt(kib, plain_kib - 100);
    assert_tally("trace.bin", "leaf 4\nleft 5118\n");
    assert_lacks(info("trace.bin"), "truncated");
}
END_TEST

START_TEST(a_sanitizer_keeps_its_mlockall_and_its_handlers)
{
    write_file("app.c", "#include <signal.h>\n#include <stdlib.h>\n#include <sys/mman.h>\n"
                        "static void handle(int number) {}\nint main(void) {\n"
                        "    struct sigaction action;\n"
                        "    __sysv_signal(SIGINT, handle);\n    sigaction(SIGINT, NULL, &action);\n"
                        "    return action.sa_handler != handle || mlockall(MCL_CURRENT | MCL_ONFAULT) ||\n"
                        "           system(\"grep -q 'VmLck:.* 0 kB' /proc/$PPID/status\");\n}\n");
    run("iflame-cc -D_GNU_SOURCE -fsanitize=address app.c && ./a.out");
}
END_TEST

START_TEST(floating_point_is_left_alone)
{
    build_variant(_i ? WITHOUT_PASS : 0, HOST);
    run_quietly(text("%s ./app floating_point", sampler(_i)));
}
END_TEST

/* gVisor refuses MADV_WIPEONFORK, and qemu has accepted it without acting on it. */
START_TEST(child_has_its_own_trace_without_the_kernels_help)
{
    static const char *const forks[] = {"_Fork", "syscall", "assembly"};
    build_variant(_i ? WITHOUT_PASS : 0, HOST);
    for (int i = 0; i < LENGTH(forks); i++) {
        int error = i == 1 ? 0 : EINVAL;
        assert_tally("trace.bin", run_quietly(text("rm -f trace*; " WITHOUT " fork_unseen %s", "madvise",
                                                   error, forks[i])));
        assert_tally("trace.*.bin", "leaf 1000\n");
    }
}
END_TEST

START_TEST(newer_system_calls_may_be_missing)
{
    static const char *const calls[] = {"statx", "renameat2", "fallocate", "mremap", "rt_sigaction"};
    build(HOST);
    for (int i = 0; i < LENGTH(calls); i++)
        assert_tally("trace.bin",
                     run_quietly(text("rm -f trace*; " WITHOUT " fill 2 11 1", calls[i], ENOSYS)));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, alternate_stacks_behave_as_in_a_plain_build, 0, ALL_VARIANTS);
    tcase_add_test(tests, library_in_a_plain_host_may_abandon_its_stack);
    tcase_add_test(tests, naming_libc_in_the_link_changes_nothing);
    tcase_add_test(tests, go_keeps_the_stack_that_it_finds);
    tcase_add_loop_test(tests, a_signal_ends_a_wait_as_in_a_plain_build, 0, SAMPLERS);
    tcase_add_test(tests, the_programs_own_pthread_create_wins);
    tcase_add_test(tests, starting_a_thread_leaves_the_loader_alone);
    tcase_add_loop_test(tests, threads_fit_under_a_limit, 0, 2);
    tcase_add_loop_test(tests, paths_leave_the_program_its_memory, 0, 2);
    tcase_add_test(tests, threads_take_few_mappings);
    tcase_add_loop_test(tests, locked_memory_is_the_programs, 0, 2);
    tcase_add_test(tests, a_sanitizer_keeps_its_mlockall_and_its_handlers);
    tcase_add_loop_test(tests, floating_point_is_left_alone, 0, 2);
    tcase_add_test(tests, newer_system_calls_may_be_missing);
    tcase_add_loop_test(tests, child_has_its_own_trace_without_the_kernels_help, 0, 2);
}
