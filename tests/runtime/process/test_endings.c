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
    build_variant(_i, "process/endings.c");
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
        {"overflow", "SIGSEGV", SIGSEGV}, {"default", "SIGTRAP", SIGTRAP},  {"default", "signal 40", 40},
        {"once", "SIGINT", SIGINT},       {"sysv", "SIGPROF", SIGPROF},
    };
    build_variant(_i, "process/endings.c");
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
    build("process/failures.c");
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

START_TEST(other_threads_do_not_outlive_a_crash)
{
    build_variant(_i, "process/endings.c");
    for (int i = 0; i < 5; i++) {
        struct outcome outcome = shell("ulimit -c 0; ./app crash_among_threads trace.bin");
        ck_assert_int_eq(outcome.status, 128 + SIGABRT);
        ck_assert_str_eq(outcome.out, "");
    }
    assert_tally("trace.bin", "left 8191\n");
}
END_TEST

START_TEST(counts_survive_a_kill_after_a_failed_exec)
{
    build("process/endings.c");
    ck_assert_int_eq(shell("./app fail_to_exec %d", _i).status, 128 + SIGKILL);
    run_quietly("IFLAME_OUTPUT=sweeper.bin ./app");
    assert_tally("trace.bin", "leaf 5\n");
    assert_contains(info("trace.bin"), "crashed or was killed");
}
END_TEST

START_TEST(a_programs_own_uses_of_libcs_names_stay_its_own)
{
    static const char *const links[] = {"libown.a",
                                        "libown.a -static",
                                        "./libown.so",
                                        "./libown.so -fuse-ld=gold",
                                        "./libown.so -fuse-ld=lld",
                                        "libown.a -fuse-ld=mold"};
    write_file("own.c", "int daemon = 1, sigset = 2, creat = 4;\n"
                        "int clone(int number) { return number + daemon++ + sigset + creat; }\n");
    write_file("app.c", "extern int daemon;\nint clone(int);\nint main(void) { int sum = clone(33); return "
                        "sum + daemon; }\n");
    run("cc -fPIC -c own.c && ar rc libown.a own.o && cc -shared own.o -o libown.so");
    for (int i = 0; i < LENGTH(links); i++) {
        run("iflame-cc app.c %s -o app", links[i]);
        ck_assert_msg(shell("./app").status == 42, "linked with %s", links[i]);
    }
}
END_TEST

START_TEST(no_library_sees_the_handler)
{
    static const char *const links[] = {"", "-Wl,--exclude-libs,ALL", "-fuse-ld=gold", "-fuse-ld=lld",
                                        "-fuse-ld=mold"};
    write_file("look.c", "#include <signal.h>\n"
                         "int look(void) { struct sigaction old; sigaction(SIGINT, 0, &old); "
                         "return old.sa_handler != SIG_DFL || signal(SIGTERM, SIG_DFL) != SIG_DFL; }\n");
    write_file("app.c",
               "#include <signal.h>\nint look(void);\nint main(void) { return look() || raise(SIGTERM); }\n");
    run("cc -shared -fPIC look.c -o liblook.so");
    for (int i = 0; i < LENGTH(links); i++) {
        run("iflame-cc app.c ./liblook.so %s -o app", links[i]);
        ck_assert_msg(shell("env --default-signal ./app").status == 128 + SIGTERM, "linked with %s",
                      links[i]);
        if (!strstr(links[i], "exclude"))
            assert_contains(info("trace.bin"), "by SIGTERM");
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_normal_end_is_no_crash, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, a_signal_ends_the_process_as_it_would_have, 0, BUILD_VARIANTS);
    tcase_add_test(tests, an_ignored_signal_stays_ignored);
    tcase_add_test(tests, an_end_that_was_not_seen_is_no_crash);
    tcase_add_loop_test(tests, other_threads_do_not_outlive_a_crash, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, counts_survive_a_kill_after_a_failed_exec, 0, 2);
    tcase_add_test(tests, a_programs_own_uses_of_libcs_names_stay_its_own);
    tcase_add_test(tests, no_library_sees_the_handler);
}
