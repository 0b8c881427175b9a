/* A run harms no file of the user's and leaves the host its disk, and no file can harm the run. */
#include "tests/runtime/runs.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const live_settings[] = {"IFLAME_LIVE=on", "IFLAME_LIVE=off"};

START_TEST(a_users_files_stay)
{
    build("recording/calls.c");
    run("echo first >trace.bin && echo second >trace.bin.old");
    run_with_warning("./app repeat 1", "will not replace");
    run_with_warning("./app repeat 2", "will not replace");
    ck_assert_str_eq(run("cat trace.bin trace.bin.old"), "first\nsecond\n");
    assert_tally("trace.*.bin", "leaf 3\n");
    assert_contains(info("."), "adds up 2 separate runs");

    run_quietly("rm trace.bin trace.*.bin && for i in 1 2 3; do ./app repeat $i; done");
    ck_assert_str_eq(run("ls -d trace* && cat trace.bin.old"),
                     "trace.bin\ntrace.bin.1.old\ntrace.bin.old\nsecond\n");
    assert_tally("trace.bin.1.old", "leaf 2\n");
}
END_TEST

START_TEST(an_empty_file_is_taken_only_if_it_was_named)
{
    build("process/failures.c");
    const char *tally = run_with_warning("./app grow >trace.bin && cat trace.bin", "will not replace");
    assert_tally("trace.*.bin", tally);
    assert_tally("made", run_quietly("touch made && IFLAME_OUTPUT=made ./app grow"));
    run_with_warning("echo mine >made && IFLAME_OUTPUT=made ./app grow", "will not replace");
    ck_assert_str_eq(read_file("made"), "mine\n");
}
END_TEST

START_TEST(a_program_gets_its_own_trace_bin)
{
    static const char *const ways[] = {"w", "a", "wx", "open", "openat", "bare", "read", "child", "rename"};
    build_variant(_i, "process/files.c");
    for (int i = 0; i < LENGTH(ways); i++) {
        const char *tally =
            run_with_warning(text("rm -f trace.*; ./app write_own_file %s", ways[i]), "this run's trace is");
        ck_assert_msg(strcmp(read_file("trace.bin"), "mine\n") == 0, "%s: the file is not the program's",
                      ways[i]);
        assert_tally("trace.*.bin", tally);
    }
}
END_TEST

START_TEST(nothing_done_to_the_trace_harms_the_run)
{
    static const struct {
        const char *command, *left;
    } deeds[] = {
        {": >trace.bin", ""},
        {"truncate -s 0 trace*", ""},
        {"echo mine >trace.bin", "mine\n"},
        {"rm trace.bin && echo mine >trace.bin", "mine\n"},
        {"echo mine >>trace.bin", NULL},
        {"cp other trace.bin", NULL},
    };
    build("process/failures.c");
    run("IFLAME_OUTPUT=other ./app grow");
    for (int i = 0; i < 2 * LENGTH(deeds); i++) {
        const char *command = text("rm -f trace*; %s ./app %s '%s && cp trace.bin left'", live_settings[_i],
                                   i % 2 ? "grow" : "grow_first", deeds[i / 2].command);
        assert_tally("trace.*.bin", run_with_warning(command, "something else was written"));
        run("cmp left trace.bin");
        if (strstr(deeds[i / 2].command, "mine"))
            run("./app grow && ./app grow && cmp left trace.bin");
        if (deeds[i / 2].left)
            ck_assert_str_eq(read_file("trace.bin"), deeds[i / 2].left);
    }
}
END_TEST

START_TEST(a_trace_is_followed_or_made_again)
{
    static const char *const deeds[][2] = {
        {"mv trace.bin moved.bin", "here/moved.bin"},
        {"mv ../here ../there", "there/trace.bin"},
        {"rm trace.bin", "here/trace.bin"},
        {"rm -r trace.bin .iflame*", "here/trace.bin"},
    };
    build("process/failures.c");
    for (int i = 0; i < LENGTH(deeds); i++) {
        const char *command = text("rm -rf here there; mkdir here && cd here && %s ../app grow '%s'",
                                   live_settings[_i], deeds[i][0]);
        assert_tally(deeds[i][1], run_quietly(command));
        assert_no_warning(deeds[i][1]);
    }
}
END_TEST

START_TEST(a_child_survives_what_is_done_to_its_parents_trace)
{
    build("process/files.c");
    ck_assert_str_eq(run_quietly(text("./app outlive_parent ': >trace.bin' %d | cat", _i)), "alive\n");
    assert_tally("trace.*.bin", "leaf 5\n");
}
END_TEST

START_TEST(a_finished_run_leaves_only_trimmed_traces)
{
    build_variant(_i, "process/processes.c");
    run_quietly("./app by_fork && ./app by_spawn && ./app by_exec");
    ck_assert_str_eq(run("ls -A | grep -v '^trace'"), "app\n");
    ck_assert_str_eq(run("find . -name 'trace*' -size +16k"), "");
}
END_TEST

START_TEST(a_killed_runs_trace_can_be_copied_and_moved)
{
    build("process/failures.c");
    shell("mkdir here && cd here && for i in 1 2 3 4; do ../app die kill; cp trace.bin ../$i.bin; done");
    assert_tally("1.bin 2.bin 3.bin 4.bin", "leaf 4000\n");
    run("mv here there");
    assert_tally("there/trace.bin", "leaf 1000\n");
    assert_contains(info("there/trace.bin"), "iflame-ctl snapshot");

    run("iflame-ctl snapshot there/trace.bin -o whole && rm -r there");
    assert_tally("whole", "leaf 1000\n");
    struct outcome outcome = shell("iflame-report 4.bin");
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, "only points to the trace");
}
END_TEST

START_TEST(what_killed_runs_leave_is_bounded)
{
    build("process/failures.c");
    shell("IFLAME_OUTPUT=kept.bin ./app die kill; export IFLAME_SAMPLE=off; "
          "for i in $(seq 270); do ./app die kill; done");
    run_quietly("./app grow");
    /* The orphans, and the files of kept.bin and trace.bin.old. */
    ck_assert_int_eq(count_files(".iflame*/*"), 256 + 2);
    assert_tally("kept.bin trace.bin.old", "leaf 2000\n");
}
END_TEST

START_TEST(recording_recovers_from_a_shortage)
{
    build("process/files.c");
    const char *tally =
        run_with_warning(text("%s ./app run_out_of_descriptors", sampler(_i)), "too many open files");
    assert_tally("trace.bin", tally);
    const char *folded = paths("trace.bin");
    assert_contains(folded, "main;run_out_of_descriptors;afterwards;leaf 7\n");
    assert_contains(folded, "\nlatecomer;afterwards;leaf 7\n");
}
END_TEST

START_TEST(a_trace_that_cannot_be_made_yet_is_made_later)
{
    static const int signals[] = {0, SIGKILL};
    build("process/files.c");
    struct outcome outcome =
        shell("IFLAME_OUTPUT=later/trace.bin ./app go_on_after 'mkdir later' %d", signals[_i]);
    assert_contains(outcome.err, "stays in memory");
    assert_tally("later/trace.bin", outcome.out);
    assert_tally("trace.bin", shell("./app go_on_after 'rm -r .iflame*' %d", signals[_i]).out);
}
END_TEST

/* The command runs in `disk`, and finds the program at ../app. Its traces are copied to `kept`. */
static const char *on_disk(const char *mount, const char *command)
{
    write_file("script",
               text("mount -t tmpfs none /var/tmp && mkdir -p disk kept && %s && cd disk || exit 77\n"
                    "%s || exit\nfor trace in *.bin; do iflame-ctl snapshot $trace -o ../kept/$trace; done",
                    mount, command));
    return geteuid() == 0 ? "unshare -m sh script" : "unshare -rm sh script";
}

static void skip_unless_mounts(const char *mount, const char *need)
{
    skip_unless(shell("%s", on_disk(mount, "exit 0")).status == 0, need);
}

START_TEST(the_host_keeps_its_disk)
{
    static const char mount[] = "mount -t tmpfs -o size=4m none disk";
    skip_unless_mounts(mount, "a mount namespace");
    build("process/files.c");
    const char *command =
        text("%s ../app need_the_disk 'head -c 1500k /dev/zero >output'", live_settings[_i]);
    assert_tally("kept/trace.bin", run_with_warning(on_disk(mount, command), "is kept free"));
    assert_contains(info("kept/trace.bin"), "leave the rest of its disk free");
}
END_TEST

START_TEST(a_full_disk_that_is_freed_gets_the_trace)
{
    static const char mount[] = "mount -t tmpfs -o size=4m none disk && head -c 4m /dev/zero >disk/all";
    skip_unless_mounts(mount, "a mount namespace");
    build("process/files.c");
    assert_tally("kept/trace.bin",
                 run_with_warning(on_disk(mount, "../app go_on_after 'rm all' 0"), "the disk is"));
}
END_TEST

#define BTRFS "truncate -s 128m image && mkfs.btrfs -fq image >/dev/null && mount -o loop image"
#define OVERLAY                                                                                              \
    " && mkdir -p under/a under/b under/c && mount -t overlay -o "                                           \
    "lowerdir=under/a,upperdir=under/b,workdir=under/c none disk"

START_TEST(only_safe_file_systems_are_mapped)
{
    static const char *const disks[][2] = {
        {"mount -t tmpfs none disk", "/disk/.iflame"},
        {BTRFS " disk", "/var/tmp/.iflame"},
        {"mkdir -p under && " BTRFS " under" OVERLAY, "/var/tmp/.iflame"},
    };
    skip_unless_mounts(disks[_i][0], "root, Btrfs and overlays");
    build("process/files.c");
    const char *command =
        "{ ../app go_on_after 'grep /[.]iflame-.*/ /proc/$PPID/maps >../maps' 9; true; } 2>/dev/null";
    assert_tally("kept/trace.bin", run("%s", on_disk(disks[_i][0], command)));
    ck_assert_str_eq(run("grep -cF '%s' maps", disks[_i][1]), run("wc -l <maps"));
}
END_TEST

START_TEST(a_full_copy_on_write_disk_ends_no_run)
{
    skip_unless_mounts(BTRFS " disk", "root and Btrfs");
    build("process/files.c");
    const char *command = "../app need_the_disk 'sync -f .; btrfs -q subvolume snapshot . ./old; "
                          "cat /dev/zero >all 2>/dev/null; sync -f .' 2>/dev/null";
    assert_tally("kept/trace.bin", run("%s", on_disk(BTRFS " disk", command)));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_users_files_stay);
    tcase_add_test(tests, an_empty_file_is_taken_only_if_it_was_named);
    tcase_add_loop_test(tests, a_program_gets_its_own_trace_bin, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, nothing_done_to_the_trace_harms_the_run, 0, LENGTH(live_settings));
    tcase_add_loop_test(tests, a_trace_is_followed_or_made_again, 0, LENGTH(live_settings));
    tcase_add_loop_test(tests, a_child_survives_what_is_done_to_its_parents_trace, 0, 2);
    tcase_add_loop_test(tests, a_finished_run_leaves_only_trimmed_traces, 0, BUILD_VARIANTS);
    tcase_add_test(tests, a_killed_runs_trace_can_be_copied_and_moved);
    tcase_add_test(tests, what_killed_runs_leave_is_bounded);
    tcase_add_loop_test(tests, recording_recovers_from_a_shortage, 0, SAMPLERS);
    tcase_add_loop_test(tests, a_trace_that_cannot_be_made_yet_is_made_later, 0, 2);
    tcase_add_loop_test(tests, the_host_keeps_its_disk, 0, LENGTH(live_settings));
    tcase_add_test(tests, a_full_disk_that_is_freed_gets_the_trace);
    tcase_add_loop_test(tests, only_safe_file_systems_are_mapped, 0, 3);
    tcase_add_test(tests, a_full_copy_on_write_disk_ends_no_run);
}
