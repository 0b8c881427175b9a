/* A report tells truly how a process ended, and any end but SIGKILL leaves a whole trace under its name. */
#include "tests/runtime/runs.h"

#include <signal.h>

static void assert_whole_and_alone(void)
{
    ck_assert_str_eq(run("ls -A | grep '^[.]iflame' || true"), "");
    assert_tally(".", "leaf 5\n");
}

START_TEST(a_normal_end_is_no_crash)
{
    static const char *const ways[] = {"clone",      "quick_exit", "pthread_exit", "daemon", "errx",  "_Exit",
                                       "exit_group", "exit",       "execveat",     "execve", "stream"};
    build_variant(_i, "endings.c");
    for (int i = 0; i < LENGTH(ways); i++) {
        run("rm -f trace*; { %s ./app end_normally %s && echo ended; } | grep ended",
            _i == 1 ? "IFLAME_LIVE=off" : "", ways[i]);
        assert_whole_and_alone();
        const char *facts = info(".");
        ck_assert_msg(!strstr(facts, "crashed") && !strstr(facts, "without calling"), "%s: %s", ways[i],
                      facts);
    }
}
END_TEST

START_TEST(a_signal_ends_the_process_as_it_would_have)
{
    static const struct {
        const char *how, *name;
        int number;
    } ends[] = {
        {"default", "SIGTERM", SIGTERM},  {"default", "SIGPIPE", SIGPIPE},  {"default", "SIGSEGV", SIGSEGV},
        {"handler", "SIGUSR1", SIGUSR1},  {"restored", "SIGALRM", SIGALRM}, {"fault", "SIGSEGV", SIGSEGV},
        {"overflow", "SIGSEGV", SIGSEGV},
    };
    build_variant(_i, "endings.c");
    for (int i = 0; i < LENGTH(ends); i++) {
        struct outcome outcome =
            shell("rm -f trace*; ulimit -c 0; %s env --default-signal ./app end_by_signal %s %d",
                  _i == 1 ? "IFLAME_LIVE=off" : "", ends[i].how, ends[i].number);
        ck_assert_msg(outcome.status == 128 + ends[i].number, "%s %s: %d", ends[i].how, ends[i].name,
                      outcome.status);
        assert_whole_and_alone();
        assert_contains(info("trace.bin"), text("crashed or was killed, by %s", ends[i].name));
        if (number("trace.bin", "hang", "calls"))
            ck_assert_uint_ge(number("trace.bin", "hang", "total_ns"), 49 * MILLISECOND);
    }
}
END_TEST

START_TEST(an_ignored_signal_stays_ignored)
{
    build("failures.c");
    assert_tally("trace.bin", run_quietly("trap '' HUP; ./app grow 'kill -HUP $PPID'"));
}
END_TEST

START_TEST(an_end_that_was_not_seen_is_no_crash)
{
    write_file("work.c", "void work(void) {}\n");
    write_file("host.c", "#include <unistd.h>\nvoid work(void);\nint main(void) { work(); _exit(0); }\n");
    run("iflame-cc -shared -fPIC work.c -o libwork.so && cc host.c ./libwork.so -o host && ./host");
    assert_tally("trace.bin", "work 1\n");
    assert_contains(info("trace.bin"), "ended without calling exit()");
    assert_lacks(info("trace.bin"), "crashed");
}
END_TEST

START_TEST(a_programs_own_functions_of_libcs_names_are_called)
{
    write_file("own.c", "int daemon(int a, int b) { return a + b + 40; }\n");
    write_file("app.c", "#include <unistd.h>\nint main(void) { return daemon(1, 1); }\n");
    run("cc -c own.c && ar rc libown.a own.o && iflame-cc app.c libown.a -o app %s", _i ? "-static" : "");
    ck_assert_int_eq(shell("./app").status, 42);
    assert_tally("trace.bin", "main 1\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_normal_end_is_no_crash, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, a_signal_ends_the_process_as_it_would_have, 0, BUILD_VARIANTS);
    tcase_add_test(tests, an_ignored_signal_stays_ignored);
    tcase_add_test(tests, an_end_that_was_not_seen_is_no_crash);
    tcase_add_loop_test(tests, a_programs_own_functions_of_libcs_names_are_called, 0, 2);
}
