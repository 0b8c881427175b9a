/* A run is one thing: a process with its children, on one budget, wherever they have been confined. */
#include "tests/runtime/runs.h"

#include <stdlib.h>

static const char *remarks(const char *traces)
{
    struct outcome outcome = shell("iflame-report %s", traces);
    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    return outcome.err;
}

static const char *const ways_to_start[] = {"fork", "shell", "daemon"};

START_TEST(a_folder_gives_its_latest_run)
{
    build("process/server.c");
    run_quietly(text("for i in 1 2 3; do ./app %s 4 0 | cat; done", ways_to_start[_i]));
    assert_tally(".", "leaf 500\n");
    assert_contains(remarks("."), "left out what remains of earlier runs");
    assert_contains(remarks("trace*.bin"), "children of other runs are added in");
    assert_contains(run("iflame-report diff . . --json 2>&1"), "left out what remains of earlier runs");

    run_quietly(text("for i in 1 2 3; do IFLAME_OUTPUT=all/ ./app %s 4 0 | cat; done", ways_to_start[_i]));
    assert_tally("all", "leaf 1500\n");
    assert_lacks(remarks("all"), "left out");
    assert_lacks(remarks("all"), "missing");
}
END_TEST

START_TEST(a_parent_alone_tells_of_its_children)
{
    build("process/server.c");
    run_quietly(text("mkdir here && IFLAME_OUTPUT=here/trace.bin ./app %s 4 0 | cat", ways_to_start[_i]));
    assert_contains(remarks("here/trace.bin"), _i == 2 ? "leaves out 5 child" : "leaves out 4 child");
    assert_contains(remarks("here/trace.bin"), "iflame-report here/");
    assert_lacks(remarks("here"), "child");
    assert_lacks(remarks("here/*"), "child");
    run("rm $(ls here/trace.*.bin | head -n 1)");
    assert_contains(remarks("here"), "child processes is missing");

    run_quietly("./app fork 0 0");
    assert_lacks(remarks("trace.bin"), "child");
}
END_TEST

START_TEST(runs_are_never_added_up_in_silence)
{
    build("process/server.c");
    run_quietly("./app fork 2 0");
    run("iflame-report . --trace -o release.bin");
    assert_lacks(remarks("."), "separate runs");
    run_quietly("./app fork 2 0");
    assert_contains(remarks("."), "separate runs, some of them from saved traces");
    run("rm release.bin trace.bin");
    assert_contains(remarks("."), "adds up 2 separate runs");
    assert_contains(remarks("."), "first process has no trace in this folder");

    run_quietly("for i in 1 2; do IFLAME_OUTPUT=all/ sh -c 'echo $$ >pid; exec ./app fork 2 0'; done");
    assert_contains(remarks("all/trace.$(cat pid).bin"), "which holds other runs too");
}
END_TEST

START_TEST(a_diff_and_a_saved_trace_tell_of_children_too)
{
    build("process/server.c");
    run_quietly("./app fork 2 0");
    const char *hint = "leaves out 2 child processes. To include children, name the folder that";
    assert_contains(remarks("diff trace.bin trace.bin"), hint);
    run("iflame-report trace.bin --trace -o saved");
    assert_contains(remarks("saved"), hint);
}
END_TEST

START_TEST(no_gate_passes_for_want_of_children)
{
    static const char *const wholes[] = {"run", "apart", "summed"};
    build("process/server.c");
    run_quietly("mkdir run && IFLAME_OUTPUT=run/trace.bin IFLAME_MAX_SIZE=256K ./app fork 100 0");
    run("iflame-report run --trace --by-process -o apart && iflame-report run --trace -o summed");
    for (int i = 0; i < LENGTH(wholes); i++) {
        struct outcome outcome = shell("iflame-report diff %s %s --fail-on calls=5%%", wholes[i], wholes[i]);
        ck_assert_msg(outcome.status == 2, "%s: %d", wholes[i], outcome.status);
        assert_contains(outcome.err, "child processes were not recorded");
    }
    run("iflame-report diff run/trace.bin run/trace.bin --fail-on calls=5%%");
}
END_TEST

START_TEST(a_process_counts_once_in_a_folder)
{
    build("process/processes.c");
    run("mkfifo input && ./app linger 7 <input | { exec 3>input; read -r _; "
        "iflame-ctl snapshot -o early.bin && iflame-ctl snapshot -o z.bin; iflame-report . --folded --weight "
        "calls >live; }");
    assert_contains(read_file("live"), "leaf 7\n");
    run("cp trace.bin copy.bin && gzip -k trace.bin && iflame-report --trace -o a-saved.bin");
    assert_tally(".", "leaf 7\n");
    assert_contains(remarks("."), "left out snapshots and copies");
    assert_lacks(info("."), "snapshot was taken");
    run("rm copy.bin a-saved.bin trace.bin.gz && ./app child");
    assert_tally(".", "leaf 5\n");
}
END_TEST

START_TEST(a_burst_of_runs_is_told)
{
    build("recording/calls.c");
    /* The times are set, so that a slow machine cannot end the burst. */
    run_quietly("./app repeat 1 && touch -d '1 hour' trace.bin && ./app repeat 1");
    assert_lacks(remarks("trace.bin"), "last of");
    assert_contains(remarks("."), "last of 2 runs");
    run_quietly("for i in 1 2 3; do touch -d '1 hour' trace.bin && ./app repeat 1; done");
    assert_contains(remarks("trace.bin"), "last of 5 runs");
    assert_contains(remarks("trace.bin"), "IFLAME_OUTPUT");
    run_quietly("touch -d '1 minute ago' trace.bin && ./app repeat 1");
    assert_lacks(remarks("."), "last of");
}
END_TEST

START_TEST(children_share_a_budget)
{
    build("process/server.c");
    run_quietly(text("IFLAME_MAX_SIZE=256K ./app %s 100 0", ways_to_start[_i]));
    ck_assert_uint_le(strtoull(run("du -ck trace.*.bin | tail -n 1"), NULL, 10), 256);
    int recorded = count_files("trace.*.bin");
    ck_assert_int_ge(recorded, 20);
    assert_tally(".", text("leaf %d\n", 100 * (1 + recorded)));
    for (int i = 0; i < 2; i++) {
        assert_contains(remarks(i ? "." : "trace.bin"),
                        text("%d of its 100 child processes are missing", 100 - recorded));
        assert_contains(remarks(i ? "." : "trace.bin"), "IFLAME_MAX_SIZE");
    }

    run_quietly(text("rm trace*; IFLAME_MAX_SIZE=2M ./app %s 2 11", ways_to_start[_i]));
    assert_tally(".", text("left %d\n", 3 * 2047));
    assert_contains(remarks("."), "recursion was folded early");
}
END_TEST

static void prepare_confinement(int variant)
{
    skip_unless(can_become_nobody(), "root, to act as another user");
    build_variant(variant, "process/server.c");
    /* The same path leads to a folder inside the jail. */
    run("mkdir -p \"jail/$PWD\"");
}

START_TEST(confined_workers_are_recorded)
{
    static const char *const ways[] = {"setuid",      "chroot",        "chroot,setuid",
                                       "setuid,late", "daemon,setuid", "chroot,setuid,kill"};
    prepare_confinement(_i);
    for (int i = 0; i < LENGTH(ways); i++) {
        run_quietly(text("./app %s 3 9 | cat", ways[i]));
        assert_tally(".", "leaf 400\nleft 2044\n");
        const char *said = remarks(".");
        assert_lacks(said, "missing");
        assert_lacks(said, "truncated");
        assert_lacks(said, "only points");
        check_contains(said, "crashed or was killed", strstr(ways[i], "kill") != NULL, __FILE__, __LINE__);
        assert_contains(remarks("trace.bin"),
                        strstr(ways[i], "daemon") ? "leaves out 4 child" : "leaves out 3 child");
    }
    ck_assert_str_eq(run("find jail -type f"), "");
}
END_TEST

START_TEST(a_confined_worker_can_be_seen_live)
{
    prepare_confinement(0);
    run("mkfifo input && ./app chroot,setuid,linger 1 0 <input | "
        "{ exec 3>input; read -r _; iflame-report . --folded --weight calls >paths 2>remarks; "
        "for pid in $(pgrep -f '^./app chroot,setuid,linger'); do ls -lL /proc/$pid/fd/; done >descriptors; "
        "}");
    assert_contains(read_file("paths"), "main;work;leaf 200\n");
    ck_assert_str_eq(run("grep -c 'still running' remarks"), "2\n");
    /* An open folder would be a way out of the jail. */
    assert_contains(read_file("descriptors"), "\n-rw");
    assert_lacks(read_file("descriptors"), "\nd");
}
END_TEST

START_TEST(workers_that_cannot_be_recorded_are_counted)
{
    prepare_confinement(0);
    run_with_warning("./app setuid,close 3 0", "permission denied");
    assert_tally(".", "leaf 100\n");
    assert_contains(remarks("trace.bin"), "3 of its 3 child processes are missing");
    assert_contains(remarks("."), "3 of its 3 child processes are missing");
    assert_lacks(remarks("."), "crashed");

    run_quietly("mkdir -m 777 open && IFLAME_OUTPUT=open ./app setuid,close 3 0");
    assert_tally("open", "leaf 400\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_folder_gives_its_latest_run, 0, LENGTH(ways_to_start));
    tcase_add_loop_test(tests, a_parent_alone_tells_of_its_children, 0, LENGTH(ways_to_start));
    tcase_add_test(tests, runs_are_never_added_up_in_silence);
    tcase_add_test(tests, a_diff_and_a_saved_trace_tell_of_children_too);
    tcase_add_test(tests, no_gate_passes_for_want_of_children);
    tcase_add_test(tests, a_process_counts_once_in_a_folder);
    tcase_add_test(tests, a_burst_of_runs_is_told);
    tcase_add_loop_test(tests, children_share_a_budget, 0, 2);
    tcase_add_loop_test(tests, confined_workers_are_recorded, 0, BUILD_VARIANTS);
    tcase_add_test(tests, a_confined_worker_can_be_seen_live);
    tcase_add_test(tests, workers_that_cannot_be_recorded_are_counted);
}
