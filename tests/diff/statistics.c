/* The verdicts on simulated runs of a noisy machine, of which the truth is known. */
#include "post/diff/diff.h"
#include "post/diff/regression.h"
#include "post/diff/wording.h"
#include "tests/support/harness.h"

#include <math.h>

enum { RUNS = 5, MAJOR_COUNT = 4, FUNCTION_COUNT = 120, TRIALS = 100, NOBODY = -1, EVERYBODY = -2 };
enum { JITTERY = FUNCTION_COUNT - 1 };

static const double sample_ns = 1e6;

struct world {
    double swing; /* the standard deviation of the machine's speed, in phases that last a few runs */
    double slowdown;
    int slowed;         /* a function, NOBODY or EVERYBODY */
    bool extra_call;    /* of function 7 */
    bool one_dominates; /* function 0 is most of the program */
    bool crowded_after; /* AFTER waits for a processor as long as it runs */
    uint32_t turn_cpus; /* if not 0, the sides take turns, and may use this many processors */
};

struct tally {
    int any_time, any_count, found, whole, others, told_to_pin;
};

static double uniform(uint64_t *seed)
{
    return ((double)(next_random(seed) >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

static double poisson(uint64_t *seed, double mean)
{
    double count = 0;
    double time = -log(uniform(seed));
    while (time < mean) {
        count++;
        time -= log(uniform(seed));
    }
    return count;
}

/* Functions follow the machine unequally. */
static double true_ns(const struct world *world, int function, enum side side, double level, uint64_t *seed)
{
    static const double slopes[MAJOR_COUNT] = {1, 0.3, 1.6, 0.9};
    double ns = function >= MAJOR_COUNT                 ? 10e6 / (function + 1)
                : world->one_dominates && function == 0 ? 900e6
                                                        : 25e6;
    ns *= exp(level * slopes[function % MAJOR_COUNT] + 0.02 * normal(seed));
    if (side == AFTER && (world->slowed == function || world->slowed == EVERYBODY))
        ns *= world->slowdown;
    bool is_robbed = function < MAJOR_COUNT && uniform(seed) < 0.02;
    return is_robbed ? ns + 20e6 : ns;
}

/* As in a trace, a clock gives the time of the minor functions together, and samples divide it. */
static void divide_by_samples(double *times, uint64_t *seed)
{
    double sum = 0, samples = 0;
    for (int function = MAJOR_COUNT; function < FUNCTION_COUNT; function++) {
        sum += times[function];
        samples += times[function] = poisson(seed, times[function] / sample_ns);
    }
    for (int function = MAJOR_COUNT; function < FUNCTION_COUNT; function++)
        times[function] *= sum / samples;
}

static void measure(struct measures *measures, const struct world *world, int function, enum side side,
                    uint64_t ns, uint64_t *seed)
{
    uint64_t preempted = world->crowded_after && side == AFTER ? ns : 0;
    measures->marks = function < MAJOR_COUNT ? 0 : SELF_MARKS | TOTAL_MARKS;
    measures_record(measures, METRIC_CPU_NS, ns);
    measures_record(measures, METRIC_PREEMPTED_NS, preempted);
    measures_record(measures, METRIC_SELF_NS, ns + preempted);
    uint64_t calls = function == JITTERY ? 5000 + next_random(seed) % 500 : 1000000;
    measures_record(measures, METRIC_CALLS, calls + (world->extra_call && side == AFTER && function == 7));
}

static void simulate(struct diff_run *runs, struct profile *profile, const struct world *world,
                     uint64_t *seed)
{
    static const double persistence = 0.7;
    double level = world->swing * normal(seed);
    for (int step = 0; step < 2 * RUNS; step++) {
        int i = world->turn_cpus ? step % 2 * RUNS + step / 2 : step;
        level = persistence * level + sqrt(1 - persistence * persistence) * world->swing * normal(seed);
        struct run *run = profile_add_run(profile, "simulated");
        run->host = "host";
        run->start_unix_ns = 1 + step;
        run->cpu_count = world->turn_cpus ? world->turn_cpus : 1;
        run->sampling.hz = 1000;
        run->timed_cost_ns = 30 * exp(level + 0.03 * normal(seed));
        runs[i] = (struct diff_run){.run = run, .timed_run = run, .divisor = 1};
        tree_init(&runs[i].tree);
        enum side side = i < RUNS ? BEFORE : AFTER;
        double times[FUNCTION_COUNT];
        for (int function = 0; function < FUNCTION_COUNT; function++)
            times[function] = true_ns(world, function, side, level, seed);
        divide_by_samples(times, seed);
        for (int function = 0; function < FUNCTION_COUNT; function++) {
            const struct frame frame = {.id = function + 1, .name = "f"};
            uint32_t node = tree_child(&runs[i].tree, ROOT_NODE, frames_intern(&profile->frames, &frame));
            measure(&runs[i].tree.nodes[node].measures, world, function, side, (uint64_t)times[function],
                    seed);
            measures_add_sums(&runs[i].sums, &runs[i].tree.nodes[node].measures);
        }
    }
}

static void count_verdicts(struct tally *tally, const struct diff *diff, const struct world *world)
{
    const struct diff_entry *whole = &diff->upright.entries[ROOT_NODE];
    bool any_time = change_is_real(&whole->total), any_count = false, others = false;
    for (size_t i = 0; i < diff->function_count; i++) {
        const struct diff_entry *entry = &diff->functions[i].entry;
        int function = (int)diff->functions[i].function->frame->id - 1;
        bool changed = change_is_real(&entry->self) || change_is_real(&entry->total);
        any_time |= changed;
        any_count |= change_is_real(&entry->calls);
        others |= changed && function != world->slowed;
        tally->found += function == world->slowed && entry->self.verdict == VERDICT_MORE;
        tally->found += world->extra_call && function == 7 && entry->calls.verdict == VERDICT_MORE;
    }
    tally->any_time += any_time;
    tally->any_count += any_count;
    tally->others += others;
    for (size_t i = 0; i < diff->noise.count; i++)
        tally->told_to_pin += strstr(diff->noise.items[i], "taskset") != NULL;
    tally->whole += (world->extra_call ? whole->calls.verdict : whole->total.verdict) == VERDICT_MORE;
}

static struct tally try_world(struct world world)
{
    struct tally tally = {0};
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct profile profile;
        struct diff_run runs[2 * RUNS];
        struct diff diff;
        profile_init(&profile);
        simulate(runs, &profile, &world, &seed);
        diff_init(&diff, &profile, runs, (size_t[]){RUNS, RUNS},
                  &(struct diff_settings){.view.weight = &weights[WEIGHT_TIME]});
        count_verdicts(&tally, &diff, &world);
        diff_deinit(&diff);
        for (int i = 0; i < 2 * RUNS; i++)
            tree_deinit(&runs[i].tree);
        profile_deinit(&profile);
    }
    return tally;
}

static const struct world unchanged[] = {
    {.swing = 0.01, .slowed = NOBODY},
    {.swing = 0.15, .slowed = NOBODY},
    {.swing = 0.15, .slowed = NOBODY, .one_dominates = true},
    {.swing = 0.05, .slowed = NOBODY, .crowded_after = true},
    {.swing = 0.15, .slowed = NOBODY, .turn_cpus = 1},
};

START_TEST(a_program_seldom_differs_from_itself)
{
    const struct tally tally = try_world(unchanged[_i]);
    ck_assert_int_le(tally.any_time, 5);
    ck_assert_int_eq(tally.any_count, 0);
    ck_assert_int_eq(tally.told_to_pin, 0);
}
END_TEST

START_TEST(turns_show_more_on_one_core_than_on_any)
{
    struct world world = {.swing = 0.15, .slowed = 2, .slowdown = 1.12, .turn_cpus = 2};
    const struct tally unpinned = try_world(world);
    world.turn_cpus = 1;
    ck_assert_int_gt(try_world(world).found, unpinned.found);
    ck_assert_int_eq(unpinned.told_to_pin, TRIALS);
}
END_TEST

START_TEST(a_fifth_more_in_a_major_function_is_found_and_blamed_on_no_other)
{
    const struct tally tally = try_world((struct world){.swing = 0.08, .slowed = _i, .slowdown = 1.2});
    ck_assert_int_ge(tally.found, 90);
    ck_assert_int_le(tally.others, 5);
}
END_TEST

START_TEST(a_slowdown_of_all_or_of_most_is_not_put_down_to_the_machine)
{
    const struct world world = {
        .swing = 0.05, .slowed = _i ? EVERYBODY : 0, .slowdown = 1.4, .one_dominates = !_i};
    ck_assert_int_ge(try_world(world).whole, 90);
}
END_TEST

START_TEST(one_call_is_always_found_though_another_count_varies)
{
    const struct tally tally = try_world((struct world){.swing = 0.15, .slowed = NOBODY, .extra_call = true});
    ck_assert_int_eq(tally.found, TRIALS);
    ck_assert_int_eq(tally.whole, TRIALS);
}
END_TEST

enum { SMALL, LARGE, LEAF };

/* One run a side, in which SMALL and LARGE call LEAF. */
struct pair {
    double running_ns[SIDE_COUNT][LEAF], preempted_ns[SIDE_COUNT][LEAF], blocked_ns[SIDE_COUNT][LEAF];
    double threads;
};

/* Gives the change in each function's total. */
static void compare_pair(const struct pair *pair, struct change totals[LEAF + 1])
{
    struct profile profile;
    struct diff_run runs[SIDE_COUNT];
    profile_init(&profile);
    uint32_t frames[LEAF + 1];
    for (unsigned i = 0; i <= LEAF; i++)
        frames[i] = frames_intern(&profile.frames, &(struct frame){.id = i + 1, .name = "f"});
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct run *run = profile_add_run(&profile, "simulated");
        runs[side] =
            (struct diff_run){.run = run, .timed_run = run, .divisor = 1, .thread_count = pair->threads};
        struct tree *tree = &runs[side].tree;
        tree_init(tree);
        for (int caller = SMALL; caller <= LARGE; caller++) {
            uint32_t node = tree_child(tree, tree_child(tree, ROOT_NODE, frames[caller]), frames[LEAF]);
            struct measures *measures = &tree->nodes[node].measures;
            uint64_t preempted = (uint64_t)pair->preempted_ns[side][caller];
            measures_record(measures, METRIC_PREEMPTED_NS, preempted);
            uint64_t blocked = (uint64_t)pair->blocked_ns[side][caller];
            measures_record(measures, METRIC_BLOCKED_NS, blocked);
            measures_record(measures, METRIC_SELF_NS,
                            (uint64_t)pair->running_ns[side][caller] + preempted + blocked);
            measures_add_sums(&runs[side].sums, measures);
        }
    }
    struct diff diff;
    diff_init(&diff, &profile, runs, (size_t[]){1, 1},
              &(struct diff_settings){.view.weight = &weights[WEIGHT_TIME]});
    ck_assert_uint_eq(diff.function_count, LEAF + 1);
    for (size_t i = 0; i < diff.function_count; i++)
        totals[diff.functions[i].function->frame->id - 1] = diff.functions[i].entry.total;
    diff_deinit(&diff);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        tree_deinit(&runs[side].tree);
    profile_deinit(&profile);
}

START_TEST(a_change_leaves_out_preemption)
{
    struct pair pair = {.running_ns = {{50e6, 900e6}, {50e6, 2700e6}}};
    pair.preempted_ns[_i][SMALL] = pair.preempted_ns[_i][LARGE] = 2000e6;
    struct change totals[LEAF + 1];
    compare_pair(&pair, totals);
    ck_assert_int_eq(totals[LARGE].verdict, VERDICT_MORE);
    ck_assert_double_eq_tol(totals[LARGE].ratio, 3, 0.01);
    ck_assert_int_eq(totals[SMALL].verdict, VERDICT_SAME);
    ck_assert_double_eq(change_difference(&totals[SMALL]), 0);
}
END_TEST

static const struct {
    struct pair pair;
    enum verdict verdict; /* of SMALL */
} lone_runs[] = {
    {{.running_ns = {{40e6, 60e6}, {100e6, 60e6}}}, VERDICT_SAME}, /* a neighbour took its cache */
    {{.running_ns = {{5e3, 10e6}, {8e6, 10e6}}}, VERDICT_SAME},    /* a hypervisor took its processor */
    {{.running_ns = {{1e6, 9e9}, {80e6, 9e9}}}, VERDICT_SAME},     /* for longer, in a long run */
    {{.running_ns = {{40e6, 60e6}, {160e6, 60e6}}}, VERDICT_MORE},
    {{.running_ns = {{40e6, 60e6}, {100e6, 150e6}}}, VERDICT_MORE},
    {{.running_ns = {{160e6, 60e6}, {40e6, 60e6}}}, VERDICT_LESS},
    /* Only with several threads can SMALL have waited for a preempted LARGE. */
    {{{{9e6, 60e6}, {9e6, 60e6}}, {{0, 0}, {0, 200e6}}, {{0, 0}, {500e6, 0}}, .threads = 4}, VERDICT_SAME},
    {{{{9e6, 60e6}, {9e6, 60e6}}, {{0, 0}, {0, 200e6}}, {{0, 0}, {500e6, 0}}, .threads = 1}, VERDICT_MORE},
    {{{{9e6, 60e6}, {9e6, 60e6}}, {{0, 0}, {0, 2e6}}, {{0, 0}, {500e6, 0}}, .threads = 4}, VERDICT_MORE},
};

START_TEST(one_run_a_side_shows_only_a_gross_change)
{
    struct change totals[LEAF + 1];
    compare_pair(&lone_runs[_i].pair, totals);
    ck_assert_int_eq(totals[SMALL].verdict, lone_runs[_i].verdict);
}
END_TEST

START_TEST(a_time_too_small_to_measure_gives_only_a_bound)
{
    struct change totals[LEAF + 1];
    compare_pair(&(struct pair){.running_ns = {{2, 100e6}, {100e6, 100e6}}}, totals);
    ck_assert_int_eq(totals[SMALL].verdict, VERDICT_MORE);
    ck_assert_str_eq(diff_format_change(&totals[SMALL]).text, ">x256");
}
END_TEST

static bool is_significant(const double values[2 * RUNS], double grain, const struct gauge *gauge)
{
    const struct series series = {values, (size_t[]){RUNS, RUNS}, grain, .jitter = 0.01, .usual_error = 0.02};
    const struct estimate estimate = estimate_shift(&series, gauge);
    return fabs(estimate.shift) > estimate_margin(&estimate, 0.005);
}

START_TEST(a_few_samples_against_none_are_chance)
{
    ck_assert(!is_significant((double[]){0, 0, 0, 0, 0, 1, 1, 1, 1, 1}, 1, &(struct gauge){0}));
    ck_assert(is_significant((double[]){0, 0, 0, 0, 0, 9, 9, 9, 9, 9}, 1, &(struct gauge){0}));
}
END_TEST

/* Recorded: the function is 20% slower after, and a neighbour was busy in the first run of each side. */
START_TEST(calm_runs_count_for_more)
{
    static const double values[] = {22.8, 16.3, 12.2, 12.8, 12.9, 28.9, 15.6, 15.3, 15.2, 15.0};
    static const double rest[] = {52.7, 44.4, 41.2, 42.0, 41.7, 54.7, 41.6, 42.0, 41.7, 43.3};
    double levels[LENGTH(rest)];
    for (int i = 0; i < LENGTH(rest); i++)
        levels[i] = log(rest[i]);
    ck_assert(is_significant(values, 0, &(struct gauge){levels, 1, 0.7, .calm = 0.1, .side_error = 0.02}));
}
END_TEST

START_TEST(margins_are_just_above_students_quantiles)
{
    static const struct {
        double degrees, probability, quantile;
    } known[] = {{8, 0.05, 2.306}, {8, 0.001, 5.041}, {20, 0.01, 2.845}, {120, 0.001, 3.373}};
    for (int i = 0; i < LENGTH(known); i++) {
        double margin = estimate_margin(&(struct estimate){.error = 1, .degrees = known[i].degrees},
                                        known[i].probability);
        ck_assert_double_ge(margin, known[i].quantile - 0.001);
        ck_assert_double_le(margin, known[i].quantile * 1.02);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_program_seldom_differs_from_itself, 0, LENGTH(unchanged));
    tcase_add_loop_test(tests, a_fifth_more_in_a_major_function_is_found_and_blamed_on_no_other, 0, 2);
    tcase_add_loop_test(tests, a_slowdown_of_all_or_of_most_is_not_put_down_to_the_machine, 0, 2);
    tcase_add_test(tests, one_call_is_always_found_though_another_count_varies);
    tcase_add_loop_test(tests, a_change_leaves_out_preemption, BEFORE, SIDE_COUNT);
    tcase_add_loop_test(tests, one_run_a_side_shows_only_a_gross_change, 0, LENGTH(lone_runs));
    tcase_add_test(tests, a_time_too_small_to_measure_gives_only_a_bound);
    tcase_add_test(tests, a_few_samples_against_none_are_chance);
    tcase_add_test(tests, calm_runs_count_for_more);
    tcase_add_test(tests, turns_show_more_on_one_core_than_on_any);
    tcase_add_test(tests, margins_are_just_above_students_quantiles);
}
