/* --suggest-excludes on profiles made by hand, whose costs are known. */
#include "post/write/writer.h"
#include "tests/post/sample.h"

#define MILLION UINT64_C(1000000)

static struct run *counted_run;
static struct thread *counted_thread;

static void count_frame(uint32_t frame, uint64_t calls, uint64_t ns)
{
    uint32_t main_node = tree_child(&sample.tree, ROOT_NODE, sample_frame("main", 0));
    uint32_t node = tree_child(&sample.tree, main_node, frame);
    struct measures *both[] = {&sample.tree.nodes[node].measures, &counted_thread->sums};
    for (int i = 0; i < LENGTH(both); i++) {
        measures_record(both[i], METRIC_CALLS, calls);
        sample_spend(both[i], METRIC_CPU_NS, ns);
    }
    counted_run->overhead_ns += 9 * calls;
}

/* Adds a callee of main. Each call has 9 ns of hooks, and 1 ns of `ns` is taken for calling them. */
static void count(const char *name, uint64_t calls, uint64_t ns)
{
    count_frame(sample_frame(name, 0), calls, ns);
}

static void set_up(void)
{
    sample_set_up();
    counted_run = profile_add_run(&sample.profile, "app.bin");
    counted_run->knows_overhead = true;
    counted_run->counted_cost_ns = 4;
    counted_run->timed_cost_ns = 44;
    counted_run->sampling = (struct run_sampling){.hz = 997, .perf_threads = 1, .samples = 1000};
    counted_thread = profile_add_thread(&sample.profile, counted_run, "app", 1);
    counted_thread->selected = true;
    measures_record(sample_path(&sample.tree, "main"), METRIC_CALLS, 0);
}

/* The plain build takes 1 s, one without hooks 1.03 s, and each of 100 million calls 10 ns more.
 * When 5 million are left, each takes 12.4 ns. */
static void count_usual_calls(void)
{
    count("third", 15 * MILLION, 15 * MILLION);
    count("first", 50 * MILLION, 50 * MILLION);
    count("second", 30 * MILLION, 30 * MILLION);
    count("fourth", 5 * MILLION, 1035 * MILLION);
}

static const char *suggest(double max_slowdown)
{
    sample.options.max_slowdown = max_slowdown;
    return squeeze(sample_write(write_excludes));
}

/* The lines that the wrapper acts on. */
static const char *entries(double max_slowdown)
{
    write_file("excludes", suggest(max_slowdown));
    return run("sed -e 's/ # .*//' -e '/^#/d' -e '/^$/d' excludes");
}

START_TEST(the_fewest_names_meet_the_target)
{
    count_usual_calls();
    ck_assert_str_eq(suggest(1.2),
                     "# Exclusions for --iflame-exclude-from, from app.bin\n"
                     "# Plain: ~1.00 s of running time, estimated; --times-from a build without "
                     "hooks measures it\n"
                     "# Target: 1.2 times the plain build\n"
                     "# Before: ~2.03 times, with 100,000,000 calls at ~10 ns each\n"
                     "# Predicted: ~1.09 times, with 5,000,000 calls, after excluding 3 names\n"
                     "\n# Each name, and the calls that it removes\n"
                     "first # 50,000,000 calls, 50.0%\n"
                     "second # 30,000,000 calls, 30.0%\n"
                     "third # 15,000,000 calls, 15.0%\n");
    assert_contains(suggest(0), "# Target: 1.1 times");
    ck_assert_str_eq(entries(1.35), "first\nsecond\n");
    ck_assert_str_eq(entries(1.3), "first\nsecond\nthird\n"); /* two names would leave too little room */
    ck_assert_str_eq(entries(1.8), "first\n");
    ck_assert_str_eq(entries(2.04), "");
    assert_contains(suggest(2.04), "# The build meets the target as it is.\n");
}

/* Each call takes 1 ns. Without `outer`, its 60 million calls keep 45 ms, and the 10 million that it makes
 * take 12 ms and 60 ms more. */
START_TEST(with_a_pass_calls_to_and_from_excluded_code_keep_a_cost)
{
    count("long", 1, 1030 * MILLION);
    count("outer", 60 * MILLION, 0);
    struct measures *inner[] = {sample_path(&sample.tree, "main/outer/operator()"), &counted_thread->sums};
    for (int i = 0; i < LENGTH(inner); i++)
        measures_record(inner[i], METRIC_CALLS, 10 * MILLION);
    counted_run->counts_inline = true;
    counted_run->overhead_ns = 70 * MILLION;
    assert_contains(suggest(1.2), "# Before: ~1.10 times, with 70,000,001 calls at ~1.0 ns each\n");
    assert_contains(suggest(1.05), "after excluding 0 names");
}

START_TEST(waits_change_nothing)
{
    count_usual_calls();
    const char *undisturbed = suggest(1.2);
    sample_spend(&counted_thread->sums, METRIC_BLOCKED_NS, 5000 * MILLION);
    sample_spend(&counted_thread->sums, METRIC_PREEMPTED_NS, 1130 * MILLION);
    counted_run->overhead_ns *= 2;
    ck_assert_str_eq(suggest(1.2), undisturbed);
}

START_TEST(a_run_without_hooks_gives_the_plain_time)
{
    count_usual_calls();
    struct run *plain = profile_add_run(&sample.profile, "plain.bin");
    profile_take_times_after(&sample.profile, counted_run);
    struct measures *fourth = sample_path(&sample.tree, "main/fourth");
    fourth->values[METRIC_SELF_NS] = fourth->values[METRIC_CPU_NS] = 420 * MILLION;
    assert_contains(suggest(1.2), "# Plain: ~1.00 s of running time, estimated");

    plain->sampling.without_hooks = true;
    assert_contains(suggest(1.2), "# Plain: ~500 ms of running time, from plain.bin\n");
    assert_contains(suggest(1.3), "# Before: ~4.06 times, with 100,000,000 calls at ~15 ns each\n"
                                  "# Predicted: ~1.22 times, with 5,000,000 calls");
}

START_TEST(few_calls_are_not_charged_for_the_sampler)
{
    count("short", 1000, 1000);
    count("long", 1, 1030 * MILLION);
    counted_run->overhead_ns += 100 * MILLION;
    assert_contains(suggest(1.2), "# Before: ~1.13 times, with 1,001 calls at ~176 ns each\n");
    assert_contains(suggest(1.1), "# Predicted: ~1.13 times");
}

START_TEST(a_name_counts_all_that_it_covers)
{
    count("lone", 30 * MILLION, 530 * MILLION);
    count("Box<int>::get", 20 * MILLION, 0);
    count("Box<std::pair<int, int> >::get", 20 * MILLION, 0);
    count_frame(sample_frame("step", 1), 18 * MILLION, 0);
    count_frame(sample_frame("step", 2), 18 * MILLION, 0);
    assert_contains(suggest(1.2), "\nBox<>::get # 40,000,000 calls, 37.7%, in 2 functions\n"
                                  "step # 36,000,000 calls, 34.0%, in 2 functions\n"
                                  "lone # 30,000,000 calls, 28.3%\n");
}

START_TEST(only_what_the_wrapper_can_exclude_is_named)
{
    static const char *const barred[] = {"main", "a,b",  "any*",  "file:x",    "#hash",     "a #b",
                                         "a\nb", "\xff", "a\033", " indented", "operator()"};
    for (int i = 0; i < LENGTH(barred); i++)
        count(barred[i], 10 * MILLION, 10 * MILLION);
    count_frame(frames_intern_marker(&sample.profile.frames, FRAME_ZONE, "zone"), 10 * MILLION, 0);
    count_frame(frames_intern_marker(&sample.profile.frames, FRAME_UNNAMED, "app+0x10"), 10 * MILLION, 0);
    count("f()::{lambda(int, int)#1}::operator()", 9 * MILLION, 0);
    count("file::size", 8 * MILLION, 0);
    count("Iterator::operator*", 7 * MILLION, 0);
    counted_run->command = "app\nmain";
    ck_assert_str_eq(entries(1.2),
                     "f()::{lambda(int, int)#1}::operator()\nfile::size\nIterator::operator*\n");
}

START_TEST(a_target_out_of_reach_is_reported)
{
    count_usual_calls();
    count("negligible", 1000, 0);
    ck_assert_str_eq(entries(1.01), "first\nsecond\nthird\nfourth\n");
    assert_contains(suggest(1.01),
                    "# Warning: the target of 1.01 times the plain build cannot be met; expect "
                    "~1.03. Start-up and sampling alone make it ~1.03.\n");

    count("long", 2 * MILLION, 4000 * MILLION);
    assert_lacks(entries(1.04), "long");
    assert_contains(suggest(1.04), "cannot be met; expect ~1.05. The rest is in calls that are rare, long");
}

START_TEST(a_second_round_keeps_the_first)
{
    static const char *notes[] = {"compiler=gcc", "exclude=old", "exclude-file=vendor/", "exclude=old",
                                  "exclude-file=a #b"};
    counted_run->build_notes = notes;
    counted_run->build_note_count = LENGTH(notes);
    count_usual_calls();
    ck_assert_str_eq(entries(1.8), "old\nfile:vendor/\nfirst\n");
    assert_contains(suggest(1.8), "Keep the earlier file for the rest.\nold\n");
    assert_contains(suggest(1.8), "keep the option --iflame-exclude-file=a #b,");
}

START_TEST(doubtful_inputs_are_refused_or_marked)
{
    count_usual_calls();
    counted_run->sampling.samples = 20;
    assert_contains(suggest(1.2), "# Warning: the prediction rests on few samples");
    sample.settings.selection = "--since a.bin";
    counted_run->since = "a.bin";
    assert_contains(suggest(1.2), "# Predicted: ~1.09");
    sample.settings.selection = "--since a.bin --focus f";
    assert_contains(suggest(1.2), "error: app.bin: --suggest-excludes needs the whole run");
    counted_run->knows_overhead = false;
    assert_contains(suggest(1.2), "error: app.bin: --suggest-excludes needs the cost of the hooks");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, sample_tear_down);
    tcase_add_test(tests, the_fewest_names_meet_the_target);
    tcase_add_test(tests, with_a_pass_calls_to_and_from_excluded_code_keep_a_cost);
    tcase_add_test(tests, waits_change_nothing);
    tcase_add_test(tests, a_run_without_hooks_gives_the_plain_time);
    tcase_add_test(tests, few_calls_are_not_charged_for_the_sampler);
    tcase_add_test(tests, a_name_counts_all_that_it_covers);
    tcase_add_test(tests, only_what_the_wrapper_can_exclude_is_named);
    tcase_add_test(tests, a_target_out_of_reach_is_reported);
    tcase_add_test(tests, a_second_round_keeps_the_first);
    tcase_add_test(tests, doubtful_inputs_are_refused_or_marked);
}
