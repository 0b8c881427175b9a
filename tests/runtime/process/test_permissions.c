/* Privileges, links and file modes. */
#include "tests/runtime/runs.h"

#include <unistd.h>

#define NEEDS_ROOT "root, to act as another user"

START_TEST(only_the_owner_can_write_a_trace)
{
    build("process/processes.c");
    run_quietly("umask 0; ./app by_fork");
    ck_assert_str_eq(run("stat -c %%a trace.bin trace.*.bin"), "600\n600\n");
}
END_TEST

START_TEST(planted_link_is_not_followed)
{
    static const char *const targets[] = {"victim/file", "victim/missing", "victim", "/dev/null"};
    build("recording/calls.c");
    run("mkdir victim && echo precious >victim/file");
    for (int i = 0; i < LENGTH(targets); i++) {
        run("rm -f trace.* && ln -s %s trace.bin", targets[i]);
        run_with_warning("./app repeat 7", "link");
        assert_tally("trace.*.bin", "leaf 7\n");
    }
    run_quietly("rm trace.* && ./app repeat 1 && ln -s victim/file trace.bin.old && "
                "ln -s victim/file trace.$$.bin && exec ./app repeat 7");
    assert_tally("trace.bin", "leaf 7\n");
    ck_assert_str_eq(run("ls victim && cat victim/file"), "file\nprecious\n");
}
END_TEST

START_TEST(another_users_link_to_a_folder_is_not_followed)
{
    skip_unless(can_become_nobody(), NEEDS_ROOT);
    build("recording/calls.c");
    run("mkdir victim && ln -s victim traces && chown -h 65534 traces");
    run_with_warning("IFLAME_OUTPUT=traces ./app repeat 7", "link");
    run_with_warning("IFLAME_OUTPUT=traces/ ./app repeat 7", "link");
    ck_assert_str_eq(run("ls victim"), "");
}
END_TEST

START_TEST(unwritable_folder)
{
    bool is_root = geteuid() == 0;
    skip_unless(!is_root || can_become_nobody(), "a user other than root");
    build("process/failures.c");
    run("chmod 755 app && chmod 555 .");
    assert_contains(run_with_warning(is_root ? AS_NOBODY "./app grow" : "./app grow", "permission denied"),
                    "leaf 6\n");
}
END_TEST

START_TEST(setuid_program_records_nothing)
{
    skip_unless(can_become_nobody(), NEEDS_ROOT);
    run("cp \"$(command -v id)\" id && chown 65534 id && chmod 4755 id && chmod 777 .");
    skip_unless(strcmp(run("./id -u"), "65534\n") == 0, "a file system that honours the setuid bit");
    build("recording/calls.c");
    run("chown 65534 app && chmod 4755 app");
    run_with_warning("IFLAME_OUTPUT=chosen.bin ./app repeat 7", "nothing is recorded");
    ck_assert_int_eq(count_files("*.bin"), 0);
}
END_TEST

START_TEST(trace_grows_after_privileges_are_dropped)
{
    skip_unless(can_become_nobody(), NEEDS_ROOT);
    build_variant(_i, "process/processes.c");
    run("chmod 700 . && chmod 755 app");
    const char *tally = run_quietly("./app drop_privileges && rm app");
    assert_tally("trace.bin", tally);
    assert_lacks(info("trace.bin"), "truncated");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_the_owner_can_write_a_trace);
    tcase_add_test(tests, planted_link_is_not_followed);
    tcase_add_test(tests, another_users_link_to_a_folder_is_not_followed);
    tcase_add_test(tests, unwritable_folder);
    tcase_add_test(tests, setuid_program_records_nothing);
    tcase_add_loop_test(tests, trace_grows_after_privileges_are_dropped, 0, BUILD_VARIANTS);
}
