/* Each process gets its own true trace. A pipe to cat waits for those that outlive their parent. */
#include "tests/runtime/runs.h"

START_TEST(parent_and_child_have_a_trace_each)
{
    static const struct {
        const char *scenario, *child_path;
    } ways[] = {
        {"by_fork", "main;by_fork;child"},   {"by_bare_fork", "main;by_bare_fork;child"},
        {"by_clone", "main;by_clone;child"}, {"by_vfork", "main;child"},
        {"by_spawn", "main;child"},          {"by_spawn_and_exit", "main;child"},
        {"by_exec", "main;child"},           {"by_instruction", "main;by_instruction;child"},
    };
    build_variant(_i, "process/processes.c");
    for (int i = 0; i < LENGTH(ways); i++) {
        const char *name = ways[i].scenario;
        const char *path = ways[i].child_path;
        run_quietly(text("rm -f trace.*; %s ./app %s | cat", _i == 1 ? "IFLAME_LIVE=off" : "", name));
        ck_assert_int_eq(count_files("trace.*"), 2);
        ck_assert_str_eq(paths("trace.bin"), text("main 1\nmain;%s 1\nmain;%s;leaf 3\n", name, name));
        ck_assert_str_eq(paths("trace.*.bin"),
                         text("%s%s 1\n%s;leaf 5\n", strstr(path, name) ? "" : "main 1\n", path, path));
    }
}
END_TEST

/* Each run meets its parent's end at another point of the child's start-up. The second kind of run gives the
 * parent the highest pid. */
START_TEST(a_child_that_starts_as_its_parent_ends_stays_its_child)
{
    static const char highest_pid[] = "echo $((limit - 2)) >/proc/sys/kernel/ns_last_pid";
    const char *sh = _i ? "unshare -rpf --mount-proc sh" : "sh";
    write_file(
        "script",
        text("limit=$(cat /proc/sys/kernel/pid_max); for i in $(seq $1); do rm -f trace.*; %s || exit\n"
             "./app by_spawn_and_exit | cat; ls trace.bin.old 2>/dev/null; done; exit 0",
             _i ? highest_pid : "true"));
    if (_i)
        skip_unless(shell("%s -c 'limit=1000; %s'", sh, highest_pid).status == 0, "a pid namespace");
    build("process/processes.c");
    ck_assert_str_eq(run("%s script 200", sh), "");
}
END_TEST

/* Prints how many paths end in leaf, and how many of those have another count than they should. */
static const char *check_leaves(const char *arguments, int walks)
{
    return run("iflame-report %s --folded --weight calls | awk '/;leaf / { paths++; "
               "wrong += $2 != %d * 20 * (gsub(/;left;/, \"&\") + 1) } END { print paths, wrong }'",
               arguments, walks);
}

START_TEST(calls_that_look_alike_find_their_own_paths)
{
    build_variant(_i, "process/look_alike.c -pthread");
    run_quietly("./app");
    ck_assert_str_eq(check_leaves("trace.bin --thread main", 2), "2047 0\n");
    ck_assert_str_eq(check_leaves("trace.bin --focus '^walk$'", 5), "2047 0\n");
    ck_assert_str_eq(check_leaves("trace.*.bin", 1), "2047 0\n");
}
END_TEST

START_TEST(calls_of_a_vfork_child_are_reported_as_lost)
{
    build("process/processes.c");
    run_quietly("./app call_within_vfork");
    assert_tally("trace.bin", "leaf 3\n");
    assert_contains(info("trace.bin"), "5 calls, not recorded at all");
}
END_TEST

START_TEST(failed_exec_is_taken_back)
{
    build("process/processes.c");
    ck_assert_int_eq(shell("./app failed_exec").status, 128 + 9);
    assert_tally("trace.bin", "leaf 3\n");
    assert_contains(info("trace.bin"), "did not exit normally");
}
END_TEST

START_TEST(fork_among_threads)
{
    build("process/processes.c");
    assert_tally("trace.bin", run_quietly("./app fork_among_threads"));
    ck_assert_int_eq(count_files("trace.*.bin"), 20);
    ck_assert_str_eq(paths("trace.*.bin"),
                     "main;fork_among_threads;child 20\nmain;fork_among_threads;child;leaf 100\n");
}
END_TEST

START_TEST(daemon_grows_its_trace)
{
    build("process/processes.c");
    assert_tally("trace.*.bin", run_quietly("./app become_daemon | cat"));
    assert_lacks(info("trace.*.bin"), "truncated");
    ck_assert_str_eq(paths("trace.bin"), "main 1\nmain;become_daemon 1\n");
}
END_TEST

START_TEST(fifty_copies_at_once)
{
    build("process/processes.c");
    /* Their shared input ends once all have said that they are there. */
    run_quietly("./app child && mkfifo ready && { head -n 50 <&4 >lines; true; } 4<>ready | "
                "{ exec 3<&0; for i in $(seq 50); do ./app linger $i <&3 >ready & done; wait; }");
    ck_assert_int_eq(count_files("trace*.bin"), 50);
    assert_tally("trace*.bin", "main 50\nleaf 1275\n");
    assert_tally("trace.bin.old", "child 1\n");
}
END_TEST

START_TEST(live_trace_can_be_reported)
{
    build("process/processes.c");
    run("mkfifo input && ./app linger 7 <input | "
        "{ exec 3>input; read -r _; iflame-report --info >info 2>&1; iflame-report --folded --weight calls "
        ">paths; }");
    assert_contains(read_file("info"), "still running");
    assert_contains(read_file("paths"), "main;linger;leaf 7\n");
    assert_lacks(info("trace.bin"), "still running");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, parent_and_child_have_a_trace_each, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, a_child_that_starts_as_its_parent_ends_stays_its_child, 0, 2);
    tcase_add_loop_test(tests, calls_that_look_alike_find_their_own_paths, 0, ALL_VARIANTS);
    tcase_add_test(tests, calls_of_a_vfork_child_are_reported_as_lost);
    tcase_add_test(tests, failed_exec_is_taken_back);
    tcase_add_test(tests, fork_among_threads);
    tcase_add_test(tests, daemon_grows_its_trace);
    tcase_add_test(tests, fifty_copies_at_once);
    tcase_add_test(tests, live_trace_can_be_reported);
}
