/* Every way to link either records or says why not. */
#include "tests/wrapper/toolchains.h"

static const char *const linkers[] = {"bfd", "gold", "lld", "mold"};
enum { BOTH_WITH_EACH_LINKER = 2 * LENGTH(linkers) };

/* Makes $CC the wrapper with one pairing of toolchain and linker. */
static void use_linker(int pairing)
{
    use_toolchain(pairing % 2);
    setenv("CC", text("iflame-cc -fuse-ld=%s", linkers[pairing / 2]), 1);
    write_sample();
    run("iflame-cc -O2 -fPIC -ffunction-sections -c main.c work.c && ar rc libwork.a work.o && ar rc "
        "libmain.a main.o");
}

START_TEST(executables_record)
{
    static const char *const links[] = {
        "main.o work.o",
        "-lc main.o work.o",
        "-no-pie main.o work.o",
        "-static main.o work.o",
        "-L. -lmain -lwork",
        "main.o libwork.a -Wl,--exclude-libs,ALL,--gc-sections,--as-needed",
        "main.o work.o -rdynamic -Wl,--version-script=local.map",
        "main.o work.o -nodefaultlibs -lc -lgcc",
    };
    use_linker(_i);
    write_file("local.map", "{ local: *; };\n");
    for (int i = 0; i < LENGTH(links); i++)
        assert_builds(text("$CC %s", links[i]), SAMPLE_CALLS);
    if (strcmp(linkers[_i / 2], "gold") != 0) /* which cannot make these */
        assert_builds("$CC -static-pie main.o work.o", SAMPLE_CALLS);
    write_file("quiet.c",
               "#include <signal.h>\n"
               "__attribute__((constructor)) static void quiet(void) { signal(SIGPIPE, SIG_IGN); }\n");
    assert_builds("$PLAIN_CC -c quiet.c && $CC -static main.o work.o quiet.o", SAMPLE_CALLS);
    for (int hooks = 0; hooks < 2; hooks++)
        assert_contains(
            run("$CC %s main.o work.o && ./a.out && iflame-report --json", hooks ? "" : "--iflame-no-hooks"),
            hooks ? "\"without_hooks\": false" : "\"without_hooks\": true");
}
END_TEST

/* Each program prints 42 in a plain build. With lld or mold, one of the last two does not work there. */
START_TEST(a_program_may_replace_what_the_runtime_intercepts)
{
    static const char *const links[] = {
        "user.o libown.a",
        "-static user.o libown.a",
        "user.o libmock.a -Wl,--wrap=execv",
        "user.o own.o no_dlsym.o -Wl,--wrap=dlsym",
        "user.o own.o -Wl,--exclude-libs,libc.a",
        "user.o own.o -no-pie -static-libgcc -Wl,-Bstatic",
        "user.o own.o -Wl,--push-state,-Bstatic -lm -Wl,--pop-state",
    };
    use_linker(_i);
    write_file("user.c",
               "#include <stdio.h>\n#include <unistd.h>\nint main(int argc, char **argv) {\n"
               "    fclose(fopen(\"user.c\", \"r\"));\n    printf(\"%d\", execv(\"/\", argv));\n}\n");
    write_file("own.c", "int execv(const char *path, char *const *argv) { return 42; }\n");
    write_file("mock.c", "int __wrap_execv(void) { return 42; }\n");
    write_file("no_dlsym.c", "void *__wrap_dlsym(void) { return 0; }\n");
    run("iflame-cc -c user.c own.c mock.c no_dlsym.c && ar rc libown.a own.o && ar rc libmock.a mock.o");
    bool is_gnu = _i / 2 < 2;
    for (int i = 0; i < LENGTH(links) - (is_gnu ? 0 : 2); i++)
        ck_assert_str_eq(run("$CC %s && ./a.out", links[i]), "42");
}
END_TEST

START_TEST(a_static_cxx_library_leaves_libc_shared)
{
    use_toolchain(_i);
    write_sample();
    assert_builds("iflame-cc -c main.c work.c && iflame-c++ main.o work.o -Wl,-Bstatic -static-libstdc++",
                  SAMPLE_CALLS);
}
END_TEST

START_TEST(shared_libraries_record)
{
    static const char *const links[] = {
        "work.o -Wl,--no-undefined,--as-needed,--gc-sections",
        "-lc work.o -Wl,--version-script=work.map,--exclude-libs,ALL",
        "-Wl,--whole-archive,libwork.a,--no-whole-archive",
        "-nostdlib work.o",
    };
    use_linker(_i);
    write_file("work.map", "WORK_1 { global: work; local: *; };\n");
    for (int i = 0; i < LENGTH(links); i++) {
        run("$CC -shared -o libwork.so %s", links[i]);
        assert_builds("$CC main.o ./libwork.so", SAMPLE_CALLS);
        assert_builds("$PLAIN_CC main.c ./libwork.so", "work 3\nwork;step 6\n");
    }
    assert_contains(run("readelf -n libwork.so"), "Build ID");
    assert_lacks(run("$CC -shared work.o -Wl,--build-id=none && readelf -n a.out"), "Build ID");
}
END_TEST

START_TEST(libraries_with_unversioned_references_link)
{
    use_linker(_i);
    write_file("quit.c", "void _exit(int);\nvoid quit(void) { _exit(1); }\n");
    run("$PLAIN_CC -shared -fPIC -nostdlib quit.c -o libquit.so");
    assert_builds("$CC main.o work.o -Wl,--no-as-needed ./libquit.so", SAMPLE_CALLS);
}
END_TEST

START_TEST(plain_links_are_refused)
{
    use_linker(_i);
    static const char *const links[] = {"", "-Wl,--gc-sections", "-static", "-shared"};
    for (int i = 0; i < LENGTH(links); i++)
        assert_contains(
            failure_of(text("$PLAIN_CXX -fuse-ld=%s main.o libwork.a %s", linkers[_i / 2], links[i])),
            "must_be_linked_by_iflame_cc");
}
END_TEST

START_TEST(identical_functions_stay_apart)
{
    use_toolchain(_i % 2);
    write_file("main.c", "__attribute__((noinline)) int one(void) { return 0; }\n"
                         "__attribute__((noinline)) int two(void) { return 0; }\n"
                         "int main(void) { return one() + two() + two(); }\n");
    assert_builds(text("iflame-cc -O2 -ffunction-sections -fuse-ld=%s -Wl,--icf=all main.c", linkers[_i / 2]),
                  "main 1\nmain;one 1\nmain;two 2\n");
}
END_TEST

START_TEST(link_time_optimization_records)
{
    use_toolchain(_i);
    write_sample();
    assert_builds("iflame-cc -O2 -flto main.c work.c", SAMPLE_CALLS);
    assert_builds("iflame-cc -O2 -flto -c main.c work.c && iflame-cc -O2 -flto -lc main.o work.o",
                  SAMPLE_CALLS);
    assert_builds("iflame-cc -O2 -flto -static main.o work.o", SAMPLE_CALLS);
    assert_contains(failure_of("$PLAIN_CC -O2 -flto main.o work.o"), "must_be_linked_by_iflame_cc");
    assert_builds("$PLAIN_CC -O2 -flto -c main.c && iflame-cc -O2 -flto main.o work.o",
                  "work 3\nwork;step 6\n");
    assert_builds("iflame-cc -O2 -flto -fPIC -shared work.c -o libwork.so && iflame-cc main.c ./libwork.so",
                  SAMPLE_CALLS);
    if (_i != GCC)
        assert_builds("iflame-cc -O2 -flto=thin main.c work.c", SAMPLE_CALLS);
}
END_TEST

START_TEST(sanitizers_work_as_before)
{
    use_toolchain(_i);
    write_sample();
    assert_builds("iflame-cc -O1 -fsanitize=address,undefined main.c work.c", SAMPLE_CALLS);
    /* These versions of ThreadSanitizer cannot start under the wider address randomization of new kernels. */
    run("iflame-cc -O1 -fsanitize=thread main.c work.c");
    ck_assert_str_eq(calls_of("$(setarch -R true 2>/dev/null && echo setarch -R) ./a.out"), SAMPLE_CALLS);

    write_file("load.c", "int load(int *pointer) { return *pointer; }\n");
    ck_assert_str_eq(
        assert_like_plain("$CC -O1 -fsanitize=thread -S load.c -o - | grep -c '^\t[a-z]*\t__tsan_read4'").out,
        "1\n");
    write_file("overflow.c",
               "#include <stdlib.h>\nint main(int count, char **v) { return ((char *)malloc(1))[count]; }\n");
    assert_contains(failure_of("iflame-cc -fsanitize=address overflow.c && ./a.out"), "heap-buffer-overflow");
}
END_TEST

START_TEST(programs_without_libc_are_explained)
{
    use_toolchain(_i);
    write_file("start.c", "void _start(void) { for (;;) {} }\n");
    struct outcome outcome = shell("iflame-cc -nostdlib -ffreestanding -static start.c");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.err, "built without profiling");
    assert_contains(failure_of("iflame-cc -ffreestanding -c start.c && iflame-cc -nostdlib -static start.o"),
                    "the runtime needs the C library");
    write_sample();
    assert_builds("iflame-cc -ffreestanding main.c work.c", SAMPLE_CALLS);
}
END_TEST

START_TEST(a_missing_runtime_is_explained)
{
    write_sample();
    assert_contains(failure_of("IFLAME_CC=clang iflame-cc --target=s390x-linux-gnu main.c"),
                    "no runtime for s390x");
    skip_unless_x86_64();
    assert_contains(failure_of("iflame-cc -m32 main.c"), "no runtime for x86:");
    assert_contains(failure_of("IFLAME_CC=aarch64-linux-gnu-gcc iflame-cc main.c"),
                    "/aarch64/libiflame-dynamic.a");
}
END_TEST

START_TEST(inline_functions_without_a_definition)
{
    use_toolchain(_i);
    write_file("add.h",
               "inline int add(int x) { return x + 2; }\n"
               "extern inline __attribute__((gnu_inline, always_inline)) int same(int x) { return x; }\n");
    write_file("main.c", "#include \"add.h\"\nint main(void) { return same(add(-2)); }\n");
    write_file("add.c", "#include \"add.h\"\nextern int add(int x);\n");
    assert_builds("iflame-cc -O2 main.c add.c", "main 1\nmain;add 1\nmain;same 1\n");
    assert_builds("iflame-cc -O2 main.c --iflame-exclude=add", "main 1\nmain;same 1\n");
    assert_builds("iflame-cc -O2 main.c", "main 1\nmain;add 1\nmain;same 1\n");
    assert_lacks(failure_of("iflame-cc -O0 main.c"), "called hooks");
}
END_TEST

START_TEST(a_python_extension_records)
{
    use_toolchain(_i);
    write_sample();
    write_file("module.c",
               "#include <Python.h>\n"
               "int work(int x);\n"
               "static PyObject *call(PyObject *self, PyObject *x) { return "
               "PyLong_FromLong(work(PyLong_AsLong(x))); }\n"
               "static PyMethodDef methods[] = {{\"call\", call, METH_O}, {0}};\n"
               "static PyModuleDef module = {PyModuleDef_HEAD_INIT, \"sample\", 0, -1, methods};\n"
               "PyObject *PyInit_sample(void) { return PyModule_Create(&module); }\n");
    run("iflame-cc -O2 -shared -fPIC $(/usr/bin/python3-config --includes) module.c work.c -o sample.so");
    ck_assert_str_eq(
        calls_of("/usr/bin/python3 -c 'import sample; assert sum(map(sample.call, range(5))) == 30'"),
        "PyInit_sample 1\ncall 5\ncall;work 5\ncall;work;step 10\n");
}
END_TEST

START_TEST(an_installation_can_be_moved_and_removed)
{
    write_sample();
    run("sed -i '1i #include <iflame.h>' main.c");
    run("meson install -C \"$BUILD_ROOT\" --no-rebuild --destdir $PWD/first && mv first 'moved, once' && "
        "ln -s \"$(find $PWD/moved* -path '*/bin/iflame-cc')\" linked");
    for (int toolchain = GCC; toolchain <= CLANG; toolchain++) {
        use_toolchain(toolchain);
        assert_builds("./linked main.c work.c --iflame-exclude=step", "main 1\nmain;work 3\n");
        assert_builds("./linked -shared -fPIC work.c -o libwork.so && $PLAIN_CC "
                      "-I\"$BUILD_ROOT/runtime/include\" main.c ./libwork.so",
                      "work 3\nwork;step 6\n");
    }
    assert_builds("IFLAME_CC=clang++ ./linked --iflame-no-pass -x c++ main.c work.c", SAMPLE_CALLS);
    assert_builds("IFLAME_CC=gcc ./linked --iflame-no-pass main.c work.c", SAMPLE_CALLS);
    assert_builds("./linked main.c ./libwork.so && rm -r moved*", SAMPLE_CALLS);
}
END_TEST

void add_tests(TCase *tests)
{
    add_variants(tests, executables_record, BOTH_WITH_EACH_LINKER, 0, 3, 5, 6);
    add_variants(tests, a_program_may_replace_what_the_runtime_intercepts, BOTH_WITH_EACH_LINKER, 0, 2, 4, 6);
    add_variants(tests, shared_libraries_record, BOTH_WITH_EACH_LINKER, 1, 2, 4, 7);
    add_variants(tests, libraries_with_unversioned_references_link, BOTH_WITH_EACH_LINKER, 0, 3, 5, 6);
    add_variants(tests, plain_links_are_refused, BOTH_WITH_EACH_LINKER, 1, 2, 4, 7);
    tcase_add_loop_test(tests, identical_functions_stay_apart, 2,
                        BOTH_WITH_EACH_LINKER); /* bfd never folds */
    add_for_all(tests, link_time_optimization_records);
    add_for_both(tests, a_static_cxx_library_leaves_libc_shared);
    add_for_both(tests, sanitizers_work_as_before);
    add_for_both(tests, programs_without_libc_are_explained);
    tcase_add_test(tests, a_missing_runtime_is_explained);
    add_for_all(tests, inline_functions_without_a_definition);
    add_for_both(tests, a_python_extension_records);
    tcase_add_test(tests, an_installation_can_be_moved_and_removed);
}
