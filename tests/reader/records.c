/* What the reader makes of sound traces. */
#include "tests/reader/builder.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

static struct made_node add_running_node(trace_ref parent, const char *name, uint64_t since)
{
    struct made_node made = add_node(parent, add_function(name), 1, 0);
    made.node->exits = 0;
    made.details->running_since = since;
    return made;
}

static void set_costs(struct trace_header *header)
{
    header->counted_cost = 2 * TRACE_COST_SCALE;
    header->timed_cost = 30 * TRACE_COST_SCALE;
    header->timed_inner_cost = 10 * TRACE_COST_SCALE;
    header->detour_cost = 5 * TRACE_COST_SCALE;
}

START_TEST(reads_a_run_and_skips_what_it_does_not_know)
{
    struct trace_header *header = begin_trace(_i * 24);
    header->parent_pid = 41;
    add_property("argument", "./prog");
    add_property("argument", "-x");
    add_property("host", "box");
    add_property("build", "exclude=f");
    add_property("build", "exclude=f");
    add_property("later", "ignored");
    add_record(1000, 40);
    add_record(TRACE_RECORD_PADDING, 8);
    add_thread("idle", 7);
    add_thread("sixteen-letters!", 7)->thread_count = 3;
    trace_ref top = add_node(0, add_function("main"), 1, 1000).ref;
    for (int i = 1; i <= 4; i++)
        add_node(top, add_function(text("_Z2f%di", i)), i, 100);

    const struct run *result = load_built();
    ck_assert_str_eq(listing(METRIC_CALLS), "main=1 main;f1=1 main;f2=2 main;f3=3 main;f4=4");
    ck_assert_str_eq(listing(METRIC_SELF_NS), "main=600 main;f1=100 main;f2=100 main;f3=100 main;f4=100");
    ck_assert_str_eq(notices(), "");
    struct arena arena = {0};
    struct run revealed = *result;
    runs_reveal_arguments(&arena, &revealed);
    ck_assert_str_eq(revealed.command, "./prog -x");
    arena_deinit(&arena);
    ck_assert_str_eq(result->host, "box");
    ck_assert(result->build_note_count == 1 && result->pid == 42 && result->parent_pid == 41);
    ck_assert(result->ending == RUN_EXITED && result->duration_ns == 1000000);
    ck_assert_str_eq(result->threads->name, "sixteen-letters!");
    ck_assert(result->threads->thread_count == 3 && result->threads->stack_depth == 0 &&
              !result->threads->next);
}
END_TEST

START_TEST(merges_two_records_of_one_path)
{
    begin_trace(0);
    add_thread("main", 1);
    for (int i = 1; i <= 2; i++)
        add_node(add_node(0, add_function("main"), 1, 100).ref, add_function("f"), i, 30);
    load_built();
    ck_assert_str_eq(listing(METRIC_CALLS), "main=2 main;f=3");
    ck_assert_str_eq(listing(METRIC_SELF_NS), "main=140 main;f=60");
}
END_TEST

START_TEST(takes_the_cost_of_hooks_out_unless_asked)
{
    set_costs(begin_trace(0));
    add_thread("main", 1)->stopped_ticks = 7;
    struct made_node hot =
        add_node(add_node(0, add_function("main"), 1, 100000).ref, add_function("hot"), 1120, 5000);
    hot.details->folded = 20;
    hot.details->timed_calls = 100;
    hot.details->estimated_calls = 500;
    hot.details->estimated_ticks = 20000;
    save_trace("trace.bin");
    load("trace.bin", _i);
    /* hot: 100 * (50 - 10) + 1000 * (40 - 10) - 20 * 5. Its hooks: 100 * 30 + 1000 * 2 + 20 * 5. */
    ck_assert_str_eq(listing(METRIC_SELF_NS),
                     _i ? "main=~55000 main;hot=~45000" : "main=~60990 main;hot=~33900");
    ck_assert_uint_eq(loaded.runs->overhead_ns, 30 + 5100 + 7);
}
END_TEST

START_TEST(has_no_times_when_timing_is_off)
{
    begin_trace(0)->timing = TRACE_TIMING_OFF;
    add_thread("main", 1);
    add_node(0, add_function("main"), 3, 0).details->timed_calls = 0;
    load_built();
    ck_assert_str_eq(listing(METRIC_CALLS), "main=3");
    ck_assert_str_eq(listing(METRIC_SELF_NS), "main=?");
    ck_assert_str_eq(notices(), "");
}
END_TEST

START_TEST(times_open_calls_up_to_the_exit)
{
    begin_trace(0);
    add_thread("main", 1)->stopped_ticks = 500;
    trace_ref top = add_running_node(0, "main", 1500).ref;
    struct made_node left = add_node(top, add_function("left"), 2, 1000);
    left.node->exits = left.details->jumps = 1;
    add_running_node(top, "quit", 1000400);
    add_running_node(0, "suspended", 0).details->timed_ticks = 50;
    const struct thread *thread = load_built()->threads;
    ck_assert_str_eq(listing(METRIC_SELF_NS), "main=997900 main;left=1000 main;quit=100 suspended=50");
    ck_assert_str_eq(listing(METRIC_OPEN), "main=1 main;left=0 main;quit=1 suspended=1");
    ck_assert_str_eq(listing(METRIC_JUMPS), "main=0 main;left=1 main;quit=0 suspended=0");
    ck_assert_uint_eq(thread->stack_depth, 2);
    ck_assert_str_eq(loaded.frames.items[thread->stack[1]].name, "quit");
}
END_TEST

START_TEST(ends_a_dead_process_at_its_last_sign_of_life)
{
    struct trace_header *header = begin_trace(0);
    header->state = TRACE_STATE_RUNNING;
    header->end_ticks = 0;
    add_thread("main", 1)->last_ticks = 2000;
    add_running_node(add_running_node(0, "main", 2000).ref, "ahead", 9500);
    add_thread("worker", 2)->last_ticks = 9000;
    add_node(0, add_function("work"), 1, 10).node->exits = 2;
    const struct run *result = load_built();
    ck_assert_str_eq(listing(METRIC_SELF_NS), "main=7000 main;ahead=0 work=10");
    ck_assert_str_eq(listing(METRIC_OPEN), "main=1 main;ahead=1 work=0");
    ck_assert(result->ending == RUN_DIED && result->duration_ns == 8000 && result->end_unknown);
    assert_contains(notices(), "lower bounds");
}
END_TEST

START_TEST(times_a_live_process_up_to_now)
{
    struct trace_header *header = begin_trace(0);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    header->start_monotonic_ns = (now.tv_sec - 1) * UINT64_C(1000000000) + now.tv_nsec;
    header->state = TRACE_STATE_RUNNING;
    header->end_ticks = 0;
    add_thread("main", 1)->last_ticks = UINT64_MAX / 2;
    trace_ref top = add_running_node(0, "main", 1000).ref;
    add_running_node(top, "later", UINT64_MAX / 4);
    trace_ref not_yet_written = header->used;
    add_node(top, not_yet_written, 1, 1);
    save_trace("trace.bin");
    int descriptor = open("trace.bin", O_RDWR);
    ck_assert_int_eq(fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}), 0);
    load("trace.bin", false);
    close(descriptor);

    ck_assert(loaded.runs->ending == RUN_STILL_RUNNING && loaded.runs->duration_ns >= 999999000);
    ck_assert_str_eq(listing(METRIC_SELF_NS),
                     text("main=~%ju main;later=~0", (uintmax_t)loaded.runs->duration_ns));
    assert_contains(notices(), "still running");
    assert_lacks(notices(), "damaged");
}
END_TEST

START_TEST(keeps_the_time_of_calls_inherited_at_a_fork)
{
    begin_trace(0)->flags = TRACE_FLAG_FORKED;
    add_thread("main", 1);
    struct made_node top = add_node(0, add_function("main"), 0, 0);
    top.details->adopted = 1;
    top.details->running_since = 1000;
    struct made_node untimed = add_node(top.ref, add_function("spawn"), 0, 0);
    untimed.details->adopted = 1;
    add_node(untimed.ref, add_function("child"), 1, 400);
    ck_assert(load_built()->forked);
    ck_assert_str_eq(listing(METRIC_CALLS), "main=0 main;spawn=0 main;spawn;child=1");
    ck_assert_str_eq(listing(METRIC_SELF_NS), "main=~999600 main;spawn=~0 main;spawn;child=400");
}
END_TEST

static const struct {
    uint32_t flags;
    const char *reason;
} truncations[] = {
    {TRACE_FLAG_CHILDREN_FULL, "children had used up their budget"},
    {TRACE_FLAG_BUDGET_REACHED, "budget of 1 MiB. Raise IFLAME_MAX_SIZE"},
    {TRACE_FLAG_CANNOT_GROW, "No space left"},
    {TRACE_FLAG_OUT_OF_MEMORY, "out of memory"},
};

START_TEST(shows_truncated_time_and_counts_apart)
{
    struct trace_header *header = begin_trace(0);
    set_costs(header);
    header->flags = truncations[_i].flags;
    header->budget = 1 << 20;
    header->grow_errno = ENOSPC;
    ((struct trace_function *)record_at(add_function("deep")))->truncated_entries = 40;
    for (int i = 1; i <= 3; i += 2) {
        add_thread("worker", i);
        add_node(0, add_function("run"), 1, 10010).details->truncated_ticks = UINT64_C(1000) * i;
    }
    const struct run *result = load_built();
    ck_assert_str_eq(
        listing(METRIC_SELF_NS),
        "run=9000 run;[truncated]=950 run=7000 run;[truncated]=2850 [truncated]=? [truncated];deep=?");
    ck_assert_str_eq(listing(METRIC_CALLS),
                     "run=1 run;[truncated]=? run=1 run;[truncated]=? [truncated]=? [truncated];deep=40");
    ck_assert(result->truncated_calls == 40 && result->last_thread->thread_count == 0);
    assert_contains(notices(), truncations[_i].reason);
}
END_TEST

START_TEST(tells_of_calls_that_are_in_no_count)
{
    struct trace_header *header = begin_trace(0);
    header->state = TRACE_STATE_EXECUTED;
    header->lost_calls = 1200;
    header->early_calls = 3;
    add_thread("main", 1)->unmatched_exits = 5;
    const struct run *result = load_built();
    ck_assert(result->lost_calls == 1203 && result->ending == RUN_EXECUTED && !result->threads);
    assert_contains(notices(), "1,200");
    assert_contains(notices(), "ifunc");
    assert_contains(notices(), "matched no open call");
    assert_contains(notices(), "another program");
}
END_TEST

START_TEST(gives_durations_that_agree_with_totals)
{
    set_costs(begin_trace(0));
    add_thread("main", 1);
    struct made_node top = add_node(0, add_function("main"), 1, 900000);
    add_durations(&top.details->histogram, 900000, 1);
    struct made_node skewed = add_node(top.ref, add_function("skewed"), 1000, 999 * 15 + 50010);
    skewed.details->histogram.scale = 3;
    add_durations(&skewed.details->histogram, 15, 999);
    add_durations(&skewed.details->histogram, 50010, 1);

    const struct node *nodes = load_built()->threads->tree.nodes;
    uint64_t total = nodes[1].measures.values[METRIC_SELF_NS] + nodes[2].measures.values[METRIC_SELF_NS];
    ck_assert_uint_eq(total, 900000 - 10 - 1000 * 30);
    ck_assert_uint_eq(distribution_quantile(nodes[1].measures.durations, 0.5), total);
    ck_assert_uint_eq(nodes[1].measures.durations->longest_ns, total);
    /* The one slow call bears only its own share of the hooks' cost. */
    ck_assert_uint_eq(distribution_quantile(nodes[2].measures.durations, 0.99), 5);
    ck_assert_uint_eq(nodes[2].measures.durations->longest_ns, 50000);
}
END_TEST

START_TEST(reads_a_pipe)
{
    begin_trace(0);
    add_thread("main", 1);
    add_node(0, add_function("main"), 1, 1);
    save_trace("trace.bin");
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    run("cat trace.bin >/proc/%d/fd/%d", getpid(), ends[1]);
    close(ends[1]);
    load(text("/dev/fd/%d", ends[0]), false);
    ck_assert_str_eq(listing(METRIC_CALLS), "main=1");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_a_run_and_skips_what_it_does_not_know, 0, 2);
    tcase_add_test(tests, merges_two_records_of_one_path);
    tcase_add_loop_test(tests, takes_the_cost_of_hooks_out_unless_asked, 0, 2);
    tcase_add_test(tests, has_no_times_when_timing_is_off);
    tcase_add_test(tests, times_open_calls_up_to_the_exit);
    tcase_add_test(tests, ends_a_dead_process_at_its_last_sign_of_life);
    tcase_add_test(tests, times_a_live_process_up_to_now);
    tcase_add_test(tests, keeps_the_time_of_calls_inherited_at_a_fork);
    tcase_add_loop_test(tests, shows_truncated_time_and_counts_apart, 0, LENGTH(truncations));
    tcase_add_test(tests, tells_of_calls_that_are_in_no_count);
    tcase_add_test(tests, gives_durations_that_agree_with_totals);
    tcase_add_test(tests, reads_a_pipe);
}
