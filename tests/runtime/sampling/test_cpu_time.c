/* All of a process's CPU time is on the right path, or else the report says how much is missing. */
#include "tests/runtime/runs.h"

#include <stdlib.h>

static void assert_function_has_time(const char *variables, const char *scenario, const char *function)
{
    uint64_t spent_ns = strtoull(run_quietly(text("%s ./app %s", variables, scenario)), NULL, 10);
    ck_assert_uint_gt(spent_ns, 0);
    ck_assert_uint_ge(number("trace.bin", function, "total_cpu_ns"), spent_ns / 3 * 2);
}

START_TEST(time_in_the_kernel_goes_to_the_short_call_that_caused_it)
{
    build_variant(_i < SAMPLERS ? 0 : WITHOUT_PASS, "sampling/cpu_time.c");
    assert_function_has_time(sampler(_i % SAMPLERS), "rare_system_calls", "put");
    assert_function_has_time(sampler(_i % SAMPLERS), "page_faults", "touch");
}
END_TEST

START_TEST(time_outside_every_counted_call_is_shown)
{
    build_variant(_i, "sampling/cpu_time.c");
    const char *const scenarios[] = {"burn", "posix_thread 0", "posix_thread 1", "c11_thread"};
    for (int i = 0; i < LENGTH(scenarios); i++)
        assert_function_has_time(sampler((i + _i) % SAMPLERS), scenarios[i], "burn");
}
END_TEST

static const char *const hosts[] = {
    "iflame-cc -O2 -fopenmp solve.c main.c",
    "iflame-cc -O2 -fopenmp -shared -fPIC solve.c -o libsolve.so && gcc main.c ./libsolve.so",
    "iflame-cc -O2 -fopenmp -shared -fPIC solve.c -o libsolve.so && gcc -DLATE main.c",
};

START_TEST(a_library_may_start_the_threads)
{
    write_file("solve.c", "#include <omp.h>\nvolatile long sink;\nvoid solve(void) {\n"
                          "#pragma omp parallel num_threads(3)\n"
                          "    for (long i = 0; omp_get_thread_num() && i < 100000000; i++) sink = i;\n}\n");
    write_file("main.c",
               "#include <dlfcn.h>\nvoid solve(void);\n#ifdef LATE\n"
               "#define solve ((void (*)(void))dlsym(dlopen(\"./libsolve.so\", RTLD_LAZY), \"solve\"))\n"
               "#endif\nint main(void) { solve(); }\n");
    run("%s && OMP_WAIT_POLICY=passive ./a.out", hosts[_i]);
    run("iflame-report --json | jq -e '.runs[0].sampling | .cpu_ns > 0 and .unplaced_cpu_ns < .cpu_ns / 3'");
}
END_TEST

/* In the last, the executable's own stub stands for the function in every module. */
static const char *const plain_hosts[] = {"-Wl,-z,lazy", "-Wl,-z,now", "-fno-plt",
                                          "-fno-pie -no-pie -include pthread.h stub.c"};

START_TEST(a_plain_host_may_start_the_threads)
{
    write_file("stub.c", "void *address(void) { return (void *)pthread_create; }\n");
    write_file("counted.c", "void counted(void) {}\n");
    run("iflame-cc -shared -fPIC counted.c -o libcounted.so && gcc -g " PROGRAM_FLAGS " %s " PROGRAMS
        "sampling/cpu_time.c -o app -Wl,--no-as-needed ./libcounted.so",
        plain_hosts[_i]);
    assert_function_has_time(sampler(_i % SAMPLERS), "posix_thread 0", "burn");
    assert_function_has_time(sampler(_i % SAMPLERS), "c11_thread", "burn");
}
END_TEST

START_TEST(a_plain_library_keeps_the_pthread_create_that_it_binds_to)
{
    write_file("own.c", "int pthread_create(void) { return 42; }\n");
    write_file("user.c", "int pthread_create(void);\nint use(void) { return pthread_create(); }\n");
    write_file("host.c", "#include <dlfcn.h>\nint main(void) {\n"
                         "    void *user = dlopen(\"./libuser.so\", RTLD_LAZY | RTLD_DEEPBIND);\n"
                         "    dlopen(\"./libcounted.so\", RTLD_LAZY);\n"
                         "    return ((int (*)(void))dlsym(user, \"use\"))() != 42;\n}\n");
    write_file("counted.c", "void counted(void) {}\n");
    run("gcc -w -shared -fPIC own.c -o libown.so && gcc -w -shared -fPIC user.c ./libown.so -o libuser.so && "
        "iflame-cc -shared -fPIC counted.c -o libcounted.so && gcc -D_GNU_SOURCE host.c && ./a.out");
}
END_TEST

START_TEST(the_report_tells_of_time_that_it_could_not_place)
{
    build("sampling/cpu_time.c");
    run_quietly("./app thread_of_libc");
    assert_contains(info("trace.bin"), "of CPU time is on no path");
    run("iflame-report --json | jq -e '.runs[0].sampling.unplaced_cpu_ns > 180e6'");
    run_quietly("IFLAME_START=paused ./app burn");
    assert_lacks(info("trace.bin"), "CPU time");
}
END_TEST

START_TEST(a_wait_for_io_uring_is_not_interrupted)
{
    build("sampling/cpu_time.c");
    skip_unless(*run_quietly(text("%s ./app ring_waits", sampler(_i))), "io_uring");
}
END_TEST

START_TEST(a_destructors_wait_is_recorded)
{
    write_file("app.c", "#include <unistd.h>\n"
                        "__attribute__((destructor)) static void bye(void) { usleep(100000); }\n"
                        "int main(void) { return 0; }\n");
    run("iflame-cc -O2 %s app.c -o app && ./app", _i ? "-static" : "");
    ck_assert_uint_ge(number("trace.bin", "bye", "total_blocked_ns"), 50 * MILLISECOND);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_destructors_wait_is_recorded, 0, 2);
    tcase_add_test(tests, a_plain_library_keeps_the_pthread_create_that_it_binds_to);
    tcase_add_test(tests, the_report_tells_of_time_that_it_could_not_place);
    tcase_add_loop_test(tests, a_wait_for_io_uring_is_not_interrupted, 0, SAMPLERS);
}

void add_clock_tests(TCase *tests)
{
    tcase_add_loop_test(tests, time_in_the_kernel_goes_to_the_short_call_that_caused_it, 0, 2 * SAMPLERS);
    tcase_add_loop_test(tests, time_outside_every_counted_call_is_shown, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, a_library_may_start_the_threads, 0, LENGTH(hosts));
    tcase_add_loop_test(tests, a_plain_host_may_start_the_threads, 0, LENGTH(plain_hosts));
}
