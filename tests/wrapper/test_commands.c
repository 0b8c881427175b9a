/* The shapes of command that build systems send, and what must come through the wrapper unchanged. */
#include <signal.h>

#include "tests/wrapper/toolchains.h"

START_TEST(compiles_and_links)
{
    static const char *const builds[] = {
        "iflame-cc -O2 main.c work.c",
        "iflame-cc -Werror -c main.c work.c && iflame-cc -Werror main.o work.o",
        "iflame-cc -O2 -fomit-frame-pointer -pipe -no-pie -fno-pie main.c work.c",
        "iflame-cc -g0 -O2 main.c work.c",
        "iflame-cc -S work.c && iflame-cc -Werror -c work.s && iflame-cc main.c work.o",
        "iflame-cc -S work.c && iflame-cc main.c work.s",
        "iflame-cc -E work.c -o work.i && iflame-cc -Werror -c work.i && iflame-cc main.c work.o",
        "cp work.c work.txt && iflame-cc main.c -x c work.txt",
        "iflame-cc main.c -x c - < work.c",
        "iflame-cc -r main.c work.c -o both.o && iflame-cc both.o",
        "iflame-cc -gdwarf-4 -save-temps main.c work.c && test -s work.i -o -s a-work.i",
        "iflame-c++ -x c++ main.c work.c",
        "mkdir a,b && TMPDIR=$PWD/a,b iflame-cc main.c work.c",
    };
    use_toolchain(_i);
    write_sample();
    for (int i = 0; i < LENGTH(builds); i++)
        assert_builds(builds[i], SAMPLE_CALLS);
}
END_TEST

START_TEST(expands_response_files)
{
    use_toolchain(_i);
    write_sample();
    run("mv work.c 'w o,r\"k.c'");
    write_file("outer", "-c @inner\n");
    write_file("inner", "'w o,r\"k.c' -o work\\ file.o --iflame-exclude=step");
    write_file("link", "main.c \"work file.o\"");
    assert_builds("iflame-cc @outer && iflame-cc @link", "main 1\nmain;work 3\n");

    /* More than a command line can hold. */
    run("$PLAIN_CC -c -x c /dev/null -o empty.o && iflame-cc -c main.c && "
        "yes $(printf './%%.0s' $(seq 1000))empty.o | head -1200 > long");
    assert_builds("iflame-cc main.o 'work file.o' @long", "main 1\nmain;work 3\n");

    write_file("loop", "@loop");
    assert_contains(failure_of("iflame-cc @loop"), "includes itself");
}
END_TEST

START_TEST(passes_queries_through)
{
    static const char *const queries[] = {
        "$CC --version",
        "$CC -v",
        "$CC",
        "$CC -dumpmachine",
        "$CC -print-file-name=libc.a",
        "$CC -Wl,--version 2>/dev/null",
        "$CC -c",
        "$CC main.c -o",
        "$CC -c missing.c",
        "$CC -c main.c --no-such-option",
        "$CC @missing",
        "$CC -E -P work.c",
        "$CC -M work.c",
        "$CC -MM work.c",
        "$CC -E -P - < work.c",
        "$CC -Werror -fsyntax-only work.c",
        "$CC -c work.c -lm -Werror",
    };
    use_toolchain(_i);
    write_sample();
    for (int i = 0; i < LENGTH(queries); i++)
        assert_like_plain(queries[i]);
    assert_contains(shell("iflame-cc -v main.c work.c").err, "search starts here");
    ck_assert_str_eq(calls_of("./a.out"), SAMPLE_CALLS);
}
END_TEST

static void use_toolchain_and_exclusion(int toolchain)
{
    use_toolchain(toolchain);
    setenv("IFLAME_FLAGS", "--iflame-exclude=step", 1);
    write_sample();
}

START_TEST(keeps_diagnostics)
{
    use_toolchain_and_exclusion(_i);
    write_file("warns.c", "#define UNUSED(name) int name\nvoid step(void) { UNUSED(spare); }\n");
    write_file("broken.c", "int step(void) { return missing; }\n");
    write_file("late.c", "void bad(void) __attribute__((warning(\"late\")));\n"
                         "void step(void) { bad(); }\nvoid other(void) {}\n");
    assert_contains(assert_like_plain("$CC -Wall -c warns.c").err, "spare");
    assert_contains(assert_like_plain("$CC -c late.c").err, "late.c:2");
    assert_contains(assert_like_plain("script -qec \"TERM=xterm $CC -Wall -c warns.c\" /dev/null").out,
                    "\033[");
    ck_assert_int_eq(assert_like_plain("$CC -Wall -Werror -c warns.c").status, 1);
    ck_assert_str_eq(assert_like_plain("rm -f *.o; $CC -c broken.c work.c; echo $? *.o").out, "1 work.o\n");
    ck_assert_int_eq(assert_like_plain("$CC broken.c main.c").status, 1);
    assert_contains(assert_like_plain("$CC main.c work.c -lmissing").err, "-lmissing");
    assert_like_plain("$CC -c work.c -o missing/work.o");
    run("iflame-cc -c late.c");
    ck_assert_str_eq(hooked_functions("late.o"), "other\n");
}
END_TEST

START_TEST(leaves_the_frame_register_to_assembly_that_takes_it)
{
    skip_unless_x86_64();
    use_toolchain(_i);
    write_file("main.c", "static int taker(int x) { volatile int kept = x;\n"
                         "    __asm__ volatile(\"xor %%ebp, %%ebp\" ::: \"rbp\"); return kept; }\n"
                         "int later(int x) { return x; }\n"
                         "int main(void) { volatile int kept = 1; return later(taker(1)) - kept; }\n");
    assert_builds("iflame-cc -O2 main.c", "main 1\nmain;later 1\nmain;taker 1\n");
}
END_TEST

START_TEST(keeps_side_files)
{
    static const char *const scripts[] = {
        "$CC -c -MD -MP ../work.c && cat work.d",
        "$CC -c -MMD -MF deps -MT target ../work.c -o other.o && cat deps",
        "$CC -MD ../main.c ../work.c -o program && ls && cat *.d",
        "$CC -c -g -gsplit-dwarf ../work.c -o split.o && ls && readelf -wi split.o | grep -o '[a-z]*[.]dwo$' "
        "| sort -u",
        "$CC --coverage ../main.c ../work.c -o program && IFLAME_OUTPUT=none ./program && ls",
        "$CC -g -c $PWD/../work.c -ffile-prefix-map=$(dirname $PWD)=/mapped && strings work.o | grep -c -e "
        "$PWD; "
        "addr2line -e work.o 0",
        "$CC -g -O0 -c ../work.c && addr2line -e work.o 0 && readelf -wL work.o | grep -o '^[./a-z]*[.]c' | "
        "sort -u",
        "$CC -g0 -c ../work.c && readelf -S work.o | grep -c debug_; true",
    };
    use_toolchain_and_exclusion(_i);
    for (int i = 0; i < LENGTH(scripts); i++) {
        struct outcome outcome =
            assert_like_plain(text("rm -rf out && mkdir out && cd out && %s", scripts[i]));
        ck_assert_msg(outcome.status == 0 && *outcome.out, "`%s` failed: %s", scripts[i], outcome.err);
    }
}
END_TEST

START_TEST(reads_standard_input_and_pipes)
{
    use_toolchain_and_exclusion(_i);
    run("iflame-cc -c -x c - -o input.o < work.c");
    ck_assert_str_eq(hooked_functions("input.o"), "work\n");
    run("bash -c 'iflame-cc -c -x c <(cat main.c) -o pipe.o'");
    ck_assert_str_eq(hooked_functions("pipe.o"), "main\n");
    ck_assert_str_eq(run("iflame-cc -S work.c -o - | grep -c '^work:'"), "1\n");
    ck_assert_str_eq(run("echo kept | (iflame-cc main.c work.c && cat)"), "kept\n");
}
END_TEST

START_TEST(adds_debug_lines_and_the_header)
{
    use_toolchain(_i);
    write_file("main.c", "#include <iflame.h>\n#ifndef IFLAME_ENABLED\n#error\n#endif\nint main(void) { int "
                         "local = 0; return local; }\n");
    assert_contains(run("iflame-cc -c main.c && addr2line -e main.o 0"), "main.c:5");
    assert_contains(run("iflame-cc -g -c main.c && readelf -wi main.o"), "DW_TAG_variable");
    run("iflame-cc -M main.c");
}
END_TEST

static void use_own_temporary_folder(void)
{
    run("mkdir temporary");
    setenv("TMPDIR", run("printf %%s $PWD/temporary"), 1);
}

START_TEST(removes_temporary_files)
{
    use_toolchain_and_exclusion(_i);
    use_own_temporary_folder();
    run("iflame-cc main.c work.c && iflame-cc -shared -fPIC work.c");
    failure_of("iflame-cc main.c");
    failure_of("echo wrong > wrong.c && iflame-cc -c wrong.c");
    ck_assert_str_eq(run("ls temporary"), "");
}
END_TEST

START_TEST(leaves_nothing_when_stopped)
{
    use_toolchain(_i);
    write_sample();
    use_own_temporary_folder();
    /* Opening the pipe for writing waits until the compiler reads it. cat waits for whatever outlives the
     * wrapper. */
    const char *seen = run("mkfifo blocked.h && { iflame-cc -shared -include blocked.h work.c -o result & "
                           "exec 3> blocked.h; ls temporary; kill $!; wait $!; echo status $?; "
                           "rm blocked.h; touch blocked.h; } 2>&1 | cat");
    assert_contains(seen, "iflame-");
    assert_contains(seen, text("status %d\n", 128 + SIGTERM));
    ck_assert_str_eq(run("find . -path './temporary/iflame-*' -o -name 'result*'"), "");
}
END_TEST

START_TEST(passes_on_status_and_signal)
{
    write_sample();
    write_file("fake", "#!/bin/sh\ncase \"$*\" in *main.c*) eval \"$ENDING\";; esac\nexec gcc \"$@\"\n");
    run("chmod +x fake");
    setenv("IFLAME_CC", "./fake", 1);
    static const char *const commands[] = {"-c main.c", "main.c", "-c main.c --iflame-exclude=main"};
    for (int i = 0; i < LENGTH(commands); i++) {
        ck_assert_int_eq(shell("ENDING='exit 42' iflame-cc %s", commands[i]).status, 42);
        const char *ending = run("ENDING='kill -USR1 $$' python3 -c 'import subprocess, sys; "
                                 "print(subprocess.call(sys.argv[1:]))' iflame-cc %s",
                                 commands[i]);
        ck_assert_str_eq(ending, text("-%d\n", SIGUSR1));
    }
}
END_TEST

START_TEST(runs_gcc_once)
{
    use_toolchain(GCC);
    write_sample();
    static const char *const options[] = {"--iflame-exclude=main", "--iflame-no-pass"};
    for (int i = 0; i < LENGTH(options); i++)
        ck_assert_str_eq(
            run("iflame-cc --iflame-verbose %s -O2 -Werror -c main.c 2>&1 | grep -c main.c", options[i]),
            "1\n");
}
END_TEST

START_TEST(never_calls_itself)
{
    static const char *const builds[] = {
        "CC=iflame-cc IFLAME_CC=iflame-cc iflame-cc",
        "IFLAME_CC='env iflame-cc' iflame-cc",
        "PATH=$PWD/links:$PATH iflame-cc",
        "PATH=$PWD/links:$PATH cc",
        "PATH=$PWD/links:$PATH IFLAME_CC=cc iflame-cc",
        "PATH=$PWD/scripts:$PATH iflame-cc",
        "PATH=$PWD/scripts:$PATH cc",
        "PATH=$PWD/links:$PATH clang",
    };
    write_sample();
    run("mkdir links scripts && for name in cc clang; do ln -s $(command -v iflame-cc) links/$name; done");
    write_file("scripts/cc", "#!/bin/sh\nexec iflame-cc \"$@\"\n");
    run("chmod +x scripts/cc");
    for (int i = 0; i < LENGTH(builds); i++)
        assert_builds(text("%s main.c work.c", builds[i]), SAMPLE_CALLS);
    assert_contains(run("readelf -p .comment a.out"), "clang");
}
END_TEST

START_TEST(takes_the_compiler_from_options_and_scripts)
{
    write_sample();
    write_file("my compiler", "#!/bin/sh\nexec clang \"$@\"\n");
    run("chmod +x 'my compiler'");
    setenv("IFLAME_CC", "missing", 1);
    assert_builds("IFLAME_FLAGS=\"--iflame-compiler='env clang -O2'\" iflame-cc main.c work.c", SAMPLE_CALLS);
    assert_builds("iflame-cc --iflame-compiler=\"'./my compiler'\" main.c work.c", SAMPLE_CALLS);
    assert_contains(run("readelf -p .comment a.out"), "clang");
}
END_TEST

START_TEST(explains_bad_settings)
{
    static const char *const cases[][2] = {
        {"iflame-cc --iflame-exlude=f", "unknown option --iflame-exlude=f"},
        {"iflame-cc --iflame-exclude f", "--iflame-exclude=NAME"},
        {"iflame-cc --iflame-exclude-file=", "--iflame-exclude-file=TEXT"},
        {"iflame-cc --iflame-verbose=1", "write this option as --iflame-verbose"},
        {"iflame-cc --iflame-exclude-from=missing", "missing: No such file"},
        {"IFLAME_FLAGS=-O2 iflame-cc", "IFLAME_FLAGS holds '-O2'"},
        {"IFLAME_CXX=missing iflame-c++", "'missing'; install it, or correct IFLAME_CXX"},
        {"PATH=/missing $BUILD_ROOT/wrapper/iflame-cc", "no compiler found"},
    };
    for (int i = 0; i < LENGTH(cases); i++)
        assert_contains(failure_of(cases[i][0]), cases[i][1]);
    assert_contains(run("iflame-c++ --iflame-help"), "--iflame-system-headers");
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_all(tests, compiles_and_links);
    add_for_both(tests, expands_response_files);
    add_for_all(tests, passes_queries_through);
    add_for_all(tests, keeps_diagnostics);
    add_for_all(tests, leaves_the_frame_register_to_assembly_that_takes_it);
    add_for_all(tests, keeps_side_files);
    add_for_both(tests, reads_standard_input_and_pipes);
    add_for_both(tests, adds_debug_lines_and_the_header);
    add_for_both(tests, removes_temporary_files);
    add_for_both(tests, leaves_nothing_when_stopped);
    tcase_add_test(tests, passes_on_status_and_signal);
    tcase_add_test(tests, runs_gcc_once);
    tcase_add_test(tests, never_calls_itself);
    tcase_add_test(tests, takes_the_compiler_from_options_and_scripts);
    tcase_add_test(tests, explains_bad_settings);
}
