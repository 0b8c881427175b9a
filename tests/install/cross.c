/* The runtime and the wrapper on other processors, under qemu-user. */
#include "tests/conformance/cases.h"
#include "tests/support/harness.h"

#include <stdlib.h>

static const char *emulator(const char *cpu, const char *triple)
{
    /* Without the path, its loader could pick up a 32-bit libc of another version from this machine. */
    return text("qemu-%s -L /usr/%s -E LD_LIBRARY_PATH=/usr/%s/lib", cpu, triple, triple);
}

/* Builds and installs them to ./prefix, as docs/installing.md says. */
static void cross_install(const char *family, const char *triple)
{
    write_file("cross.ini",
               text("[binaries]\nc = '%s-gcc'\nar = '%s-ar'\nstrip = '%s-strip'\n"
                    "[host_machine]\nsystem = 'linux'\ncpu_family = '%s'\ncpu = '%s'\nendian = 'little'\n",
                    triple, triple, triple, family, family));
    run("meson setup build \"$SOURCE_ROOT\" --cross-file cross.ini -Dreport=false -Ddebug=false "
        "--prefix \"$PWD/prefix\" --libdir lib && meson install -C build");
}

static void write_script(const char *name, const char *body)
{
    write_file(text("bin/%s", name), text("#!/bin/sh\n%s\n", body));
    run("chmod +x 'bin/%s'", name);
}

/* Puts the cross-built wrappers first on PATH. */
static void use_emulated_wrappers(const struct target *target)
{
    const char *here = run("mkdir bin && printf %%s \"$PWD\"");
    write_script("iflame-cc", text("exec %s '%s/prefix/bin/iflame-cc' \"$@\"", target->runner, here));
    write_script("iflame-c++", text("exec %s '%s/prefix/bin/iflame-c++' \"$@\"", target->runner, here));
    setenv("PATH", text("%s/bin:%s", here, getenv("PATH")), 1);
}

START_TEST(aarch64_passes_the_conformance_cases)
{
    const char *runner = emulator("aarch64", "aarch64-linux-gnu");
    const struct target target = {"aarch64-linux-gnu-gcc", "aarch64-linux-gnu-g++", runner};
    const struct target clang = {"clang --target=aarch64-linux-gnu", "clang++ --target=aarch64-linux-gnu",
                                 runner};
    cross_install("aarch64", "aarch64-linux-gnu");
    /* The compiler runs on this machine, so its pass comes from the native build. */
    run("mkdir prefix/lib/iflame/pass && cd \"$BUILD_ROOT/wrapper/pass\" && "
        "cp -r *.stamp gcc-*-aarch64-* clang-* \"$OLDPWD/prefix/lib/iflame/pass\"");
    use_emulated_wrappers(&target);
    run("ln -s \"$(command -v ld.lld)\" bin/aarch64-linux-gnu-ld.lld");
    for (int i = 0; i < case_count(); i++) {
        for (int level = is_thorough() ? 0 : 2; level <= 2 && !case_has(case_name(i), "x86-only");
             level += 2) {
            check_case(case_name(i), &target, level);
            /* For aarch64, clang has no __builtin_longjmp, and Debian has no OpenMP library for it here. */
            if (!strstr("longjmp_builtin openmp", case_name(i)))
                check_case(case_name(i), &clang, level);
        }
    }

    for (int is_static = 0; is_static <= 1; is_static++) {
        run("IFLAME_CXX=%s iflame-c++ -O2 -std=c++17 %s \"$SOURCE_ROOT\"/tests/heap/programs/operators.cpp "
            "&& IFLAME_ALLOC=on %s ./a.out",
            target.cxx, is_static ? "-static" : "", target.runner);
        ck_assert_str_eq(run("iflame-report --folded --weight leaked-bytes | grep ^main"),
                         "main;afterwards 9\nmain;arrays 3\nmain;objects 8\n");
    }

    run("IFLAME_CC=%s iflame-cc -O2 -D_GNU_SOURCE -I\"$SOURCE_ROOT\" "
        "\"$SOURCE_ROOT\"/tests/runtime/programs/recording/signals.c",
        target.cc);
    ck_assert_str_eq(run("%s ./a.out green_threads", target.runner), "done\n");
}

/* i686 takes the portable fallback, which cannot follow jumps at once but never miscounts. */
START_TEST(the_fallback_counts_exactly)
{
    static const char *const true_paths[] = {
        "abi_values",      "always_inline",    "ctor_dtor",      "dlopen_reuse",
        "errno_preserved", "exit_immediate",   "fork",           "ifunc_static",
        "own_malloc",      "recursion_mutual", "shared_lib",     "sibling_calls",
        "threads",         "signal_async",     "tls_destructor", "stack_args",
    };
    const struct target target = {"i686-linux-gnu-gcc", "i686-linux-gnu-g++",
                                  emulator("i386", "i686-linux-gnu")};
    cross_install("x86", "i686-linux-gnu");
    use_emulated_wrappers(&target);
    for (int i = 0; i < LENGTH(true_paths); i++)
        check_case(true_paths[i], &target, 2);

    run("IFLAME_CC=%s iflame-cc -O2 \"$SOURCE_ROOT\"/tests/conformance/cases/longjmp_frames/main.c && %s "
        "./a.out",
        target.cc, target.runner);
    ck_assert_str_eq(
        run("iflame-report --folded --weight calls --invert --max-depth 1 | grep -v deeper"),
        "big 2\nmain 1\none 6\nsmall 3\nthen_big 2\nthen_return 2\nthen_small 2\nthree 6\ntwo 6\n");

    run("IFLAME_CC=%s iflame-cc -O2 \"$SOURCE_ROOT\"/examples/heaps.c && IFLAME_ALLOC=on %s ./a.out",
        target.cc, target.runner);
    ck_assert_str_eq(run("iflame-report --json | jq -c '[.heaps[].allocations]'"),
                     "[null,2000,4000,42000]\n");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, aarch64_passes_the_conformance_cases);
    tcase_add_test(tests, the_fallback_counts_exactly);
}
