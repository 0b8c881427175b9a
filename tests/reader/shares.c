/* The merge of samples with timestamps, on worked examples and on simulated runs whose truth is known. */
#include "post/estimate/shares.h"
#include "tests/support/harness.h"

#include <math.h>

#define MS 1e6
enum { PATHS = 40, RUNS = 200 };

/* The hooks take three times what they did in the calibration. */
enum { TRUE_COST = 9, TIMESTAMP_ERROR = 12 };
static const struct share_settings settings = {
    .costs = {.counted = 3, .timed = 40, .timed_inner = 15, .detour = 8},
    .period_ns = MS,
    .timed = true,
};

static struct path_time times[PATHS];
static struct path_share shares[PATHS];
static uint32_t count = 1;

static uint32_t add(struct path_time time, double samples)
{
    times[count] = time;
    shares[count] = (struct path_share){.program = {samples, samples * MS}, .counted_path = count};
    return count++;
}

static uint32_t timed(uint32_t parent, double ms, double samples)
{
    return add((struct path_time){.parent = parent, .timed_calls = 1, .timed_ns = ms * MS}, samples);
}

static uint32_t untimed(uint32_t parent, double calls, double mean_ns, double samples)
{
    return add((struct path_time){.parent = parent, .untimed_calls = calls, .sampled_mean_ns = mean_ns},
               samples);
}

#define assert_self_ms(path, ms, margin) ck_assert_double_eq_tol((double)times[path].self_ns / MS, ms, margin)

START_TEST(puts_a_rare_long_computation_on_its_function)
{
    uint32_t top = timed(0, 52, 0);
    uint32_t callee = untimed(top, 10000, 200, 13);
    shares[callee].program.ns = 52 * MS; /* as under the timer */
    struct share_settings slow = settings;
    slow.period_ns = 4 * MS;
    estimate_shares(times, shares, count, &slow);
    assert_self_ms(callee, 52, 5);
}
END_TEST

START_TEST(believes_many_samples_in_the_hooks_over_their_calibration)
{
    uint32_t small = timed(0, 10, 10);
    untimed(small, 1000000, 1, 0);
    uint32_t top = timed(0, 100, 0);
    uint32_t callee = untimed(top, 10000, 1000, 10);
    shares[top].hooks.count = 90;
    shares[top].hooks.ns = 90 * MS;
    estimate_shares(times, shares, count, &settings);
    assert_self_ms(callee, 10, 5);
}
END_TEST

START_TEST(gives_kernel_time_to_the_calls_that_were_timed_in_it)
{
    uint32_t top = timed(0, 1000, 100);
    uint32_t calling = untimed(top, 1000000, 715, 50);
    uint32_t tiny = untimed(top, 10000000, 50, 170);
    estimate_shares(times, shares, count,
                    &(struct share_settings){{.timed = 40, .timed_inner = 15}, MS, .timed = true});
    assert_self_ms(calling, 700, 40);
    assert_self_ms(tiny, 170, 15);
    ck_assert(shares[tiny].self_sampled && !shares[calling].self_sampled && !shares[calling].total_sampled);
}
END_TEST

START_TEST(shares_preemption_among_untimed_calls_that_count_inline)
{
    uint32_t top = timed(0, 300, 10);
    uint32_t brief = untimed(top, 1000000, 0, 30);
    uint32_t frequent = untimed(top, 1000000, 60, 60);
    uint32_t exact = timed(top, 100, 50);
    times[top].counting = times[frequent].counting = times[exact].counting = BY_TIMER;
    times[brief].counting = BY_COUNTER;
    shares[top].preempted_ns = 100 * MS;
    shares[exact].preempted_ns = 50 * MS;
    estimate_shares(times, shares, count, &(struct share_settings){.period_ns = MS, .timed = true});
    ck_assert_double_eq_tol((double)shares[brief].self_preempted_ns / MS, 30, 0.01);
    ck_assert_double_eq_tol((double)shares[frequent].self_preempted_ns / MS, 60, 0.01);
    ck_assert_double_eq_tol((double)shares[exact].self_preempted_ns / MS, 50, 0.01);
    assert_self_ms(top, 20, 0.1);
}
END_TEST

START_TEST(takes_no_more_for_inline_counters_than_the_program_has)
{
    uint32_t top = timed(0, 400, 0);
    uint32_t brief = untimed(top, 1e8, 0, 40);
    times[top].counting = BY_TIMER;
    times[brief].counting = BY_COUNTER;
    shares[brief].hooks = (struct tally){360, 360 * MS};
    shares[brief].program.ns += shares[brief].overlapped_ns = 360 * MS * OVERLAPPED_SHARE;
    estimate_shares(times, shares, count, &(struct share_settings){.period_ns = MS, .timed = true});
    assert_self_ms(brief, 200, 1);
    ck_assert(times[top].total_estimated);
}
END_TEST

START_TEST(keeps_the_measured_calls_of_a_partly_timed_path)
{
    uint32_t top = timed(0, 100, 95);
    uint32_t callee = untimed(top, 1000, 20, 5);
    times[callee].timed_calls = 1;
    times[callee].timed_ns = 8 * MS;
    estimate_shares(times, shares, count, &settings);
    assert_self_ms(callee, 8, 0.1);
    assert_self_ms(top, 92, 0.1);
}
END_TEST

START_TEST(gives_top_level_calls_no_more_than_the_thread_had_left)
{
    uint32_t measured = timed(0, 60, 60);
    uint32_t stalled_once = untimed(0, 10000, MS, 5);
    shares[stalled_once].blocked_ns = 30 * MS;
    estimate_shares(times, shares, count,
                    &(struct share_settings){.period_ns = MS, .thread_ns = 100 * MS, .timed = true});
    assert_self_ms(measured, 60, 0.01);
    assert_self_ms(stalled_once, 40, 0.01);
}
END_TEST

START_TEST(goes_by_samples_where_no_call_is_timed_around_them)
{
    uint32_t first = untimed(0, 10000000, 40, 50);
    uint32_t second = untimed(0, 10000000, 20, 200);
    estimate_shares(times, shares, count, &settings);
    assert_self_ms(first, 50, 1);
    assert_self_ms(second, 200, 1);
}
END_TEST

static double uniform(uint64_t *state)
{
    return (double)(next_random(state) % 1000000) / 1000000;
}

static struct tally draw_samples(double ns, uint64_t *state)
{
    double samples = 0;
    for (double at = -log(1 - uniform(state)) * MS; at < ns; samples++)
        at -= log(1 - uniform(state)) * MS;
    return (struct tally){samples, samples * MS};
}

/* Plays a run of many short calls, a few long ones and some waits. Timestamps misjudge each short call. */
static void simulate(double *truth, uint64_t *state)
{
    double inside[PATHS] = {0};
    count = PATHS;
    times[0] = (struct path_time){0};
    shares[0] = (struct path_share){0};
    for (uint32_t i = 1; i < PATHS; i++) {
        times[i] = (struct path_time){.parent = i > 1 ? 1 + next_random(state) % (i - 1) : 0};
        shares[i] = (struct path_share){.counted_path = i};
    }
    for (uint32_t i = PATHS - 1; i > 0; i--) {
        struct path_time *time = &times[i];
        bool is_timed = i == 1 || next_random(state) % 4 == 0;
        double calls = is_timed ? 20 : floor(1e7 * uniform(state)) + 1;
        double running = floor(is_timed ? 50 * MS * uniform(state) : calls * 30 * pow(uniform(state), 2));
        shares[i].blocked_ns = next_random(state) % 8 ? 0 : floor(50 * MS * uniform(state));
        shares[i].program = draw_samples(running, state);
        tally_add(&shares[time->parent].hooks, draw_samples(calls * TRUE_COST, state));
        truth[i] = running + shares[i].blocked_ns;
        inside[i] += running;
        time->timed_wait_ns += shares[i].blocked_ns;
        inside[time->parent] += inside[i] + calls * TRUE_COST;
        times[time->parent].timed_wait_ns += time->timed_wait_ns;
        *(is_timed ? &time->timed_calls : &time->untimed_calls) = calls;
        time->timed_ns = is_timed ? inside[i] + time->timed_wait_ns : 0;
        time->timed_wait_ns = is_timed ? time->timed_wait_ns : 0;
        time->sampled_mean_ns =
            inside[i] / calls + settings.costs.timed_inner + TIMESTAMP_ERROR * uniform(state);
    }
}

/* The share of the time that is on the right path. */
static double overlap_with(const double *truth)
{
    double true_sum = 0;
    double sum = 0;
    double overlap = 0;
    for (int i = 1; i < PATHS; i++) {
        true_sum += truth[i];
        sum += (double)times[i].self_ns;
    }
    for (int i = 1; i < PATHS; i++)
        overlap += fmin(truth[i] / true_sum, (double)times[i].self_ns / sum);
    return overlap;
}

START_TEST(comes_close_to_the_truth_where_timestamps_do_not)
{
    uint64_t state = 7;
    double by_clock = 0;
    double bias = 0;
    for (int run = 0; run < RUNS; run++) {
        double truth[PATHS] = {0};
        simulate(truth, &state);
        estimate_times(times, count, &settings.costs);
        by_clock += overlap_with(truth) / RUNS;
        estimate_shares(times, shares, count, &settings);
        ck_assert_double_gt(overlap_with(truth), 0.9);
        double true_sum = 0;
        for (int i = 1; i < PATHS; i++)
            true_sum += truth[i];
        bias += ((double)times[1].total_ns / true_sum - 1) / RUNS;
    }
    ck_assert_double_lt(by_clock, 0.85);
    ck_assert_double_eq_tol(bias, 0, 0.01);
}
END_TEST

static void spoil(uint64_t *state)
{
    for (uint32_t i = 1; i < PATHS; i++) {
        double *numbers[] = {&times[i].timed_ns,    &times[i].timed_wait_ns,  &times[i].sampled_mean_ns,
                             &shares[i].program.ns, &shares[i].program.count, &shares[i].hooks.ns,
                             &shares[i].blocked_ns};
        double *number = numbers[next_random(state) % LENGTH(numbers)];
        *number = floor(*number * (double)(next_random(state) % 5) * uniform(state));
        shares[i].preempted_ns = floor(MS * uniform(state));
    }
}

START_TEST(adds_up_whatever_was_recorded)
{
    uint64_t state = 8;
    for (int run = 0; run < RUNS; run++) {
        double truth[PATHS];
        uint64_t children[PATHS] = {0};
        struct share_settings chosen = settings;
        chosen.raw = run % 2;
        simulate(truth, &state);
        spoil(&state);
        estimate_shares(times, shares, count, &chosen);
        int wrong = 0;
        for (int i = PATHS - 1; i > 0; i--) {
            const struct path_time *time = &times[i];
            const struct path_share *share = &shares[i];
            children[time->parent] += time->total_ns;
            wrong += time->total_ns != time->self_ns + children[i];
            wrong += time->self_ns != share->self_cpu_ns + share->self_blocked_ns + share->self_preempted_ns;
            wrong += share->self_sampled_ns > share->self_cpu_ns;
            wrong += time->untimed_calls == 0 && (double)time->total_ns > time->timed_ns;
        }
        ck_assert_msg(wrong == 0, "run %d has %d faults", run, wrong);
    }
}
END_TEST

START_TEST(keeps_every_clock_and_wait_in_raw_times)
{
    uint64_t state = 9;
    struct share_settings raw = settings;
    raw.raw = true;
    for (int run = 0; run < RUNS; run++) {
        double truth[PATHS];
        simulate(truth, &state);
        estimate_shares(times, shares, count, &raw);
        int wrong = 0;
        for (int i = 1; i < PATHS; i++) {
            wrong += times[i].untimed_calls == 0 && (double)times[i].total_ns != times[i].timed_ns;
            wrong += (double)shares[i].self_blocked_ns != shares[i].blocked_ns;
        }
        ck_assert_msg(wrong == 0, "run %d has %d faults", run, wrong);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, puts_a_rare_long_computation_on_its_function);
    tcase_add_test(tests, believes_many_samples_in_the_hooks_over_their_calibration);
    tcase_add_test(tests, gives_kernel_time_to_the_calls_that_were_timed_in_it);
    tcase_add_test(tests, shares_preemption_among_untimed_calls_that_count_inline);
    tcase_add_test(tests, takes_no_more_for_inline_counters_than_the_program_has);
    tcase_add_test(tests, keeps_the_measured_calls_of_a_partly_timed_path);
    tcase_add_test(tests, gives_top_level_calls_no_more_than_the_thread_had_left);
    tcase_add_test(tests, goes_by_samples_where_no_call_is_timed_around_them);
    tcase_add_test(tests, comes_close_to_the_truth_where_timestamps_do_not);
    tcase_add_test(tests, adds_up_whatever_was_recorded);
    tcase_add_test(tests, keeps_every_clock_and_wait_in_raw_times);
}
