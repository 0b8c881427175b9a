/* The figures here come from runs of several programs on a shared virtual machine. tests/bench/diff.sh
 * shows what they lead to. */
#include "post/diff/noise.h"

#include "post/diff/schedule.h"
#include "post/support/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double usual_error = 0.02;
static const double side_error = 0.02;
static const double drift = 0.15;
static const double count_drift = 1;

/* The hooks are timed at two moments of a run, which says less than the rest of the program does. */
static const double rough_side_error = 0.03;
static const double rough_drift = 1;

/* Small times go astray by the layout of memory, and by where the first estimates put a few samples. */
static const double side_jitter_share = 0.0025;
static const double most_side_jitter_ns = 500e3;

/* One or two runs may all fall in a slow phase, or lose some time to a hypervisor, and no spread shows it. A
 * busy neighbour can nearly double a function's time while it leaves the others alone. */
static const double least_factors[ENOUGH_RUNS] = {[1] = 2, [2] = 1.5};
static const double least_difference_ns = 10e6;

/* An interrupt or a few page faults. */
static const double jitter_ns = 30e3;

/* A preemption inside a hook can be charged to the call beside the one that it made longer. */
static const double time_slice_ns = 4e6;

/* A neighbour on the same core slows one function not at all, and another twice as much as the average. */
static const double slope_error = 0.7;

/* A run in which the rest of the program took this much longer than in its side's best counts half. */
static const double calm_level = 0.1;

/* Even a wait follows the machine a little, since it is often for another thread's work. */
static const double least_following = 0.3;

bool diff_is_share(const struct diff *diff, enum metric metric)
{
    return diff->settings.normalisation == NORMALISE_SHARE && metric == diff->settings.view.weight->metric;
}

static size_t fewest_runs(const struct diff *diff)
{
    return least_number(diff->run_counts[BEFORE], diff->run_counts[AFTER]);
}

bool diff_has_few_runs(const struct diff *diff)
{
    return fewest_runs(diff) < ENOUGH_RUNS;
}

double diff_least_factor(const struct diff *diff, enum metric metric)
{
    return diff_has_few_runs(diff) && !metric_is_exact(metric) ? least_factors[fewest_runs(diff)] : 1;
}

static bool is_time(enum metric metric)
{
    return (metric >= METRIC_SELF_NS && metric <= METRIC_PREEMPTED_NS) || metric == METRIC_CONTENTION_NS;
}

/* Some formats do not say what a sample weighs, but all their values are multiples of it. */
static double common_divisor(const struct rows *rows, enum metric metric)
{
    uint64_t divisor = 0;
    for (size_t run = 0; run < rows->run_count; run++) {
        const struct tree *tree = &rows->diff->runs[run].tree;
        for (uint32_t i = 0; i < tree->count && divisor != 1; i++) {
            for (uint64_t value = tree->nodes[i].measures.values[metric]; value;) {
                uint64_t rest = divisor % value;
                divisor = value;
                value = rest;
            }
        }
    }
    return (double)divisor;
}

/* The greatest among the runs. */
static double recorded_sample_ns(const struct rows *rows)
{
    double most = 0;
    for (size_t i = 0; i < rows->run_count; i++) {
        const struct run *run = rows->diff->runs[i].timed_run;
        double ns = 0, samples = 0;
        for (const struct thread *thread = run->threads; thread; thread = thread->next) {
            ns += 1e3 * (double)thread->sums.values[METRIC_SAMPLE_US];
            samples += (double)thread->sums.values[METRIC_SAMPLES];
        }
        most = fmax(most, samples > 0 && ns > 0 ? ns / samples
                          : run->sampling.hz    ? 1e9 / run->sampling.hz
                                                : 0);
    }
    return most;
}

static double find_grain(const struct noise *noise)
{
    const struct view *view = noise->rows->view;
    if (metric_is_exact(noise->metric))
        return 0;
    if (!noise->all_sampled)
        return recorded_sample_ns(noise->rows);
    if (view_sum(view, METRIC_SAMPLES))
        return (double)view_sum(view, noise->metric) / (double)view_sum(view, METRIC_SAMPLES);
    /* Round numbers are no sign of few samples, so a count of them is taken at its word. */
    const struct weight amount = amount_weight(view->profile);
    if (noise->metric == METRIC_AMOUNT && strcmp(amount.name, weights[WEIGHT_SAMPLES].name) == 0)
        return fmin((double)weight_divisor(&amount), common_divisor(noise->rows, noise->metric));
    return common_divisor(noise->rows, noise->metric);
}

static double find_hooks_share(const struct rows *rows)
{
    double hooks = 0, all = 0;
    for (size_t i = 0; i < rows->run_count && !rows->view->settings.raw_times; i++) {
        const struct run_sampling *sampling = &rows->diff->runs[i].timed_run->sampling;
        hooks += (double)sampling->profiler_samples;
        all += (double)sampling->profiler_samples + (double)sampling->samples;
    }
    return all > 0 ? hooks / all : 0;
}

/* Other programs that take the processor also take its caches, for as long as they run. */
static double find_crowding(const struct view *view)
{
    double preempted = (double)view_sum(view, METRIC_PREEMPTED_NS);
    return preempted > 0 ? preempted / (preempted + (double)view_sum(view, METRIC_CPU_NS)) : 0;
}

/* While a thread is preempted, all the others may be waiting for it. */
static double find_held_up(const struct rows *rows)
{
    double most = 0;
    for (size_t i = 0; i < rows->run_count; i++) {
        const struct diff_run *run = &rows->diff->runs[i];
        most = fmax(most, (run->thread_count - 1) * (double)run->sums.values[METRIC_PREEMPTED_NS]);
    }
    return most;
}

/* Several runs show a stray time slice by their spread. */
static double find_jitter_ns(const struct rows *rows)
{
    double preempted = (double)view_sum(rows->view, METRIC_PREEMPTED_NS);
    return jitter_ns + (diff_has_few_runs(rows->diff) ? fmin(time_slice_ns, preempted) : 0);
}

/* The runtime times its own hooks in every run. They are the same code on both sides. */
static double *find_hook_levels(const struct rows *rows)
{
    double *levels = allocate(rows->run_count, sizeof(*levels));
    for (size_t i = 0; i < rows->run_count; i++) {
        const struct run *run = rows->diff->runs[i].timed_run;
        if (!(run->timed_cost_ns > 0 && isfinite(run->timed_cost_ns))) {
            free(levels);
            return NULL;
        }
        levels[i] = log(run->timed_cost_ns);
    }
    return levels;
}

void noise_init(struct noise *noise, const struct rows *rows, enum metric metric, const double *divisors)
{
    *noise = (struct noise){
        .rows = rows,
        .metric = metric,
        .is_share = diff_is_share(rows->diff, metric),
        .all_sampled = !is_time(metric),
        .crowding = find_crowding(rows->view),
        .shares_phases = find_schedule(rows->diff) == SCHEDULE_TURNS_ON_ONE_CPU,
        .hooks_share = find_hooks_share(rows),
        .hook_levels = find_hook_levels(rows),
    };
    for (size_t i = 0; i < rows->run_count; i++) {
        noise->unit = fmax(noise->unit, 1 / divisors[i]);
        noise->all_sampled |= rows->diff->runs[i].timed_run->is_imported;
    }
    if (is_time(metric))
        noise->side_jitter =
            noise->unit * fmin(most_side_jitter_ns, side_jitter_share * (double)view_sum(rows->view, metric) /
                                                        (double)rows->run_count);
    if (is_time(metric) && !noise->is_share)
        noise->least_difference = noise->unit * least_difference_ns;
    if ((metric == METRIC_SELF_NS || metric == METRIC_BLOCKED_NS) && !noise->is_share &&
        diff_has_few_runs(rows->diff))
        noise->held_up = noise->unit * find_held_up(rows);
    noise->grain = noise->unit * find_grain(noise);
}

void noise_deinit(struct noise *noise)
{
    free(noise->hook_levels);
}

static struct measures sums_of(const struct rows *rows, size_t cell)
{
    uint32_t row = (uint32_t)cell_row(cell);
    if (row >= rows->view->node_count)
        return cell_is_total(cell) ? row_function(rows, row)->total : row_function(rows, row)->measures;
    return cell_is_total(cell) ? view_total(rows->view, row) : rows->view->nodes[row].measures;
}

static bool is_total_sampled(const struct rows *rows, size_t row)
{
    return row < rows->view->node_count ? rows->view->places[row].sampled
                                        : row_function(rows, row)->total_sampled;
}

/* Waits are measured, so only this part of a time has sampling error or follows the machine's speed. */
static double running_part(const struct noise *noise, const struct measures *sums)
{
    double running = (double)sums->values[METRIC_CPU_NS], blocked = (double)sums->values[METRIC_BLOCKED_NS];
    if (noise->metric == METRIC_BLOCKED_NS || noise->metric == METRIC_PREEMPTED_NS ||
        noise->metric == METRIC_CONTENTION_NS)
        return 0;
    return noise->metric == METRIC_SELF_NS && blocked > 0 ? running / (running + blocked) : 1;
}

/* Where a clock gives a total, samples still decide what of it the callees take. */
static double sampled_part(const struct noise *noise, size_t row, bool total)
{
    const struct measures own = sums_of(noise->rows, self_cell(row));
    if (own.marks & MARK_UNINSTRUMENTED ||
        (total ? is_total_sampled(noise->rows, row) : own.marks & MARK_SELF_SAMPLED))
        return 1;
    double all = (double)sums_of(noise->rows, total_cell(row)).values[METRIC_CPU_NS];
    bool is_divided = !total && own.marks & MARK_SELF_ESTIMATED && all > 0;
    return is_divided ? 1 - (double)own.values[METRIC_CPU_NS] / all : 0;
}

static double grain_of(const struct noise *noise, size_t cell)
{
    if (noise->all_sampled || noise->grain == 0)
        return noise->grain;
    const struct measures sums = sums_of(noise->rows, cell);
    /* Where few samples divide a long time, each stands for more than its period. */
    double own_grain = noise->grain;
    if (measures_know(&sums, METRIC_SAMPLES))
        own_grain = fmax(own_grain, noise->unit * (double)sums.values[METRIC_CPU_NS] /
                                        ((double)sums.values[METRIC_SAMPLES] + 1));
    /* Samples also decide how much of an estimated time the hooks took. */
    double hooks_grain = sums.marks & (SELF_MARKS | TOTAL_MARKS) ? noise->grain * noise->hooks_share : 0;
    return running_part(noise, &sums) *
           fmax(own_grain * sampled_part(noise, cell_row(cell), cell_is_total(cell)), hooks_grain);
}

struct series noise_series(const struct noise *noise, size_t cell, const double *values)
{
    struct series series = {.values = values, .counts = noise->rows->diff->run_counts};
    if (metric_is_exact(noise->metric)) {
        series.jitter = noise->unit;
        return series;
    }
    series.grain = grain_of(noise, cell);
    series.jitter = noise->unit * (is_time(noise->metric) ? find_jitter_ns(noise->rows) : 1) / 2;
    series.usual_error = usual_error;
    series.side_jitter = noise->side_jitter;
    return series;
}

struct gauge noise_gauge(const struct noise *noise, size_t cell, const double *levels)
{
    const struct measures sums = sums_of(noise->rows, cell);
    /* Such a count varies with a seed or with timing, and nothing says that the next runs are alike. */
    if (metric_is_exact(noise->metric))
        return (struct gauge){.levels = levels, .slope_error = slope_error, .drift = count_drift};
    bool is_rough = levels == noise->hook_levels;
    double lasting = is_rough ? rough_drift : drift;
    return (struct gauge){
        .levels = levels,
        .slope = noise->is_share ? 0 : running_part(noise, &sums),
        .slope_error =
            slope_error * (noise->is_share ? 1 : fmax(least_following, running_part(noise, &sums))),
        .calm = is_rough ? 0 : calm_level,
        .side_error = is_rough ? rough_side_error : side_error,
        .drift = noise->shares_phases ? 0 : lasting + noise->crowding,
    };
}
