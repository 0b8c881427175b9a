/* Without a pass, a build counts rightly, or is refused, or its report says what may be wrong. */
#include "tests/wrapper/toolchains.h"

#define SLOW_KIND "is the slow kind of build"

static void use_toolchain_without_pass(int toolchain)
{
    use_toolchain(toolchain);
    use_called_hooks();
    write_sample();
}

static int occurrences(const char *haystack, const char *needle)
{
    int count = 0;
    for (const char *at = haystack; (at = strstr(at, needle)); at++)
        count++;
    return count;
}

/* What the report should advise for the toolchain in use. */
static const char *remedy(int toolchain)
{
    int version = atoi(run("$PLAIN_CC -dumpversion"));
    return toolchain == GCC
               ? text("install gcc-%d-plugin-dev, run 'iflame-add-compiler gcc-%d'", version, version)
               : text("install llvm-%d-dev, run 'iflame-add-compiler clang-%d'", version, version);
}

START_TEST(each_shape_of_build_is_counted_marked_and_guarded)
{
    static const char *const compiles[] = {
        "iflame-cc -O2 -Wall -Wextra -Wpedantic -std=c89 -Werror -c work.c",
        "iflame-cc -O2 -fomit-frame-pointer -pipe -c work.c",
        "iflame-cc -O2 -flto -c work.c",
        "iflame-cc -gdwarf-4 -S work.c && iflame-cc -c work.s",
        "iflame-cc -gdwarf-4 -save-temps -c work.c",
        "iflame-cc -c -x c - -o work.o < work.c",
    };
    use_toolchain_without_pass(_i);
    run("$PLAIN_CC -c main.c");
    for (int i = 0; i < LENGTH(compiles); i++) {
        assert_builds(text("rm -f work.o && %s && iflame-cc -flto main.o work.o", compiles[i]),
                      "work 3\nwork;step 6\n");
        assert_contains(shell("iflame-report").err, remedy(_i));
        assert_contains(failure_of("$PLAIN_CC -flto main.o work.o"), "must_be_linked_by_iflame_cc");
    }
}
END_TEST

START_TEST(every_output_says_so_once)
{
    static const char *const commands[] = {
        "iflame-report 2>&1",
        "iflame-report --info 2>&1",
        "iflame-report trace.bin other.bin 2>&1",
        "iflame-report saved.iflame 2>&1",
        "iflame-report diff trace.bin other.bin 2>&1 >/dev/null",
        "iflame-report --json",
        "iflame-report --svg",
    };
    use_toolchain(GCC);
    write_sample();
    assert_lacks(run("iflame-cc main.c work.c && ./a.out && iflame-report 2>&1"), SLOW_KIND);
    run("iflame-cc --iflame-no-pass -c work.c && iflame-cc main.c work.o && ./a.out && "
        "IFLAME_OUTPUT=other.bin ./a.out && iflame-report -o saved.iflame");
    for (int i = 0; i < LENGTH(commands); i++)
        ck_assert_msg(occurrences(run("%s", commands[i]), SLOW_KIND) == 1, "`%s`", commands[i]);
    assert_contains(shell("iflame-report").err, "counts of const and pure functions can fall short");
}
END_TEST

START_TEST(hooks_of_the_program_are_refused)
{
    use_toolchain_without_pass(GCC);
    assert_contains(failure_of("iflame-cc -finstrument-functions -c work.c"), "needs the compiler pass");
}
END_TEST

START_TEST(exclusions_are_refused)
{
    static const char *const options[] = {"--iflame-exclude=step", "--iflame-exclude-file=work.c"};
    use_toolchain_without_pass(_i);
    for (int i = 0; i < LENGTH(options); i++) {
        assert_contains(failure_of(text("iflame-cc -c work.c %s", options[i])),
                        "excluding functions or files needs the compiler pass: leave out --iflame-no-pass");
        run("test ! -e work.o && iflame-cc -E work.c %s", options[i]);
    }
}
END_TEST

/* Each script stands for a compiler that no pass was built for. */
START_TEST(a_refusal_names_the_remedy)
{
    static const char *const cases[][3] = {
        {"gcc-77", "77.1.0", "install gcc-77-plugin-dev and run 'iflame-add-compiler ./gcc-77'"},
        {"clang-88", "88.1.2", "install llvm-88-dev and run 'iflame-add-compiler ./clang-88'"},
        {"gcc-9", "9", "use gcc 12 or clang 14, or a later one"},
        {"s390x-linux-gnu-gcc", "12", "there is none for s390x"},
    };
    write_sample();
    for (int i = 0; i < LENGTH(cases); i++) {
        write_file(cases[i][0], text("#!/bin/sh\necho %s\n", cases[i][1]));
        assert_contains(
            failure_of(text("chmod +x %s && IFLAME_CC=./%s iflame-cc --iflame-exclude=step -c work.c",
                            cases[i][0], cases[i][0])),
            cases[i][2]);
    }
}
END_TEST

START_TEST(what_cannot_take_the_note_is_refused)
{
    use_toolchain_without_pass(_i);
    run("iflame-cc -E work.c -o work.i");
    assert_contains(failure_of("iflame-cc -flto -c work.i"), "work.i is already preprocessed");
    write_file("part.cpp", "export module part;\n");
    assert_contains(failure_of("iflame-c++ -std=c++20 -flto -c part.cpp"), "part of a C++20 module");
    write_file("part.cpp", "module part;\n");
    assert_contains(failure_of("iflame-c++ -std=c++20 -flto -c part.cpp"), "part of a C++20 module");
    if (_i == GCC)
        assert_builds("iflame-cc main.c work.i", SAMPLE_CALLS);
}
END_TEST

START_TEST(no_function_of_the_user_passes_for_a_system_one)
{
    use_toolchain_without_pass(_i);
    run("mkdir -p root/usr/include/c++ library");
    write_file("root/usr/include/c++/mine.h", "static int mine(void) { return 0; }\n");
    write_file("library/library.h", "int api(void);\n");
    write_file("main.c",
               "#include <library.h>\n#include <stdlib.h>\n#include \"root/usr/include/c++/mine.h\"\n"
               "#ifndef __cplusplus\nint rand(void) { return 0; }\n#endif\n"
               "int api(void) { return mine(); }\n"
               "int main(void) { return api() + rand() * atoi(\"0\"); }\n");
    assert_builds("iflame-cc -O2 -isystem library main.c",
                  "main 1\nmain;api 1\nmain;api;mine 1\nmain;rand 1\n");
    assert_builds("iflame-c++ -O2 -isystem library -x c++ main.c", "main 1\nmain;api 1\nmain;api;mine 1\n");
}
END_TEST

START_TEST(a_user_of_the_cxx_library_builds)
{
    use_toolchain_without_pass(_i);
    write_file("main.cpp", "#include <string>\nstd::string twice(std::string s) { return s + s; }\n"
                           "int main() { return twice(\"a\") != \"aa\"; }\n");
    ck_assert_str_eq(run("iflame-c++ -std=c++20 -O2 -Wall -Werror main.cpp 2>&1"), "");
    const char *calls = calls_of("./a.out");
    assert_contains(calls, "\nmain;twice 1\n");
    ck_assert_int_eq(strstr(calls, ";std::") != NULL, _i != GCC);
    const char *warnings = shell("iflame-report").err;
    assert_contains(warnings, remedy(_i));
    ck_assert_int_eq(occurrences(warnings, "miscount constructors and destructors"), _i != GCC);
    if (_i == GCC)
        assert_contains(calls_of("iflame-c++ --iflame-system-headers main.cpp && ./a.out"), ";std::");
}
END_TEST

START_TEST(an_exception_leaves_a_function_that_could_be_inlined)
{
    use_toolchain_without_pass(_i);
    write_file("main.cpp", "static void thrower() { throw 1; }\nstatic void later() {}\n"
                           "int main() { try { thrower(); } catch (int) { later(); } }\n");
    assert_builds("iflame-c++ -O2 main.cpp", "main 1\nmain;later 1\nmain;thrower 1\n");
}
END_TEST

START_TEST(a_naked_function_is_refused_or_left_alone)
{
    use_toolchain_without_pass(_i);
    write_file("bare.h", "#if LIVE\n#define BARE __attribute__((noinline, naked))\n"
                         "BARE void bare(void) { __asm__(\"ret\"); }\n#endif\n");
    write_file("user.c", "#include \"bare.h\"\nvoid dressed(void) {}\n");
    run("iflame-cc -DLIVE=0 -c user.c");
    struct outcome outcome = shell("iflame-cc -DLIVE=1 -c user.c");
    if (outcome.status == 0)
        ck_assert_str_eq(hooked_functions("user.o"), "dressed\n");
    else
        assert_contains(outcome.err, "needs no_instrument_function on the same line, or the compiler pass");
    run("sed -i s/noinline/no_instrument_function/ bare.h && echo 'int naked;' >> user.c && "
        "iflame-cc -DLIVE=1 -c user.c");
    ck_assert_str_eq(hooked_functions("user.o"), "dressed\n");
}
END_TEST

START_TEST(assembly_that_takes_the_frame_pointer_gets_a_message)
{
    skip_unless_x86_64();
    use_toolchain_without_pass(_i);
    write_file("taker.c", "void taker(void) { __asm__ volatile(\"xor %%ebp, %%ebp\" ::: \"rbp\"); }\n");
    assert_contains(shell("iflame-cc -O2 -c taker.c").err,
                    _i == GCC ? "bp cannot be used" : "overwrites the frame pointer");
}
END_TEST

START_TEST(an_inline_function_without_a_definition_is_explained)
{
    use_toolchain_without_pass(GCC);
    assert_lacks(failure_of("iflame-cc main.c"), "is inline");
    write_file("add.h", "inline int\nadd(int x)\n{ return x + 2; }\n");
    write_file("main.c", "#include \"add.h\"\nint main(void) { return add(-2); }\n");
    const char *messages = failure_of("iflame-cc -O2 -c main.c && iflame-cc main.o");
    assert_contains(messages, "'add' is inline in ");
    assert_contains(messages, "or use the compiler pass: leave out --iflame-no-pass");
}
END_TEST

START_TEST(a_warning_that_hooks_cause_does_not_fail_the_build)
{
    use_toolchain_without_pass(GCC);
    write_file("main.c",
               "int flag;\nvolatile int sink;\nstatic inline int is_on(void) { return flag; }\n"
               "int main(void) { int x; if (is_on()) x = sink; if (is_on()) sink = x; return 0; }\n");
    assert_contains(run("iflame-cc -O2 -Wall -Werror main.c 2>&1"), "uninitialized");
    ck_assert_str_eq(calls_of("./a.out"), "main 1\nmain;is_on 2\n");
    write_file("wrong.c", "void use(int);\nvoid wrong(void) { int x; use(x); }\n");
    assert_contains(failure_of("iflame-cc -O2 -Wall -Werror -c wrong.c"), "uninitialized");
}
END_TEST

START_TEST(precompiled_headers_and_ccache_work)
{
    use_toolchain_without_pass(_i);
    write_file("all.h", "static inline int shared(void) { return 0; }\n");
    write_file("main.cpp", "int main() { return shared(); }\n");
    run(_i == GCC ? "iflame-c++ -O2 all.h && echo '#error' > all.h"
                  : "iflame-c++ -O2 -xc++-header all.h -o all.pch");
    assert_builds(text("iflame-c++ -O2 %s main.cpp", _i == GCC ? "-include all.h" : "-include-pch all.pch"),
                  "main 1\nmain;shared 1\n");

    setenv("CCACHE_DIR", run("printf %%s $PWD/cache"), 1);
    setenv("IFLAME_CC", text("ccache %s", getenv("PLAIN_CC")), 1);
    run("iflame-cc -c work.c && rm work.o && iflame-cc -c work.c");
    ck_assert_str_eq(run("ccache --print-stats | awk '/_cache_hit/ { hits += $2 } END { print hits }'"),
                     "1\n");
    assert_builds("iflame-cc main.c work.o", SAMPLE_CALLS);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_all(tests, each_shape_of_build_is_counted_marked_and_guarded);
    tcase_add_test(tests, every_output_says_so_once);
    tcase_add_test(tests, hooks_of_the_program_are_refused);
    add_for_both(tests, exclusions_are_refused);
    tcase_add_test(tests, a_refusal_names_the_remedy);
    add_for_both(tests, what_cannot_take_the_note_is_refused);
    add_for_all(tests, no_function_of_the_user_passes_for_a_system_one);
    add_for_all(tests, a_user_of_the_cxx_library_builds);
    add_for_all(tests, an_exception_leaves_a_function_that_could_be_inlined);
    tcase_add_loop_test(tests, a_naked_function_is_refused_or_left_alone, GCC, TOOLCHAIN_COUNT);
    add_for_both(tests, assembly_that_takes_the_frame_pointer_gets_a_message);
    tcase_add_test(tests, an_inline_function_without_a_definition_is_explained);
    tcase_add_test(tests, a_warning_that_hooks_cause_does_not_fail_the_build);
    add_for_both(tests, precompiled_headers_and_ccache_work);
}
