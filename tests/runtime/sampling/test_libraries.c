/* Names for the samples in libraries that have no hooks. */
#include "tests/runtime/runs.h"

static const char *samples(const char *traces)
{
    return run("iflame-report --folded --weight samples %s 2>warnings", traces);
}

static void build_library(const char *name, const char *flags)
{
    run("cc -O2 -fno-toplevel-reorder -fPIC -shared -DNAME=%s %s -o %s.so " PROGRAMS
        "sampling/spinning_library.c",
        name, flags, name);
}

static void assert_public_names(const char *folded)
{
    assert_contains(folded, "in_system;memmove");
    assert_contains(folded, "in_system;memset");
    assert_contains(folded, "in_system;sin");
    assert_contains(folded, "in_system;malloc");
    assert_contains(folded, "in_system;free");
    assert_lacks(folded, "[unknown]");
    assert_lacks(read_file("warnings"), "stripped");
}

START_TEST(system_libraries_have_their_public_names)
{
    build_variant(_i, "sampling/libraries.c -lm");
    run("./app in_system");
    assert_public_names(samples(""));
    assert_contains(run("iflame-report --csv | grep -F '[vdso]'"), "clock_gettime");
}
END_TEST

/* Copies without a build ID or a link have no debug files. Without ERMS, memmove and memset are stubs. */
START_TEST(they_need_no_debug_files)
{
    static const char *const features[] = {"", "-ERMS",
                                           "-ERMS,-AVX512F,-AVX512VL,-AVX_Fast_Unaligned_Load,-AVX2"};
    build("sampling/libraries.c -lm");
    run("mkdir lib && for name in libc.so.6 libm.so.6; do "
        "LC_ALL=C sed 's/\\x03\\x00\\x00\\x00GNU/\\x03\\x00\\x00\\x00XXX/; s/gnu_debuglink/xxx_debuglink/' "
        "<$(cc -print-file-name=$name) >lib/$name; done");
    run("GLIBC_TUNABLES=glibc.cpu.hwcaps=%s LD_LIBRARY_PATH=lib ./app in_child", features[_i]);
    assert_public_names(samples("trace.bin"));
    assert_public_names(samples("trace.[0-9]*.bin"));
    ck_assert_str_eq(field("trace.bin", "malloc", "file"), "");
}
END_TEST

START_TEST(a_library_in_anothers_place_has_its_own_names)
{
    const char *linker = _i ? "-fuse-ld=lld" : "";
    build("sampling/libraries.c -lm");
    build_library("red", linker);
    build_library("sky", linker);
    run("mkdir kept && mv red.so plugin.so && %s ./app reload sky.so >places", sampler(_i));
    incomplete_unless(shell("test $(uniq places | wc -l) = 1").status == 0,
                      "a loader that uses an address again");

    const char *folded = run("IFLAME_DEBUG_PATH=kept iflame-report --folded --weight samples");
    assert_contains(folded, "use_first;use;red");
    assert_contains(folded, "use_second;use;sky");
    assert_lacks(folded, "use_first;use;sky");
    assert_lacks(folded, "use_second;use;red");
    assert_lacks(folded, "[unknown]");

    assert_lacks(samples(""), "use_first;use;sky");
    assert_contains(read_file("warnings"), "plugin.so: rebuilt since the run, so the samples in it have no");
}
END_TEST

START_TEST(stripped_code_is_one_frame_a_function)
{
    build("sampling/libraries.c -lm");
    build_library("red", "");
    const char *start = run("nm red.so | sed -n 's/^0*\\([^ ]*\\) t red.*/\\1/p' | tr -d '\\n'");
    run("nm -S red.so | grep ' t red' >extent");
    run("mkdir kept && strip red.so && cp red.so plugin.so && ./app reload red.so");
    /* The code that starts and ends the library may be sampled too. */
    ck_assert_str_eq(run("read from size _ <extent; "
                         "iflame-report --csv 2>warnings | grep -oP 'plugin.so[+]\\K0x\\w+' | uniq | "
                         "while read at; do "
                         "[ $((at < 0x$from || at >= 0x$from + 0x$size)) = 1 ] || echo $at; done"),
                     text("0x%s\n", start));
    assert_lacks(samples(""), "before");
    assert_lacks(read_file("warnings"), "stripped");
}
END_TEST

START_TEST(libraries_may_be_closed_at_any_moment)
{
    static const char *const settings[] = {"", "IFLAME_SAMPLER=timer", "IFLAME_UNWIND=fp"};
    build("sampling/libraries.c -lm");
    build_library("red", "");
    build_library("sky", "");
    run_quietly(text("IFLAME_SAMPLE=9973 %s ./app churn ./red.so ./sky.so", settings[_i]));
    assert_contains(samples(""), ";red");
    assert_contains(samples(""), ";sky");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, system_libraries_have_their_public_names, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, they_need_no_debug_files, 0, 3);
    tcase_add_loop_test(tests, a_library_in_anothers_place_has_its_own_names, 0, 2);
    tcase_add_test(tests, stripped_code_is_one_frame_a_function);
    tcase_add_loop_test(tests, libraries_may_be_closed_at_any_moment, 0, 3);
}
