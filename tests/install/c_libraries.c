/* Other C libraries than this machine's. scripts/old_glibc.sh installs the old ones, with compilers whose
 * programs run with their loader. */
#include "tests/conformance/cases.h"
#include "tests/support/harness.h"
#include "tests/wrapper/toolchains.h"

#include <unistd.h>

#define PROGRAM "-O2 \"$SOURCE_ROOT\"/tests/install/old_glibc_program.c"

static const char *old_compiler(const char *version, const char *name)
{
    const char *path = text("%s/build/glibc-%s/bin/%s", getenv("SOURCE_ROOT"), version, name);
    skip_unless(access(path, X_OK) == 0,
                "old C libraries; run scripts/old_glibc.sh, with micromamba on PATH");
    return path;
}

static void use_old_glibc(void)
{
    setenv("IFLAME_CC", old_compiler("2.28", "gcc"), 1);
    setenv("IFLAME_CXX", old_compiler("2.28", "g++"), 1);
}

START_TEST(the_conformance_cases_pass)
{
    static const char usual[] =
        " ctor_dtor dlopen_reuse exception_through_c fork ifunc_static longjmp_library "
        "own_malloc pthread_exit shared_lib signal_async threads vfork_exec ";
    const struct target target = {old_compiler("2.28", _i ? "clang" : "gcc"),
                                  old_compiler("2.28", _i ? "clang++" : "g++"), ""};
    for (int i = 0; i < case_count(); i++) {
        /* clang's OpenMP library needs this machine's glibc. */
        if (is_thorough() ? !_i || !strstr(case_name(i), "openmp")
                          : !!strstr(usual, text(" %s ", case_name(i))))
            check_case(case_name(i), &target, 2);
    }
}

static const char *const links[] = {
    "",
    "-static",
    "-DOWN_CALLOC --iflame-no-pass -lpthread",
    "-fuse-ld=lld -Wl,--as-needed,-lpthread -lc",
    "-fuse-ld=gold -static -Wl,--whole-archive -l pthread -Wl,--no-whole-archive",
    "-fuse-ld=mold $($IFLAME_CC -print-file-name=libpthread.so)",
    "-Wl,-l,pthread -Xlinker --library -Xlinker pthread -Wl,--library=pthread",
};

START_TEST(threads_locks_and_the_heap_are_observed)
{
    use_old_glibc();
    run("iflame-cc " PROGRAM " %s", links[_i]);
    ck_assert_str_eq(run("IFLAME_ALLOC=on %s ./a.out 2>&1", sampler(_i)), "2.28\n");
    ck_assert_str_eq(run("iflame-report --folded --weight calls"), "main 1\nmain;hold 1\nwaiter 1\n");
    assert_contains(run("iflame-report --folded --weight samples"), "main;hold ");
    assert_contains(run("iflame-report --folded --weight contention"), "main;hold ");
    assert_contains(run("iflame-report --folded --weight leaked-bytes"), "waiter 1234\n");
    /* The runtime leaves its file's name to a program that wants it, if it hears of the call. */
    ck_assert_str_eq(run("./a.out trace.bin && cat trace.bin"), "mine");
}

START_TEST(a_library_records_in_a_plain_host)
{
    use_old_glibc();
    write_sample();
    write_file("work.c", "static int step(int x) { return x + 1; }\n"
                         "int work(int x) {\n"
                         "    int sum = 0;\n"
                         "#pragma omp parallel num_threads(2) reduction(+ : sum)\n"
                         "    sum += step(x);\n"
                         "    return sum;\n"
                         "}\n");
    write_file("host.c", "#include <dlfcn.h>\n"
                         "int main(void) { return ((int (*)(int))dlsym(dlopen(\"./libwork.so\", RTLD_NOW), "
                         "\"work\"))(1) != 4; }\n");
    run("iflame-cc -fopenmp -shared -fPIC -Wl,-z,defs work.c -o libwork.so && $IFLAME_CC host.c -ldl -o host "
        "&& "
        "$IFLAME_CC main.c ./libwork.so");
    assert_contains(calls_of("./host"), "\nwork;work [parallel];step 2\n");
    assert_contains(calls_of("./a.out"), "\nwork;work [parallel];step 6\n");
}

/* Only its address tells the runtime of such a library. */
START_TEST(a_library_without_a_stub_is_named)
{
    use_old_glibc();
    write_sample();
    run("$IFLAME_CC -finstrument-functions -g -shared -fPIC work.c -o libwork.so && "
        "iflame-cc --iflame-no-pass main.c ./libwork.so");
    ck_assert_str_eq(calls_of("./a.out"), "main 1\nmain;work 3\nmain;work;step 6\n");
}

/* This loader has 2 MiB between its code and its data, where the kernel puts small libraries once it
 * has filled up to 2 MiB above. */
START_TEST(libraries_in_the_loaders_gap_are_named)
{
    use_old_glibc();
    write_sample();
    write_file("host.c", "#include <dlfcn.h>\n"
                         "int main(int count, char **paths) {\n"
                         "    while (--count)\n"
                         "        ((int (*)(int))dlsym(dlopen(paths[count], RTLD_NOW), \"work\"))(1);\n"
                         "}\n");
    run("iflame-cc --iflame-no-pass -shared -fPIC work.c -o 0.so && for n in $(seq 99); do cp 0.so $n.so; "
        "done && iflame-cc "
        "host.c");
    assert_lacks(calls_of("./a.out ./*.so"), "+0x");
    ck_assert_str_eq(
        run("iflame-report --folded --weight calls | awk '/;step /{ n += $NF } END { print n }'"), "200\n");
}

START_TEST(a_configure_script_finds_only_what_the_library_has)
{
    static const char *const names[] = {"execveat", "_Fork", "pthread_cond_clockwait"};
    use_old_glibc();
    write_file("check.c", "char NAME(void);\nint main(void) { return NAME(); }\n");
    write_file("own.c", "char NAME(void) { return 0; }\n");
    for (int i = 0; i < LENGTH(names); i++) {
        assert_contains(failure_of(text("iflame-cc -DNAME=%s check.c", names[i])), names[i]);
        assert_contains(failure_of(text("iflame-cc -DNAME=%s check.c -static", names[i])), names[i]);
        run("iflame-cc -DNAME=%s check.c own.c && ./a.out", names[i]);
    }
}

/* Programs for clusters often bring it along. */
START_TEST(a_static_cxx_library_may_be_alone_in_throwing)
{
    write_file("main.cpp", "int main() { delete new int; }\n");
    ck_assert_str_eq(calls_of("iflame-c++ -static-libstdc++ main.cpp && ./a.out"), "main 1\n");
    ck_assert_str_eq(calls_of("iflame-c++ -static main.cpp && ./a.out"), "main 1\n");
}

START_TEST(an_unsupported_library_gets_one_message)
{
    static const char *const forms[] = {"main.c work.c", "-static main.c work.c", "-shared -fPIC work.c"};
    write_sample();
    setenv("IFLAME_CC", _i ? old_compiler("2.17", "gcc") : "musl-gcc", 1);
    for (int i = 0; i < LENGTH(forms); i++)
        ck_assert_str_eq(
            failure_of(text("iflame-cc %s", forms[i])),
            text("iflame-cc: error: %s, but iflame needs glibc 2.28 or later. Profile a build that "
                 "uses such a glibc.\n",
                 _i ? "gcc links with glibc 2.17" : "musl-gcc links with another C library, such as musl"));
    if (_i)
        assert_contains(failure_of("IFLAME_CC=clang iflame-cc main.c work.c "
                                   "--sysroot \"$SOURCE_ROOT\"/build/glibc-2.17/*/sysroot"),
                        "links with glibc 2.17");
}

START_TEST(a_link_neither_reads_headers_nor_lists_them)
{
    write_sample();
    use_old_glibc();
    run("iflame-cc -c main.c work.c");
    for (int i = 0; i < 2; i++) {
        write_file("features.h", i ? "#error\n" : "#define FAST 1\n");
        assert_contains(calls_of("DEPENDENCIES_OUTPUT=deps iflame-cc main.o work.o && ./a.out"), "work 3\n");
        ck_assert_int_ne(access("deps", F_OK), 0);
    }
}

#define SYSROOT "$(echo \"$SOURCE_ROOT\"/build/glibc-2.28/*/sysroot)"

/* Debian's gcc takes only the headers from a sysroot, and its own libc unless -L comes first. */
START_TEST(the_library_that_is_linked_decides)
{
    static const char *const commands[] = {
        "IFLAME_CC=gcc iflame-cc -static --sysroot=" SYSROOT,
        "IFLAME_CC=gcc iflame-cc --sysroot=" SYSROOT " -B" SYSROOT "/usr/lib64 -L " SYSROOT "/usr/lib64",
        "echo --sysroot=" SYSROOT " >old.cfg && IFLAME_CC=clang iflame-cc --config ./old.cfg "
        "-static -L" SYSROOT "/../../gcc",
    };
    use_old_glibc();
    write_sample();
    run("%s -pthread main.c work.c", commands[_i]);
    assert_contains(calls_of("./a.out"), "main;work 3\n");
}

START_TEST(an_options_value_may_be_named_libpthread)
{
    use_old_glibc();
    write_sample();
    run("iflame-cc -c main.c work.c && iflame-cc -Wl,--exclude-libs,libpthread.a main.o "
        "-Xlinker -exclude-libs -Xlinker libpthread.a work.o -o libpthread.so.test");
    assert_contains(calls_of("./libpthread.so.test"), "main;work 3\n");
}

START_TEST(a_call_through_a_weakref_is_one_of_its_target)
{
    static const char *const names[][2] = {{"gcc", "g++"}, {"clang", "clang++"}};
    setenv("IFLAME_CC", names[_i][0], 1);
    write_file("weak.c", "#include <unistd.h>\n"
                         "static pid_t near(void) __attribute__((weakref(\"getppid\")));\n"
                         "static pid_t far(void) __attribute__((weakref(\"near\")));\n"
                         "int main(void) { near(); near(); getppid(); FAR; }\n");
    /* clang does not follow a chain of them. */
    run("iflame-cc -O2 -DFAR='%s()' weak.c && ./a.out", _i ? "near" : "far");
    const char *report = "iflame-report --folded --weight calls --library-calls";
    ck_assert_str_eq(run("%s", report), "main 1\nmain;getppid 4\n");

    setenv("IFLAME_CXX", old_compiler("2.28", names[_i][1]), 1);
    write_file("lock.cpp", "#include <mutex>\n"
                           "std::mutex mutex;\n"
                           "int main() {\n"
                           "    for (int i = 0; i < 10; i++) { mutex.lock(); mutex.unlock(); }\n"
                           "    pthread_mutex_lock(mutex.native_handle());\n"
                           "}\n");
    run("iflame-c++ -O2 lock.cpp -pthread && ./a.out");
    ck_assert_str_eq(run("%s | grep pthread_mutex_lock", report), "main;pthread_mutex_lock 11\n");
}

static const char *latest_version_in(const char *files)
{
    return run("readelf -V %s | grep -o 'GLIBC_2[.0-9]*' | sort -V | tail -1", files);
}

START_TEST(a_program_needs_no_later_glibc_than_its_plain_build)
{
    write_sample();
    run("cc main.c work.c");
    const char *plain = latest_version_in("a.out");
    run("iflame-cc main.c work.c");
    ck_assert_str_eq(latest_version_in("a.out \"$BUILD_ROOT\"/runtime/libiflame.so"), plain);
}

void add_tests(TCase *tests)
{
    add_variants(tests, the_conformance_cases_pass, 2, 0);
    tcase_add_loop_test(tests, threads_locks_and_the_heap_are_observed, 0, LENGTH(links));
    tcase_add_test(tests, a_library_records_in_a_plain_host);
    tcase_add_test(tests, a_library_without_a_stub_is_named);
    tcase_add_test(tests, libraries_in_the_loaders_gap_are_named);
    tcase_add_test(tests, a_configure_script_finds_only_what_the_library_has);
    tcase_add_test(tests, a_static_cxx_library_may_be_alone_in_throwing);
    tcase_add_loop_test(tests, an_unsupported_library_gets_one_message, 0, 2);
    tcase_add_test(tests, a_link_neither_reads_headers_nor_lists_them);
    tcase_add_loop_test(tests, the_library_that_is_linked_decides, 0, 3);
    tcase_add_test(tests, an_options_value_may_be_named_libpthread);
    tcase_add_loop_test(tests, a_call_through_a_weakref_is_one_of_its_target, 0, 2);
    tcase_add_test(tests, a_program_needs_no_later_glibc_than_its_plain_build);
}
