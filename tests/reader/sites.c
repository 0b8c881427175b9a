/* Samples and waits in made-up traces. */
#include "tests/reader/builder.h"
#include "tests/reader/exercise.h"

#define MS UINT64_C(1000000)

static struct trace_header *header;
static struct trace_thread *thread;

/* Samples in it stay with the top of the shadow stack. */
static trace_ref lost_module;

static void begin_sampled(void)
{
    header = begin_trace(8);
    header->sample_hz = 1000;
    header->end_ticks = header->start_ticks + 1000 * MS;
    lost_module = add_module("/nowhere/lost.so", 1);
    thread = add_thread("main", 1);
    thread->samplers = TRACE_SAMPLER_PERF;
    thread->running = 0;
}

static void add_samples(trace_ref parent, trace_ref code, uint64_t count)
{
    add_site(parent, TRACE_SITE_SAMPLE, code, count, count * MS);
}

static const struct measures *measures_of(const char *name)
{
    const struct tree *tree = &loaded.last_run->threads->tree;
    for (uint32_t i = 1; i < tree->count; i++)
        if (strcmp(loaded.frames.items[tree->nodes[i].frame].name, name) == 0)
            return &tree->nodes[i].measures;
    ck_abort_msg("no path ends in %s", name);
}

#define assert_ms(name, metric, ms, margin)                                                                  \
    ck_assert_double_eq_tol((double)measures_of(name)->values[metric] / MS, ms, margin)

START_TEST(divides_a_timed_call_by_its_samples)
{
    begin_sampled();
    trace_ref top = add_node(0, add_function("main"), 1, 1000 * MS).ref;
    add_samples(top, lost_module, 100);
    add_samples(add_untimed_node(top, add_function("hot"), 1000000, 50).ref, lost_module, 800);
    add_samples(add_untimed_node(top, add_function("cold"), 1000000, 500).ref, lost_module, 100);
    const struct run *run = load_built();
    assert_ms("hot", METRIC_SELF_NS, 800, 0.1);
    assert_ms("cold", METRIC_CPU_NS, 100, 0.1);
    ck_assert_str_eq(listing(METRIC_SAMPLES), "main=100 main;hot=800 main;cold=100");
    ck_assert_uint_eq(measures_of("main")->marks,
                      MARK_SELF_ESTIMATED | MARK_SELF_SAMPLED | MARK_HIDES_INLINED);
    ck_assert(measures_of("hot")->marks & MARK_TOTAL_SAMPLED);
    ck_assert(run->sampling.samples == 1000 && run->sampling.perf_threads == 1 && run->sampling.hz == 1000);
    assert_lacks(notices(), "too few");
}
END_TEST

/* The only timed call of `callback` was stalled, so by timestamps the calls take 100 s. */
START_TEST(calls_without_a_clock_around_them_fit_their_thread)
{
    begin_sampled();
    thread->last_ticks = (thread->start_ticks = header->start_ticks) + 110 * MS;
    add_samples(add_untimed_node(0, add_function("callback"), 100000, MS).ref, lost_module, 100);
    load_built();
    assert_ms("callback", METRIC_SELF_NS, 105, 6);
}
END_TEST

START_TEST(starting_many_threads_is_no_cause_for_a_warning)
{
    begin_sampled();
    header->cpu_ns = 100 * MS;
    thread->thread_count = _i ? 1000 : 2;
    add_node(0, add_function("main"), 1, MS);
    load_built();
    assert_contains(notices(), _i ? "to start and end its threads" : "did not see start");
    ck_assert_int_eq(loaded.notices[0].kind, _i ? NOTICE_HINT : NOTICE_WARNING);
}
END_TEST

START_TEST(falls_back_on_timed_calls_and_says_so)
{
    begin_sampled();
    uint64_t scale = _i ? 1000 : 1;
    trace_ref top = add_node(0, add_function("main"), 1, scale * 100000).ref;
    add_untimed_node(top, add_function("f"), scale * 1000, 70);
    load_built();
    ck_assert_str_eq(listing(METRIC_SELF_NS),
                     _i ? "main=~30000000 main;f=~70000000" : "main=~30000 main;f=~70000");
    ck_assert(!(measures_of("f")->marks & MARK_SELF_SAMPLED));
    ck_assert_int_eq(strstr(notices(), "too few samples") != NULL, _i);
}
END_TEST

START_TEST(knows_no_split_without_sampling)
{
    begin_sampled();
    thread->samplers = 0;
    add_node(0, add_function("main"), 1, 500);
    load_built();
    ck_assert_str_eq(listing(METRIC_SELF_NS), "main=500");
    for (int metric = METRIC_CPU_NS; metric <= METRIC_SAMPLES; metric++)
        ck_assert_str_eq(listing(metric), "main=?");
}
END_TEST

START_TEST(takes_out_what_the_hooks_really_cost)
{
    begin_sampled();
    header->counted_cost = 2 * TRACE_COST_SCALE;
    trace_ref top = add_node(0, add_function("main"), 1, 1000 * MS).ref;
    trace_ref callee = add_untimed_node(top, add_function("f"), 100000000, 8).ref;
    add_samples(top, lost_module, 100);
    add_samples(callee, lost_module, 300);
    add_site(top, TRACE_SITE_PROFILER, 0, 400, 400 * MS);
    add_site(callee, TRACE_SITE_PROFILER, 0, 200, 200 * MS);
    const struct run *run = load_built();
    assert_ms("main", METRIC_SELF_NS, 100, 1);
    assert_ms("f", METRIC_SELF_NS, 300, 1);
    ck_assert_double_eq_tol((double)run->overhead_ns / MS, 600, 1);
    ck_assert(run->sampling.profiler_samples == 600 && run->sampling.profiler_ns == 600 * MS);
    load("trace.bin", true);
    assert_ms("main", METRIC_SELF_NS, 500, 3);
    assert_ms("f", METRIC_SELF_NS, 500, 3);
}
END_TEST

START_TEST(takes_out_the_hooks_share_of_preemption_but_not_of_sleep)
{
    begin_sampled();
    struct made_node top = add_node(0, add_function("main"), 1, 1000 * MS);
    top.details->timed_wait_ticks = 600 * MS;
    add_samples(top.ref, lost_module, 100);
    add_site(top.ref, TRACE_SITE_PROFILER, 0, 300, 300 * MS);
    add_site(top.ref, TRACE_SITE_PREEMPTED, 0, 100, 400 * MS);
    add_site(top.ref, TRACE_SITE_BLOCKED, 0, 1, 200 * MS);
    ck_assert_uint_eq(load_built()->overhead_ns, 600 * MS);
    ck_assert_str_eq(listing(METRIC_PREEMPTED_NS), "main=100000000");
    ck_assert_str_eq(listing(METRIC_BLOCKED_NS), "main=200000000");
    load("trace.bin", true);
    assert_ms("main", METRIC_PREEMPTED_NS, 400, 0.001);
}
END_TEST

/* Whether or not the call that waited happened to be timed. */
START_TEST(puts_a_rare_wait_on_its_function)
{
    begin_sampled();
    struct made_node top = add_node(0, add_function("main"), 1, 153 * MS);
    top.details->timed_wait_ticks = 53 * MS;
    struct made_node callee = add_untimed_node(top.ref, add_function("f"), 2000000, 90);
    if (_i) {
        callee.details->timed_calls = 2;
        callee.details->timed_ticks = 50 * MS + 180;
        callee.details->timed_wait_ticks = 50 * MS;
        callee.details->histogram.scale = 5;
        add_durations(&callee.details->histogram, 90, 60000);
        add_durations(&callee.details->histogram, 50 * MS + 90, 1);
    }
    add_samples(top.ref, lost_module, 50);
    add_samples(callee.ref, lost_module, 50);
    add_site(callee.ref, TRACE_SITE_BLOCKED, 0, 1, 50 * MS);
    add_site(top.ref, TRACE_SITE_PREEMPTED, 0, 1, 3 * MS);
    load_built();
    ck_assert_str_eq(listing(METRIC_BLOCKED_NS), "main=0 main;f=50000000");
    ck_assert_str_eq(listing(METRIC_PREEMPTED_NS), "main=3000000 main;f=0");
    assert_ms("f", METRIC_SELF_NS, 100, 0.2);
    if (_i)
        ck_assert_double_eq_tol((double)measures_of("f")->durations->longest_ns / MS, 50, 0.001);
}
END_TEST

START_TEST(charges_the_last_wait_to_the_open_path)
{
    static const struct {
        uint64_t silence, told, blocked;
    } cases[] = {
        {400 * MS, 300 * MS, 300 * MS},
        {400 * MS, TRACE_UNKNOWN, 400 * MS},
        {20 * MS, TRACE_UNKNOWN, 0},
        {20 * MS, 300 * MS, 20 * MS},
    };
    begin_sampled();
    thread->running = 1;
    thread->last_ticks = header->end_ticks - cases[_i].silence;
    thread->open_wait_ticks = cases[_i].told;
    struct made_node top = add_node(0, add_function("main"), 1, 0);
    top.node->exits = 0;
    top.details->running_since = header->start_ticks;
    add_untimed_node(top.ref, add_function("f"), 1000, 10).node->exits--;
    load_built();
    ck_assert_uint_eq(measures_of("f")->values[METRIC_BLOCKED_NS], cases[_i].blocked);
    ck_assert_uint_eq(measures_of("main")->values[METRIC_SELF_NS] + measures_of("f")->values[METRIC_SELF_NS],
                      1000 * MS);
}
END_TEST

START_TEST(names_code_without_hooks_and_leaves_the_kernel_to_its_caller)
{
    begin_sampled();
    trace_ref top = add_node(0, add_function("main"), 1, 1000 * MS).ref;
    add_samples(top, add_code("copy"), 300);
    add_samples(top, lost_module, 100);
    add_samples(0, add_code("start"), 7);
    const struct run *run = load_built();
    ck_assert_str_eq(listing(METRIC_CALLS), "main=1 main;copy=?");
    assert_ms("copy", METRIC_SELF_NS, 300, 0.1);
    assert_ms("main", METRIC_CPU_NS, 700, 0.1);
    ck_assert(measures_of("copy")->marks & MARK_UNINSTRUMENTED);
    ck_assert(!(measures_of("main")->marks & (MARK_UNINSTRUMENTED | MARK_TOTAL_ESTIMATED)));
    ck_assert(run->sampling.outside_samples == 7 && run->sampling.samples == 400);
}
END_TEST

START_TEST(does_not_shortchange_leaves_of_small_regions)
{
    begin_sampled();
    trace_ref code = add_code("copy");
    add_samples(add_node(0, add_function("f"), 50, 2500000).ref, code, 2 + _i);
    load_built();
    ck_assert_str_eq(listing(METRIC_SELF_NS), "f=~0 f;copy=~2500000");
}
END_TEST

START_TEST(takes_times_from_samples_alone_without_hooks)
{
    begin_sampled();
    header->flags = TRACE_FLAG_NO_HOOKS;
    thread->cpu_ns = 12 * MS;
    thread->last_ticks = 20 * MS;
    trace_ref work = add_code("work");
    trace_ref caller = add_site(0, TRACE_SITE_CALLER, add_code("main"), 0, 0);
    add_site(caller, TRACE_SITE_CALLER, add_code("never_sampled"), 0, 0);
    add_samples(caller, work, 5);
    add_samples(add_site(0, TRACE_SITE_LOST_CHAIN, 0, 0, 0), work, 2);
    add_site(0, TRACE_SITE_PROFILER, 0, 1, MS);
    add_site(0, TRACE_SITE_BLOCKED, 0, 3, 900);
    add_site(0, TRACE_SITE_PREEMPTED, 0, 3, 80);
    load_built();
    ck_assert_str_eq(listing(METRIC_SELF_NS),
                     "main=~0 main;work=~5000000 [incomplete stack]=~0 [incomplete stack];work=~2000000 "
                     "[blocked]=900 [preempted]=80 [kernel or not sampled]=~4000000");
    ck_assert(!measures_know(measures_of("work"), METRIC_CALLS));
    ck_assert_str_eq(notices(), "");
}
END_TEST

/* Each tree spent 100 ms in pauses, most of it waiting for the disk. The threads that shared one ran for 28.
 */
START_TEST(a_stalled_pause_takes_no_running_time_away)
{
    begin_sampled();
    header->flags = TRACE_FLAG_NO_HOOKS;
    thread->cpu_ns = MS;
    thread->stopped_ticks = 100 * MS;
    thread->last_ticks = thread->start_ticks + 101 * MS;
    struct trace_thread *shared = add_thread("pool", 2);
    shared->samplers = TRACE_SAMPLER_TIMER;
    shared->running = 0;
    shared->thread_count = 50;
    shared->cpu_ns = 30 * MS;
    shared->stopped_ticks = 100 * MS;
    shared->vacant_us = 372000;
    shared->last_ticks = shared->start_ticks + 500 * MS;
    load_built();
    ck_assert_str_eq(listing(METRIC_SELF_NS),
                     "[kernel or not sampled]=~1000000 [kernel or not sampled]=~28000000");
}
END_TEST

START_TEST(takes_times_from_samples_alone_with_timing_off)
{
    begin_sampled();
    header->timing = TRACE_TIMING_OFF;
    trace_ref top = add_untimed_node(0, add_function("main"), 1, 0).ref;
    add_samples(add_untimed_node(top, add_function("f"), 9, 0).ref, lost_module, 3);
    add_site(top, TRACE_SITE_BLOCKED, 0, 1, 70);
    load_built();
    ck_assert_str_eq(listing(METRIC_SELF_NS), "main=~70 main;f=~3000000");
    ck_assert_ptr_null(measures_of("main")->durations);
}
END_TEST

START_TEST(warns_of_losses_that_matter)
{
    begin_sampled();
    add_samples(add_node(0, add_function("main"), 1, 1000 * MS).ref, add_code("work"), 800);
    thread->lost_samples = _i ? 200 : 2;
    thread->unplaced_wait_ticks = _i ? 200 * MS : 20 * MS;
    load_built();
    ck_assert_int_eq(strstr(notices(), "200 of 1,000 samples were lost") != NULL, _i);
    ck_assert_int_eq(strstr(notices(), "200 ms of waiting") != NULL, _i);
    ck_assert_int_eq(loaded.notice_count, _i ? 2 : 0);
}
END_TEST

START_TEST(leaves_out_sites_with_impossible_parents)
{
    begin_sampled();
    trace_ref code = add_code("work");
    trace_ref foreign = add_node(0, add_function("other"), 1, MS).ref;
    add_thread("second", 2);
    trace_ref top = add_node(0, add_function("main"), 1, 5 * MS).ref;
    add_samples(foreign, code, 1);
    add_samples(code, code, 1);
    trace_ref first = add_site(0, TRACE_SITE_CALLER, code, 0, 0);
    trace_ref second = add_site(first, TRACE_SITE_SAMPLE, code, 1, MS);
    ((struct trace_site *)record_at(first))->parent = second;
    add_site(top, 99, code, 1, MS);
    add_samples(top, code, 5);
    load_built();
    ck_assert_str_eq(listing(METRIC_SAMPLES), "other=0 main=0 main;work=5");
    assert_contains(notices(), "damaged");
}
END_TEST

START_TEST(reads_a_very_deep_chain)
{
    enum { DEPTH = 1000000 };
    begin_sampled();
    header->unwind = TRACE_UNWIND_FP;
    trace_ref code = add_code("recurse");
    trace_ref site = add_node(0, add_function("main"), 1, 5 * MS).ref;
    for (int i = 0; i < DEPTH; i++)
        site = add_site(site, TRACE_SITE_CALLER, code, 0, 0);
    add_samples(site, code, 5);
    const struct tree *tree = &load_built()->threads->tree;
    ck_assert_uint_eq(tree->count, DEPTH + 3);
    ck_assert_uint_eq(tree->nodes[DEPTH + 2].measures.values[METRIC_SELF_NS], 5 * MS);
}
END_TEST

static uint64_t wild_number(uint64_t *state)
{
    uint64_t bits = (uint64_t)next_random(state) << 32 ^ next_random(state);
    return next_random(state) % 8 ? bits >> next_random(state) % 64 : 0 - next_random(state) % 2;
}

static trace_ref add_wild_node(trace_ref parent, trace_ref function, uint64_t *state)
{
    struct made_node made = add_node(parent, function, wild_number(state), wild_number(state));
    uint64_t *fields[] = {&made.details->timed_calls,     &made.details->timed_wait_ticks,
                          &made.details->running_since,   &made.details->estimated_calls,
                          &made.details->estimated_ticks, &made.details->truncated_ticks,
                          &made.details->folded,          &made.node->exits};
    for (int i = 0; i < LENGTH(fields); i++)
        if (next_random(state) % 2)
            *fields[i] = wild_number(state);
    add_durations(&made.details->histogram, wild_number(state), 1);
    return made.ref;
}

START_TEST(withstands_any_numbers)
{
    uint64_t state = 5;
    for (int trace = 0; trace < 2000; trace++) {
        begin_sampled();
        header->flags = next_random(&state) % 2 ? TRACE_FLAG_NO_HOOKS : 0;
        header->timing = next_random(&state) % 3;
        header->counted_cost = (uint32_t)wild_number(&state);
        header->timed_inner_cost = (uint32_t)wild_number(&state);
        thread->running = next_random(&state) % 2;
        thread->open_wait_ticks = wild_number(&state);
        thread->cpu_ns = wild_number(&state);
        trace_ref functions[] = {add_function("f"), add_function("g"), add_function("h")};
        trace_ref codes[] = {0, lost_module, add_code("a"), add_code("b")};
        trace_ref refs[40] = {0};
        for (int i = 1; i < LENGTH(refs); i++) {
            trace_ref parent = refs[next_random(&state) % i];
            refs[i] = i < 10 ? add_wild_node(parent, functions[i % 3], &state)
                             : add_site(parent, 1 + next_random(&state) % TRACE_SITE_PREEMPTED, codes[i % 4],
                                        wild_number(&state), wild_number(&state));
        }
        ck_assert(exercise_reader((const uint8_t *)header, header->used));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, divides_a_timed_call_by_its_samples);
    tcase_add_test(tests, calls_without_a_clock_around_them_fit_their_thread);
    tcase_add_loop_test(tests, starting_many_threads_is_no_cause_for_a_warning, 0, 2);
    tcase_add_loop_test(tests, falls_back_on_timed_calls_and_says_so, 0, 2);
    tcase_add_test(tests, knows_no_split_without_sampling);
    tcase_add_test(tests, takes_out_what_the_hooks_really_cost);
    tcase_add_test(tests, takes_out_the_hooks_share_of_preemption_but_not_of_sleep);
    tcase_add_loop_test(tests, puts_a_rare_wait_on_its_function, 0, 2);
    tcase_add_loop_test(tests, charges_the_last_wait_to_the_open_path, 0, 4);
    tcase_add_test(tests, names_code_without_hooks_and_leaves_the_kernel_to_its_caller);
    tcase_add_loop_test(tests, does_not_shortchange_leaves_of_small_regions, 0, 2);
    tcase_add_test(tests, takes_times_from_samples_alone_without_hooks);
    tcase_add_test(tests, a_stalled_pause_takes_no_running_time_away);
    tcase_add_test(tests, takes_times_from_samples_alone_with_timing_off);
    tcase_add_loop_test(tests, warns_of_losses_that_matter, 0, 2);
    tcase_add_test(tests, leaves_out_sites_with_impossible_parents);
    tcase_add_test(tests, reads_a_very_deep_chain);
    tcase_add_test(tests, withstands_any_numbers);
}
