/* Labels divide a thread's counts and times, and change no total. */
#include "tests/runtime/runs.h"

static void assert_refused(const char *options, const char *cause, const char *remedy)
{
    struct outcome outcome = shell("iflame-report %s", options);
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, cause);
    assert_contains(outcome.err, remedy);
}

START_TEST(labels_select_and_split_calls)
{
    build_variant(_i, "recording/labels.c");
    run_quietly("./app requests");
    ck_assert_str_eq(paths("--label request=put --by-label tenant"),
                     "[no tenant];main;requests;serve;handle;leaf 2000\n"
                     "tenant=a;serve;handle;leaf 2000\ntenant=b;serve;handle;leaf 2000\n");
    ck_assert_str_eq(paths("--label tenant=a --label tenant=b --label request=get"),
                     "serve;handle;leaf 2000\n");
    ck_assert_str_eq(paths("--label tenant=a --label request="), "serve;handle 2000\n");
    ck_assert_str_eq(paths("--by-label request --thread main --focus leaf --invert"),
                     "request=get;leaf 1000\nrequest=put;leaf 2000\n");
    ck_assert_str_eq(
        run("iflame-report --folded --by-thread --by-label request | cut -d';' -f1 | sort -u | wc -l"),
        "3\n");
    ck_assert_str_eq(paths("--by-label tenant --by-label request --label request=get --invert --max-depth 1"),
                     "[no tenant];request=get;leaf 1000\ntenant=a;request=get;leaf "
                     "1000\ntenant=b;request=get;leaf 1000\n");
    ck_assert_str_eq(field("--by-thread --by-label request --sort labels", "leaf", "labels"),
                     "request=getrequest=put");
    ck_assert_str_eq(run("iflame-report --by-label request --sort calls | awk '/ leaf / { print $1 }'"),
                     "6,000\n3,000\n");
    ck_assert_str_eq(
        run("iflame-report --by-label request --callers leaf | awk '/ handle / { print $1 }' | sort"),
        "3,000\n6,000\n");
    assert_contains(run("iflame-report"), " 3 threads");
    assert_contains(run("iflame-report --label tenant=b"), " 1 thread");
    assert_contains(info("trace.bin"), "request=put: 6,000 calls");
    assert_contains(run("iflame-report --json | tr -d ' \\n'"),
                    "{\"key\":\"tenant\",\"value\":\"a\",\"calls\":5000,");
    assert_no_warning("trace.bin");
    assert_lacks(info("trace.bin"), "still open");
}
END_TEST

START_TEST(every_view_takes_label_options)
{
    static const char *const views[] = {"--table", "--tree", "--callers leaf", "--csv",
                                        "--json",  "--svg",  "--slowest"};
    build("recording/labels.c --iflame-time-all");
    run_quietly("./app requests");
    for (int i = 0; i < LENGTH(views); i++) {
        assert_contains(run("iflame-report %s --label request=get --by-label tenant", views[i]), "leaf");
        assert_lacks(run("iflame-report %s --label tenant=a --by-label request | grep -v './app'", views[i]),
                     "requests");
    }
    assert_refused("--label request=post", "nothing has the label request=post",
                   "There are request=get, request=put.");
    assert_refused("--label colour=red", "colour=red", "request=put, tenant=a");
    assert_refused("--label tenant=a --thread main", "--thread and --label", "There are");
    assert_refused("--label request", "cannot be 'request'", "KEY=VALUE");
    assert_contains(info("--label request=get --label request=gte"),
                    "no label matches --label 'request=gte'");
    assert_contains(info("--by-label colour"), "no label has the key");
}
END_TEST

/* Shallow stacks move with signals open, and deep ones with them blocked and with calls folded. */
START_TEST(any_walk_keeps_its_totals_and_divides_exactly)
{
    build("recording/labels.c -DNO_LABELS");
    run("mv app plain");
    build_variant(_i, "recording/labels.c");
    for (int seed = 1; seed <= 3; seed++) {
        const char *walk = text("walk %d %d", seed, seed == 1 ? 5 : 100 * seed);
        run_quietly(text("IFLAME_OUTPUT=plain.bin ./plain %s", walk));
        const char *expected = run_quietly(text("./app %s", walk));
        ck_assert_str_eq(paths("trace.bin"), paths("plain.bin"));
        assert_lacks(info("trace.bin"), "still open");
        const char *found = run("for x in '' 1 2 3; do for y in '' 1 2 3; do "
                                "iflame-report --folded --weight calls --label x=$x --label y=$y | "
                                "awk '/;leaf / { sum += $2 } END { print sum }'; done; done");
        ck_assert_str_eq(found, expected);
        run("iflame-report --folded >whole && iflame-report --folded --by-label x --by-label y | cut -d';' "
            "-f3- | "
            "awk '{ sum[$1] += $2 } END { for (path in sum) printf \"%%s %%.0f\\n\", path, sum[path] }' | "
            "LC_ALL=C sort | cmp - whole");
    }
}
END_TEST

START_TEST(time_is_split_and_durations_stay_whole)
{
    build("recording/labels.c");
    run_quietly(text("%s ./app split", sampler(_i)));
    uint64_t first = number(WITHOUT_SLEEPS " --label half=first", "two_halves", "self_ns");
    uint64_t second = number(WITHOUT_SLEEPS " --label half=second", "two_halves", "self_ns");
    uint64_t all = number("trace.bin", "two_halves", "total_ns");
    ck_assert_uint_ge(first, 58 * MILLISECOND);
    ck_assert_uint_ge(second, 118 * MILLISECOND);
    ck_assert_uint_le(first + second, all);
    ck_assert_uint_eq(number("trace.bin", "two_halves", "calls"), 3);
    ck_assert_uint_ge(number("trace.bin", "two_halves", "p50_ns"), 54 * MILLISECOND);
    ck_assert_uint_eq(number("trace.bin", "main", "max_ns"), number("trace.bin", "main", "total_ns"));

    run_quietly(text("%s ./app from_untimed_call", sampler(_i)));
    ck_assert_uint_ge(number("--label rare=yes", "rarely", "total_ns"), 100 * MILLISECOND);
}
END_TEST

START_TEST(labels_hold_across_pauses_fibers_and_forks_but_not_threads)
{
    build_variant(_i, "recording/labels.c");
    run_quietly("./app elsewhere");
    ck_assert_str_eq(paths("--label 'set=while paused' *.bin"), "coroutine;leaf 1\nmain;elsewhere;leaf 5\n");
    run_quietly("./app many_threads");
    ck_assert_str_eq(paths("--by-label kept --focus leaf"), "[no kept];leaf 400\nkept=yes;leaf 200\n");
}
END_TEST

START_TEST(signal_handlers_lose_no_call_to_a_change)
{
    build_variant(_i, "recording/labels.c");
    assert_tally("trace.bin", run_quietly("./app interrupted"));
    ck_assert_uint_eq(number("trace.bin", "alarm", "calls"), number("trace.bin", "leaf", "calls"));
    assert_lacks(info("trace.bin"), "still open");
    assert_lacks(info("trace.bin"), "truncated");
}
END_TEST

START_TEST(endless_labels_gather_under_other)
{
    build("recording/labels.c");
    run_quietly("./app endless");
    assert_tally("--label 'id=[other]' --label day=0", "leaf 678\n");
    assert_tally("trace.bin", "leaf 5000\n");
    assert_contains(info("trace.bin"), "past the first 256 values of a key: 4,744.");
    assert_contains(info("trace.bin"), "past the first 16 keys");
    assert_contains(info("trace.bin"), "null or empty names");

    /* The key with the fewest values keeps them. */
    run_quietly("./app combinations");
    assert_tally("--label day=3", "leaf 2500\n");
    assert_contains(info("trace.bin"), "past 1,024 combinations");
    ck_assert_uint_le(recorded_size("trace.bin"), 8 << 20);
    run_quietly("IFLAME_MAX_SIZE=1M ./app combinations");
    ck_assert_str_eq(paths("trace.bin"), "main 1\nmain;combinations 1\nmain;combinations;leaf 10000\n");
}
END_TEST

START_TEST(a_build_without_hooks_labels_its_samples)
{
    build("recording/labels.c --iflame-no-hooks");
    run_quietly("mv app plain && IFLAME_OUTPUT=sampled.bin ./plain from_untimed_call");
    ck_assert_uint_ge(number("--label rare=yes sampled.bin", "rarely", "total_ns"), 60 * MILLISECOND);
    build("recording/labels.c");
    run_quietly("./app from_untimed_call");
    ck_assert_uint_ge(number("--label rare=yes --times-from sampled.bin", "rarely", "total_ns"),
                      60 * MILLISECOND);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, labels_select_and_split_calls, 0, ALL_VARIANTS);
    tcase_add_test(tests, every_view_takes_label_options);
    tcase_add_loop_test(tests, any_walk_keeps_its_totals_and_divides_exactly, 0, 2);
    tcase_add_loop_test(tests, labels_hold_across_pauses_fibers_and_forks_but_not_threads, 0, 2);
    tcase_add_loop_test(tests, signal_handlers_lose_no_call_to_a_change, 0, 2);
    tcase_add_test(tests, endless_labels_gather_under_other);
    tcase_add_test(tests, a_build_without_hooks_labels_its_samples);
}

void add_clock_tests(TCase *tests)
{
    tcase_add_loop_test(tests, time_is_split_and_durations_stay_whole, 0, SAMPLERS);
}
