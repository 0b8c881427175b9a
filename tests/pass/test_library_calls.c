/* Calls of uninstrumented functions have exact counts, and hold the time that is spent in them. */
#include "tests/pass/compilers.h"

#include <stdlib.h>

static void build(const char *flags)
{
    write_file("counted.c", "void counted_elsewhere(void) {}\n"
                            "void alias_of_counted(void) __attribute__((alias(\"counted_elsewhere\")));\n");
    write_file("plain.c", "void plain_elsewhere(void) {}\n");
    run("cc -c plain.c && " CC "%s " PROGRAMS "library.c counted.c plain.o -lm -pthread", flags);
}

/* Each library function with its count, on one line. The C library gives the jumps various names. */
static const char *library_calls(const char *options)
{
    return run("iflame-report --json %s | jq -r '.functions[] | select(.library_calls > 0) | "
               "\"\\(.name | sub(\"^_+\"; \"\") | sub(\"_chk$\"; \"\"))=\\(.library_calls)\"' | sort | xargs",
               options);
}

#define ALL_CALLS(churned, cosines)                                                                          \
    "cos=" #cosines " exit=1 free=" #churned " getpid=1 getuid=1 left_out=3 longjmp=1 malloc=" #churned      \
    " plain_elsewhere=3 qsort=1 setjmp=1 strlen=" #churned "\n"

static const char *const builds[] = {"-O2", "-O0", "-O2 -static", "-O2 -s"};

START_TEST(their_counts_are_exact)
{
    build(builds[_i]);
    run("./a.out");
    const char *calls = library_calls("");
    /* Only the symbol table tells that two names are one function. */
    if (strstr(builds[_i], "-s") && !strstr(builds[_i], "-static"))
        ck_assert_str_eq(calls, "alias_of_counted=3 " ALL_CALLS(4001000, 1000250));
    else
        ck_assert_str_eq(calls, ALL_CALLS(4001000, 1000250));
}
END_TEST

START_TEST(they_show_in_each_output_and_enter_totals_only_on_request)
{
    build("-O2");
    run("./a.out && iflame-report --trace -o saved.bin");
    ck_assert_str_eq(library_calls("saved.bin"), ALL_CALLS(4001000, 1000250));
    ck_assert_str_eq(library_calls("--since early.bin"), ALL_CALLS(4000000, 1000000));
    ck_assert_str_eq(run("iflame-report --pprof -o out.pb.gz && iflame-report out.pb.gz --json | "
                         "jq '.functions[] | select(.name == \"free\") | .library_calls'"),
                     "4001000\n");
    assert_contains(run("iflame-report --svg -o -"), "free ×4.0");
    assert_contains(run("iflame-report --callers free | tr -s ' '"), "\n4,001,000 ");
    assert_lacks(run("COLUMNS=500 iflame-report --callers free | grep ' churn '"), "uninstrumented");
    assert_contains(run("iflame-report --callgrind -o -"), "\ncalls=4001000 ");
    assert_lacks(run("iflame-report --folded --weight calls"), "malloc");
    assert_contains(run("iflame-report"), "\n12 calls, ");

    const char *paths = run("iflame-report saved.bin --folded --weight calls --library-calls");
    assert_contains(paths, "\nmain;churn;malloc 4001000\n");
    assert_contains(paths, "\nmain;compare;getuid 1\n");
    assert_contains(paths, "\nmain;zone;getpid 1\n");
    assert_contains(run("iflame-report --library-calls"), "\n13,003,274 calls, ");
}
END_TEST

START_TEST(a_gate_sees_them_only_on_request)
{
    write_file("main.c",
               "#include <unistd.h>\nint main(int n, char **v) { while (n--) getppid(); usleep(20000); }\n");
    run(CC "main.c && IFLAME_OUTPUT=a.bin ./a.out && IFLAME_OUTPUT=b.bin ./a.out 1 2 3");
    ck_assert_int_eq(shell("iflame-report diff a.bin b.bin --fail-on calls=5%%").status, 0);
    struct outcome gate = shell("iflame-report diff a.bin b.bin --fail-on calls=5%% --library-calls");
    ck_assert_int_eq(gate.status, 1);
    assert_contains(gate.out, "getppid");
    assert_lacks(gate.err, "found none");
    assert_contains(shell("iflame-report diff a.bin b.bin --fail-on calls:usleep=5%%").err,
                    "--library-calls");
    run(CC "--iflame-no-pass main.c && ./a.out");
    assert_contains(shell("iflame-report diff trace.bin b.bin --library-calls").err, "found none in 1 of");
}
END_TEST

START_TEST(samples_within_a_library_go_below_its_call)
{
    build("-O2");
    run("%s ./a.out", sampler(_i));
    const char *callees = run("iflame-report --folded --weight samples --focus '^churn$' | cut -d' ' -f1 | "
                              "cut -s -d';' -f2 | sort -u | grep -v -x -e cos -e strlen | xargs");
    ck_assert_str_eq(callees, "free malloc\n");
}
END_TEST

START_TEST(under_a_small_budget_they_are_exact_or_unknown)
{
    write_file("main.c", "#include <unistd.h>\nstatic void a(int), b(int);\n"
                         "#define F(f) static void f(int n) { getppid(); if (n) { a(n - 1); b(n - 1); } }\n"
                         "F(a) F(b)\nint main(void) { a(13); }\n");
    run(CC "main.c && IFLAME_MAX_SIZE=64K ./a.out");
    ck_assert_str_eq(library_calls(""), "getppid=16383\n");
}
END_TEST

START_TEST(a_part_without_the_pass_makes_them_unknown)
{
    write_file("main.c", "#include <unistd.h>\nvoid other(void);\nint main(void) { getppid(); other(); }\n");
    write_file("other.c", "#include <unistd.h>\nvoid other(void) { getppid(); }\n");
    run(CC "main.c other.c && IFLAME_OUTPUT=whole.bin ./a.out");
    ck_assert_str_eq(library_calls("whole.bin"), "getppid=2\n");
    run("iflame-cc --iflame-no-pass -c other.c && " CC "main.c other.o && ./a.out");
    ck_assert_str_eq(library_calls(""), "\n");
    assert_contains(shell("iflame-report whole.bin trace.bin").err,
                    "trace.bin has no counts of library calls");
}
END_TEST

START_TEST(a_function_that_is_excluded_by_name_has_no_count_but_keeps_its_waits)
{
    write_file("main.c", "#include <unistd.h>\nvoid far(void);\n"
                         "__attribute__((noinline)) static void near(void) { usleep(50000); getppid(); }\n"
                         "int main(void) { near(); far(); getuid(); }\n");
    write_file("far.c", "#include <unistd.h>\nvoid far(void) { getppid(); }\n");
    run(CC "-O2 --iflame-exclude=near --iflame-exclude=far main.c far.c && ./a.out");
    ck_assert_str_eq(library_calls(""), "getuid=1\n");
    assert_contains(run("iflame-report --folded --weight blocked"), "main;near");
}
END_TEST

START_TEST(a_call_has_the_name_of_the_function_that_it_reaches)
{
    write_file("plain.c", "void twin(void) {}\n");
    write_file("other.c", "static void twin(void) {}\nvoid other(void) { twin(); }\nvoid mocked(void) {}\n");
    write_file("main.c",
               "#include <unistd.h>\nvoid twin(void), other(void), mocked(void), __real_mocked(void);\n"
               "int __real_getpid(void);\nint __wrap_getpid(void) { return __real_getpid(); }\n"
               "void __wrap_mocked(void) { __real_mocked(); }\n"
               "static void chosen(void) {}\nstatic void *resolver(void) { return chosen; }\n"
               "void indirect(void) __attribute__((ifunc(\"resolver\")));\n"
               "int main(void) { twin(); other(); getpid(); mocked(); indirect(); }\n");
    run("cc -c plain.c && " CC "-w main.c other.c plain.o -Wl,--wrap=getpid,--wrap=mocked && ./a.out");
    ck_assert_str_eq(
        run("iflame-report --folded --weight calls --library-calls | grep -v indirect | xargs"),
        "main 1 main;__wrap_getpid 1 main;__wrap_getpid;getpid 1 main;__wrap_mocked 1 "
        "main;__wrap_mocked;mocked 1 main;chosen 1 main;other 1 main;other;twin 1 main;twin 1\n");
    assert_contains(run("iflame-report | grep '  getpid '"), "libc");
}
END_TEST

START_TEST(a_short_comparison_that_becomes_instructions_is_no_call)
{
    write_file("main.c",
               "#include <string.h>\nint main(int n, char **v) {\n"
               "  return !memcmp(v[1], \"abcdefghijk\", 11) + !memcmp(v[1], v[0], (unsigned)n); }\n");
    run(CC "-O2 main.c && ./a.out 'some long word'");
    ck_assert_str_eq(run("iflame-report --json | jq '[.functions[].library_calls] | add'"), "1\n");
}
END_TEST

static const char *blocked_paths(void)
{
    return run("iflame-report --folded --weight blocked | cut -d' ' -f1");
}

START_TEST(a_thread_that_hangs_is_shown_in_its_call)
{
    build("-O2");
    run("mkfifo out; %s ./a.out hang >out & read _ <out && sleep 0.3 && "
        "iflame-report --lines --trace -o live.bin; kill $!; wait",
        sampler(_i));
    assert_contains(blocked_paths(), "main;hang;pthread_mutex_lock\n");
    assert_contains(run("iflame-report live.bin --folded --weight blocked --lines"),
                    "main;hang;pthread_mutex_lock;hang:5");
}
END_TEST

START_TEST(an_uncounted_function_with_counted_code_inlined_keeps_its_calls)
{
    write_file("main.c",
               "#include <stdlib.h>\n#include <unistd.h>\n"
               "static inline void counted(void) { getpid(); }\n"
               "__attribute__((no_instrument_function, noinline)) void host(int n) {\n"
               "  counted();\n  for (int i = 0; i < n; i++) rand();\n"
               "  usleep(30000);\n  if (!n) write(1, \"\\n\", 1), pause();\n}\n"
               "int main(int n, char **v) { getppid(); host(n > 1 ? 0 : 10000000); return getuid() * 0; }\n");
    run(CC "-w -O2 main.c && %s ./a.out", sampler(_i));
    assert_contains(blocked_paths(), "main;host;usleep\n");
    const char *sampled = run("iflame-report --folded --weight samples");
    assert_contains(sampled, "main;host;rand");
    assert_lacks(sampled, "main;rand");

    run("mkfifo out; %s ./a.out hang >out & read _ <out && sleep 0.3 && "
        "iflame-report --folded --weight blocked >live; kill $!; wait",
        sampler(_i));
    assert_lacks(read_file("live"), "getppid");
    assert_contains(read_file("live"), "main;host ");
}
END_TEST

START_TEST(a_thread_that_is_stopped_in_its_own_code_is_in_no_call)
{
    build("-O2");
    run("mkfifo out; %s ./a.out spin >out & read _ <out && "
        "until [ $(cut -d' ' -f14 /proc/$!/stat) -ge 10 ]; do sleep 0.02; done; kill -STOP $! && sleep 0.3 "
        "&& "
        "iflame-report --folded --weight blocked | sort -k2 -n | tail -1 >longest; kill -9 $!",
        sampler(_i));
    assert_contains(read_file("longest"), "main;spin ");
}
END_TEST

START_TEST(a_wait_for_a_page_is_not_the_next_calls)
{
    run("dd if=/dev/zero of=pages bs=1M count=16 && " CC "-O2 " PROGRAMS "paging.c");
    skip_unless(strcmp(run("%s ./a.out", sampler(_i)), "waited\n") == 0,
                "this file system has its pages at hand");
    assert_contains(run("iflame-report --folded --weight blocked --focus '^touch$' | sort -k2 -n | tail -1"),
                    "touch ");
}
END_TEST

START_TEST(each_wait_goes_to_its_call)
{
    run(CC "-O2 -pthread " PROGRAMS "waiting.c && %s ./a.out >truth", sampler(_i));
    ck_assert_str_eq(run("iflame-report --folded --weight blocked | "
                         "awk 'NR == FNR { found[$1] = $2; next } "
                         "found[$1] < 0.9 * $2 || found[$1] > 1.1 * $2 { print $0, found[$1] }' - truth"),
                     "");
    ck_assert_str_eq(run("wc -l <truth"), "7\n");
    int line = atoi(run("grep -n 'the line of the lock' " PROGRAMS "waiting.c")); /* NOLINT(cert-err34-c) */
    assert_contains(run("iflame-report --folded --weight blocked --lines"),
                    text("main;serve;pthread_mutex_lock;serve:%d ", line));
}
END_TEST

START_TEST(a_call_keeps_its_samples_after_the_runtime_has_heard_from_it)
{
    run("cc -shared -fPIC " PROGRAMS "detours.c -o libdetours.so && " CC "-O2 -DHOST " PROGRAMS
        "detours.c ./libdetours.so && ./a.out");
    ck_assert_str_eq(run("iflame-report --folded --weight cpu | sed -n 's/;work .*//p'"),
                     "main;after_dlclose\nmain;after_fork\nmain;after_longjmp\n");
}
END_TEST

void add_tests(TCase *tests)
{
    use_named_toolchain(tests);
    tcase_add_test(tests, a_call_keeps_its_samples_after_the_runtime_has_heard_from_it);
    add_variants(tests, their_counts_are_exact, LENGTH(builds), 0, 2);
    tcase_add_test(tests, they_show_in_each_output_and_enter_totals_only_on_request);
    tcase_add_test(tests, a_part_without_the_pass_makes_them_unknown);
    tcase_add_test(tests, a_function_that_is_excluded_by_name_has_no_count_but_keeps_its_waits);
    tcase_add_test(tests, a_gate_sees_them_only_on_request);
    tcase_add_test(tests, under_a_small_budget_they_are_exact_or_unknown);
    tcase_add_test(tests, a_short_comparison_that_becomes_instructions_is_no_call);
    tcase_add_test(tests, a_call_has_the_name_of_the_function_that_it_reaches);
    tcase_add_loop_test(tests, an_uncounted_function_with_counted_code_inlined_keeps_its_calls, 0, SAMPLERS);
    tcase_add_loop_test(tests, samples_within_a_library_go_below_its_call, 0, SAMPLERS);
    tcase_add_loop_test(tests, a_thread_that_hangs_is_shown_in_its_call, 0, SAMPLERS);
    tcase_add_loop_test(tests, a_thread_that_is_stopped_in_its_own_code_is_in_no_call, 0, SAMPLERS);
    tcase_add_loop_test(tests, a_wait_for_a_page_is_not_the_next_calls, 0, SAMPLERS);
}

void add_clock_tests(TCase *tests)
{
    use_named_toolchain(tests);
    tcase_add_loop_test(tests, each_wait_goes_to_its_call, 0, SAMPLERS);
}
