/* Each compiler finds the pass that was built for it and no other, and iflame-add-compiler builds more. */
#include "tests/wrapper/toolchains.h"

static void prepare(int toolchain)
{
    const char *here = run("printf %%s \"$PWD\"");
    setenv("XDG_DATA_HOME", text("%s/data", here), 1);
    setenv("CCACHE_DIR", text("%s/cache", here), 1);
    use_toolchain(toolchain);
    write_sample();
}

static void write_program(const char *name, const char *body)
{
    write_file(name, text("#!/bin/sh\n%s\n", body));
    run("chmod +x %s", name);
}

/* The plugin that a compile is given, or an empty string. */
static const char *pass_of(const char *compiler)
{
    return run("IFLAME_CC=\"%s\" iflame-cc --iflame-verbose -c work.c 2>log || cat log; "
               "grep -o -- '-fplugin=[^ ]*' log | sort -u",
               compiler);
}

/* Makes a compiler that has no pass yet, by copying the program that would load it. Returns that copy. */
static const char *copy_compiler(int toolchain)
{
    run("mkdir own");
    if (toolchain == GCC) {
        write_program("own/cc", "exec gcc -B\"$(dirname \"$0\")/\" \"$@\"");
        run("cp \"$(gcc -print-prog-name=cc1)\" own");
        return "own/cc1";
    }
    run("clang=$(realpath \"$(PATH=/usr/bin:$PATH command -v $PLAIN_CC)\") && cp \"$clang\" own/clang && "
        "ln -s \"${clang%%/*}/llvm-config\" own && ln -s clang own/cc");
    return "own/clang";
}

START_TEST(every_way_to_a_compiler_finds_its_pass)
{
    prepare(_i);
    const char *pass = pass_of("$PLAIN_CC");
    assert_contains(pass, _i == GCC ? "/iflame_gcc.so" : "/iflame_llvm.so");
    write_program("script", "exec $PLAIN_CC \"$@\"");
    run("ln -s \"$(PATH=/usr/bin:$PATH command -v $PLAIN_CC)\" link && mkdir bin && "
        "ln -s \"$(command -v ccache)\" bin/$PLAIN_CC");
    static const char *const ways[] = {"$PLAIN_CXX",       "./link",        "./script",
                                       "ccache $PLAIN_CC", "env $PLAIN_CC", "bin/$PLAIN_CC"};
    for (int i = 0; i < LENGTH(ways); i++)
        ck_assert_str_eq(pass_of(ways[i]), pass);
}
END_TEST

START_TEST(a_pass_serves_only_its_targets)
{
    prepare(GCC);
    assert_contains(pass_of("aarch64-linux-gnu-gcc"), "-aarch64-");
    ck_assert_str_eq(pass_of("gcc -m32"), "");
    ck_assert_str_eq(pass_of("i686-linux-gnu-gcc"), "");
    ck_assert_str_ne(pass_of("clang"), pass_of("clang-19"));
    ck_assert_str_eq(pass_of("clang --target=aarch64-linux-gnu"), pass_of("clang"));
    ck_assert_str_eq(pass_of("clang --target=riscv64-linux-gnu"), "");
    ck_assert_str_eq(pass_of("clang -m32"), "");
    run("ln -s \"$(PATH=/usr/bin:$PATH command -v clang)\" i686-linux-gnu-clang");
    ck_assert_str_eq(pass_of("./i686-linux-gnu-clang"), "");
}
END_TEST

/* Compiles through ccache, which is told to look at no program. */
static bool is_cache_hit(void)
{
    return *run("ccache -z >&2 && CCACHE_COMPILERCHECK=none IFLAME_CC='ccache own/cc' iflame-cc -c work.c && "
                "ccache --print-stats | awk '/_cache_hit/ && $2'");
}

START_TEST(an_added_pass_lasts_while_compiler_and_iflame_do)
{
    prepare(_i);
    const char *host = copy_compiler(_i);
    ck_assert_str_eq(pass_of("own/cc"), "");
    ck_assert(!is_cache_hit());

    assert_contains(run("iflame-add-compiler --cxx='ccache c++' own/cc"), "It works");
    assert_contains(pass_of("own/cc"), "/data/iflame/passes/");
    assert_lacks(pass_of("$PLAIN_CC"), "/data/iflame/passes/");
    assert_builds("IFLAME_CC=own/cc iflame-cc -O2 main.c work.c", SAMPLE_CALLS);
    ck_assert(!is_cache_hit());
    ck_assert(is_cache_hit());

    /* Another build of the pass takes the place of the first. */
    run("iflame-add-compiler --cxx='ccache c++ -s' own/cc");
    ck_assert_str_eq(run("ls -A data/iflame/passes | wc -l"), "1\n");
    ck_assert(!is_cache_hit());

    run("mkdir -p newer/pass && cp \"$BUILD_ROOT\"/wrapper/iflame-cc \"$BUILD_ROOT\"/wrapper/link_guard.* "
        "newer "
        "&& cp \"$BUILD_ROOT\"/wrapper/pass/*.stamp newer/pass");
    const char *compile = "IFLAME_CC=own/cc newer/iflame-cc --iflame-verbose -c work.c 2>&1";
    assert_contains(run("%s", compile), "-fplugin=");
    assert_lacks(run("sed -i 's/^./-/' newer/pass/*.stamp && %s", compile), "-fplugin=");

    run("touch -r %s time && touch -d yesterday %s", host, host);
    ck_assert_str_eq(pass_of("own/cc"), "");
    run("touch -r time %s", host);
    ck_assert_str_ne(pass_of("own/cc"), "");
    run("echo >>%s && touch -r time %s", host, host);
    ck_assert_str_eq(pass_of("own/cc"), "");
}
END_TEST

START_TEST(a_compiler_that_cannot_be_added_says_why)
{
    static const char *const cases[][2] = {
        {"case $1 in -print-file-name=*) echo plugin ;; *) exec gcc \"$@\" ;; esac", "-plugin-dev (Debian"},
        {"case $1 in -dumpfullversion) echo 11.4.0 ;; *) exec gcc \"$@\" ;; esac", "needs gcc 12 or later"},
        {"case $1 in -dumpversion) echo 77.0.1 ;; *) exec clang \"$@\" ;; esac", "install llvm-77-dev"},
        {"exec i686-linux-gnu-gcc \"$@\"", "builds for i686-linux-gnu"},
        {"exit 0", "neither gcc nor clang"},
        {"exit 1", "cannot run ./cc"},
    };
    prepare(GCC);
    for (int i = 0; i < LENGTH(cases); i++) {
        write_program("cc", cases[i][0]);
        assert_contains(failure_of("iflame-add-compiler ./cc"), cases[i][1]);
    }
    assert_contains(failure_of("iflame-add-compiler ./none"), "cannot find the compiler './none'");
}
END_TEST

/* This compiler loads the pass, but is never asked to count. */
START_TEST(a_pass_that_does_not_count_is_not_kept)
{
    prepare(GCC);
    write_program("cc", "exec gcc \"$@\" -fno-instrument-functions");
    assert_contains(failure_of("iflame-add-compiler ./cc"), "was not added");
    ck_assert_str_eq(run("ls -A data/iflame/passes"), "");
}
END_TEST

START_TEST(an_installation_goes_on_without_a_pass_that_fails)
{
    const char *script = "sh \"$BUILD_ROOT/wrapper/pass/build.sh\"";
    failure_of(text("%s build pass 'c++ -include missing.h' clang", script));
    assert_contains(run("%s try pass 'c++ -include missing.h' clang 2>&1", script), "cannot build the pass");
    ck_assert_str_eq(run("ls -A pass"), "");
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_all(tests, every_way_to_a_compiler_finds_its_pass);
    tcase_add_test(tests, a_pass_serves_only_its_targets);
    add_for_both(tests, an_added_pass_lasts_while_compiler_and_iflame_do);
    tcase_add_test(tests, a_compiler_that_cannot_be_added_says_why);
    tcase_add_test(tests, a_pass_that_does_not_count_is_not_kept);
    tcase_add_test(tests, an_installation_goes_on_without_a_pass_that_fails);
}
