#include "post/diff/comparison.h"

#include "post/diff/noise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The chance of any false finding in a diff, were the noise as the model has it. */
static const double time_risk = 0.04;
static const double count_risk = 0.001;

/* Once a function is known to have changed, its paths and its other time each take this risk. */
static const double follow_up_risk = 0.01;

/* A time below this share of the whole is not tested, and the rest is no gauge below the next. */
static const double least_share = 0.002;
static const double least_gauge_share = 0.05;

/* Were the other functions made faster, one that stayed the same would seem slower beside them. So this
 * part of a change must show without any gauge. */
static const double least_raw_part = 0.25;

/* A function whose count changes by less than this share can show how the machine's speed has changed. */
static const double steady_count = 0.02;

/* Changes below a caller must amount to this part of its time to count as a change of its own. */
static const double least_inherited = 0.02;

/* With few runs, a change must come to this part of the whole. A change in self time must also show in the
 * total, to the next part: otherwise the time may only have been divided differently. */
static const double least_gross_share = 0.2;
static const double least_shown_in_total = 0.5;

/* The tests fall into families, each with a part of the risk that its members divide by their size. */
enum family { WHOLE, FUNCTION_SELF, FUNCTION_TOTAL, PATH_SELF, PATH_TOTAL, FAMILY_COUNT };
static const double family_parts[FAMILY_COUNT] = {0.1, 0.5, 0.3, 0.05, 0.05};

struct judge {
    const struct rows *rows;
    size_t cell_count;
    struct change *changes; /* for each cell */
    struct noise noise;
    bool is_exact;
    /* These three are tallies; see rows.h. */
    double *judged;   /* normalised, and without preemption */
    double *steady;   /* the running time of what has not changed; NULL if there is no such gauge */
    double *blocked;  /* normalised; NULL unless threads may have held each other up */
    double *divisors; /* for each run */
    double *levels;   /* room for a gauge */
    double whole;
    double family_sizes[FAMILY_COUNT];
};

/* Returns whether all the runs of the side agree. */
static bool average(const struct judge *judge, double *tally, size_t cell, enum side side, double *mean)
{
    const size_t *counts = judge->rows->diff->run_counts;
    const double *values = tally_values(judge->rows, tally, cell) + first_run(counts, side);
    double sum = 0;
    bool agree = true;
    for (size_t run = 0; run < counts[side]; run++) {
        sum += values[run];
        agree &= values[run] == values[0];
    }
    *mean = agree ? values[0] : sum / (double)counts[side];
    return agree;
}

static double ratio_of(double before, double after)
{
    return before == after ? 1 : before > 0 ? after / before : INFINITY;
}

static void normalise(const struct judge *judge, double *tally)
{
    for (size_t i = 0; i < judge->cell_count * judge->rows->run_count; i++)
        tally[i] /= judge->divisors[i % judge->rows->run_count];
}

static void note_values(struct judge *judge)
{
    for (size_t cell = 0; cell < judge->cell_count; cell++) {
        struct change *change = &judge->changes[cell];
        *change = (struct change){.least_ratio = 1, .verdict = VERDICT_SAME, .is_exact = judge->is_exact};
        for (enum side side = BEFORE; side < SIDE_COUNT; side++)
            change->is_exact &= average(judge, judge->judged, cell, side, &change->values[side]);
        change->ratio = ratio_of(change->values[BEFORE], change->values[AFTER]);
    }
}

/* The runs agree by luck on some of the many rare paths below one whose count varies. */
static void spread_doubt(struct judge *judge)
{
    const struct view *view = judge->rows->view;
    for (uint32_t node = 1; node < view->node_count; node++) {
        if (judge->changes[self_cell(view->nodes[node].parent)].is_exact)
            continue;
        for (size_t cell = self_cell(node); cell <= total_cell(node); cell++)
            judge->changes[cell].is_exact &= judge->changes[cell].ratio == 1;
    }
}

static enum family family_of(const struct judge *judge, size_t cell)
{
    if (cell_row(cell) == ROOT_NODE)
        return WHOLE;
    if (cell_row(cell) >= judge->rows->view->node_count)
        return cell_is_total(cell) ? FUNCTION_TOTAL : FUNCTION_SELF;
    return cell_is_total(cell) ? PATH_TOTAL : PATH_SELF;
}

/* Its claim on its family's risk, or 0 if it needs no test. */
static double size_of(const struct judge *judge, size_t cell)
{
    if (judge->is_exact)
        return !judge->changes[cell].is_exact;
    const double *values = judge->changes[cell].values;
    double size = fmax(values[BEFORE], values[AFTER]);
    return size >= least_share * judge->whole ? size : 0;
}

static void size_families(struct judge *judge)
{
    judge->whole = size_of(judge, total_cell(ROOT_NODE));
    for (size_t cell = 0; cell < judge->cell_count; cell++)
        judge->family_sizes[family_of(judge, cell)] += size_of(judge, cell);
}

/* How long the unchanged rest of the program ran in each run, or NULL if too little is left of it. */
static const double *gauge_by_rest(const struct judge *judge, size_t cell)
{
    if (!judge->steady)
        return NULL;
    const double *all = tally_values(judge->rows, judge->steady, total_cell(ROOT_NODE));
    const double *own = tally_values(judge->rows, judge->steady, cell);
    for (size_t run = 0; run < judge->rows->run_count; run++) {
        double rest = (all[run] - own[run]) / judge->divisors[run];
        if (!(rest > least_gauge_share * all[run] / judge->divisors[run]))
            return NULL;
        judge->levels[run] = log(rest);
    }
    return judge->levels;
}

/* What a change must exceed for want of runs. With enough of them it is nothing. */
struct threshold {
    double shift; /* the logarithm of a ratio */
    double difference;
};

/* The part of a change that may be waiting for a thread that had no processor. */
static double held_up(const struct judge *judge, size_t cell)
{
    double means[SIDE_COUNT] = {0};
    for (enum side side = BEFORE; side < SIDE_COUNT && judge->blocked; side++)
        average(judge, judge->blocked, cell, side, &means[side]);
    return fmin(fabs(means[AFTER] - means[BEFORE]), judge->noise.held_up);
}

static struct threshold threshold_of(const struct judge *judge, size_t cell)
{
    double factor = diff_least_factor(judge->rows->diff, judge->noise.metric);
    const struct change *whole = &judge->changes[total_cell(ROOT_NODE)];
    if (factor == 1)
        return (struct threshold){0};
    /* A single function suffers more from a neighbour than a whole program does. */
    if (cell_row(cell) != ROOT_NODE && !judge->noise.is_share && !change_is_real(whole))
        factor++;
    /* Time that a hypervisor steals shows only on a clock, and not in samples. */
    if (judge->noise.all_sampled)
        return (struct threshold){log(factor), 0};
    double smaller = fmin(whole->values[BEFORE], whole->values[AFTER]);
    return (struct threshold){log(factor), fmax(judge->noise.least_difference, least_gross_share * smaller) +
                                               held_up(judge, cell)};
}

static bool clears(const struct judge *judge, size_t cell, struct threshold threshold)
{
    double difference = change_difference(&judge->changes[cell]);
    return threshold.shift == 0 ||
           (fabs(difference) > threshold.difference &&
            change_difference(&judge->changes[total_cell(cell_row(cell))]) / difference >
                least_shown_in_total);
}

/* Time stolen from one run can multiply a small mean, so most runs must show a change of that kind. */
static bool is_typical(const struct series *series, const struct change *change)
{
    enum side greater = change_difference(change) > 0 ? AFTER : BEFORE;
    if (fabs(change_difference(change)) < change->values[greater] / 2)
        return true;
    const double *values = series->values + first_run(series->counts, greater);
    double least = change->values[greater] - (1 - least_raw_part) * fabs(change_difference(change));
    size_t showing = 0;
    for (size_t run = 0; run < series->counts[greater]; run++)
        showing += values[run] > least;
    return 2 * showing > series->counts[greater];
}

/* Keeps what an earlier gauge found, unless this one is surer. */
static void test_by_gauge(const struct judge *judge, size_t cell, const double *levels, double risk)
{
    const struct series series =
        noise_series(&judge->noise, cell, tally_values(judge->rows, judge->judged, cell));
    const struct gauge gauge = noise_gauge(&judge->noise, cell, levels);
    struct estimate estimate = estimate_shift(&series, &gauge);
    /* The hooks are too rough a gauge to do more than explain a change away. */
    if (levels == judge->noise.hook_levels && estimate.shift / estimate.raw_shift > 1)
        estimate.shift = estimate.raw_shift;
    const struct threshold threshold = threshold_of(judge, cell);
    double margin = fmax(estimate_margin(&estimate, risk), threshold.shift);
    double beyond = fabs(estimate.shift) - margin;
    struct change *change = &judge->changes[cell];
    double before = change->values[BEFORE], after = change->values[AFTER];
    change->detectable = fmin(change->detectable, fmax(expm1(margin), threshold.difference / before));
    if (!(beyond > fabs(log(change->least_ratio))) || estimate.raw_shift / estimate.shift < least_raw_part ||
        (after - before) * estimate.shift <= 0 || !clears(judge, cell, threshold) ||
        !is_typical(&series, change))
        return;

    /* The estimate's offset understates a change of something small, which is then best given as it is. */
    bool is_small = fmin(before, after) < 10 * (series.grain + series.jitter);
    change->ratio = is_small || judge->is_exact ? ratio_of(before, after) : exp(estimate.shift);
    change->verdict = estimate.shift > 0 ? VERDICT_MORE : VERDICT_LESS;
    change->least_ratio = exp(copysign(fmin(beyond, fabs(log(change->ratio))), estimate.shift));
}

/* The rest of the program is the finer gauge, but only the hooks can show that all of it became slower. */
static void test(const struct judge *judge, size_t cell, double risk)
{
    const double *rest = gauge_by_rest(judge, cell);
    if (rest)
        test_by_gauge(judge, cell, rest, risk * 0.75);
    test_by_gauge(judge, cell, judge->noise.hook_levels, rest ? risk * 0.25 : risk);
}

static double part_of_risk(const struct judge *judge, size_t cell)
{
    enum family family = family_of(judge, cell);
    double size = size_of(judge, cell);
    return size > 0 ? family_parts[family] * size / judge->family_sizes[family] : 0;
}

static bool have_same_values(const struct change *a, const struct change *b)
{
    return a->values[BEFORE] == b->values[BEFORE] && a->values[AFTER] == b->values[AFTER];
}

/* The other cell of the same row. */
static size_t other_cell(size_t cell)
{
    return cell_is_total(cell) ? cell - 1 : cell + 1;
}

static void set_undetected(struct change *change)
{
    change->verdict = VERDICT_SAME;
    change->least_ratio = 1;
    change->detectable = INFINITY;
}

static void judge_cell(const struct judge *judge, size_t cell)
{
    struct change *change = &judge->changes[cell];
    change->ratio = ratio_of(change->values[BEFORE], change->values[AFTER]);
    if (change->is_exact) {
        change->least_ratio = change->ratio;
        change->verdict = change->ratio > 1 ? VERDICT_MORE : change->ratio < 1 ? VERDICT_LESS : VERDICT_SAME;
        return;
    }
    set_undetected(change);
    /* Two tests of the same figures run only one risk. */
    double part = part_of_risk(judge, cell);
    if (have_same_values(change, &judge->changes[other_cell(cell)]))
        part += part_of_risk(judge, other_cell(cell));
    if (part > 0)
        test(judge, cell, part * (judge->is_exact ? count_risk : time_risk));
}

static void judge_cells(const struct judge *judge)
{
    for (size_t cell = 0; cell < judge->cell_count; cell++)
        judge_cell(judge, cell);
}

static bool count_moved(const struct change *calls, uint32_t row)
{
    return calls && change_is_real(&calls[self_cell(row)]) &&
           fabs(calls[self_cell(row)].ratio - 1) > steady_count;
}

/* Returns whether any node is newly left out. Code without hooks goes with the function that called it. */
static bool leave_out_changed(const struct judge *judge, const struct change *calls, bool *left_out)
{
    const struct view *view = judge->rows->view;
    bool any = false;
    for (uint32_t node = 1; node < view->node_count; node++) {
        uint32_t function = judge->rows->function_rows[node];
        uint32_t row = function == NO_ROW ? node : function;
        const struct change *total = &judge->changes[total_cell(row)];
        bool is_leaf =
            view_total_value(view, node, METRIC_CALLS) == view->nodes[node].measures.values[METRIC_CALLS];
        bool changed = count_moved(calls, row) || change_is_real(&judge->changes[self_cell(row)]) ||
                       (view_knows(view, METRIC_CALLS) && is_leaf && change_is_real(total)) ||
                       (view_uninstrumented(view, node) && left_out[view->nodes[node].parent]);
        any |= changed && !left_out[node];
        left_out[node] |= changed;
    }
    return any;
}

/* A function that changed would pass for a slower machine in the tests of the others, so those are
 * repeated without it. */
static void judge_against_rest(struct judge *judge, const struct change *calls)
{
    const struct rows *rows = judge->rows;
    bool is_wall = judge->noise.metric == METRIC_SELF_NS;
    enum metric running =
        is_wall && diff_knows(rows->diff, METRIC_CPU_NS) ? METRIC_CPU_NS : judge->noise.metric;

    SCOPED_FREE bool *left_out = allocate(rows->view->node_count, sizeof(*left_out));
    for (int round = 0; round < 2 && (leave_out_changed(judge, calls, left_out) || round == 0); round++) {
        free(judge->steady);
        judge->steady = rows_tally_steady(rows, running, left_out);
        judge_cells(judge);
    }
}

/* For a cell that there is a reason to look at, which so takes a risk of its own. */
static void test_alone(const struct judge *judge, size_t cell)
{
    test(judge, cell, judge->is_exact ? count_risk : follow_up_risk);
}

static void test_named(const struct judge *judge, const bool *named)
{
    for (size_t cell = self_cell(judge->rows->view->node_count); cell < judge->cell_count; cell++)
        if (named[row_frame(judge->rows, cell_row(cell))] && !judge->changes[cell].is_exact)
            test_alone(judge, cell);
}

/* Looks again at a cell if a related one has been found to change in the same direction. */
static void follow_up(const struct judge *judge, size_t cell, size_t related)
{
    struct change *change = &judge->changes[cell];
    const struct change *found = &judge->changes[related];
    if (change_is_real(change) || !change_is_real(found) || size_of(judge, cell) == 0 ||
        change_difference(change) * change_difference(found) <= 0)
        return;
    if (have_same_values(change, found))
        *change = *found;
    else
        test_alone(judge, cell);
}

/* A finding leads from a path to its function, from there to that function's other cell, and back to all its
 * paths. These tests add no risk to a diff in which nothing changed. */
static void follow_findings(const struct judge *judge)
{
    const uint32_t *functions = judge->rows->function_rows;
    uint32_t node_count = judge->rows->view->node_count;
    for (uint32_t node = 1; node < node_count; node++) {
        if (functions[node] != NO_ROW) {
            follow_up(judge, self_cell(functions[node]), self_cell(node));
            follow_up(judge, total_cell(functions[node]), total_cell(node));
        }
    }
    for (size_t cell = self_cell(node_count); cell < judge->cell_count; cell++)
        follow_up(judge, cell, other_cell(cell));
    for (uint32_t node = 1; node < node_count; node++) {
        if (functions[node] != NO_ROW) {
            follow_up(judge, self_cell(node), self_cell(functions[node]));
            follow_up(judge, total_cell(node), total_cell(functions[node]));
        }
    }
}

/* What of a row's value has been shown to change, and at least how much. */
struct proven {
    double likely, least;
};

/* The part of a cell's change that falls on `path_cell`, which is that cell or one of its
 * function's paths. */
static struct proven proven_in(const struct judge *judge, size_t cell, size_t path_cell)
{
    const struct change *change = &judge->changes[cell];
    if (!change_is_real(change))
        return (struct proven){0};
    double part = change_difference(&judge->changes[path_cell]);
    if (change->is_exact || change->values[BEFORE] == 0 || change_difference(change) == 0)
        return (struct proven){part, part};
    double scale = change->values[BEFORE] * part / change_difference(change);
    return (struct proven){scale * (change->ratio - 1), scale * (change->least_ratio - 1)};
}

static void add_proven(struct proven *sum, struct proven more)
{
    sum->likely += more.likely;
    sum->least += more.least;
}

static void inherit(const struct judge *judge, size_t row, struct proven below)
{
    struct change *total = &judge->changes[total_cell(row)];
    double before = total->values[BEFORE];
    if (total->is_exact || change_is_real(total) || below.likely == 0 || before == 0)
        return;
    if (!judge->is_exact && (fabs(below.likely) < least_inherited * before ||
                             change_difference(total) / below.likely < least_raw_part))
        return;
    total->verdict = below.likely > 0 ? VERDICT_MORE : VERDICT_LESS;
    total->ratio = fmax(0, 1 + below.likely / before);
    total->least_ratio = below.least * below.likely > 0 ? fmax(0, 1 + below.least / before) : 1;
}

/* A total is noisier than its steady parts. It has changed by as much as they have been shown to. */
static void inherit_findings(const struct judge *judge)
{
    const struct rows *rows = judge->rows;
    SCOPED_FREE struct proven *below = allocate(rows->count, sizeof(*below));
    for (uint32_t node = rows->view->node_count; node-- > 0;) {
        uint32_t function = rows->function_rows[node];
        struct change *total = &judge->changes[total_cell(node)];
        add_proven(&below[node],
                   proven_in(judge, self_cell(function == NO_ROW ? node : function), self_cell(node)));
        if (change_is_real(total) && !judge->is_exact)
            below[node] = proven_in(judge, total_cell(node), total_cell(node));
        inherit(judge, node, below[node]);
        if (node != ROOT_NODE)
            add_proven(&below[rows->view->nodes[node].parent], below[node]);
        if (function != NO_ROW && rows->outermost[node].of_all)
            add_proven(&below[function], below[node]);
    }
    for (size_t row = rows->view->node_count; row < rows->count; row++)
        inherit(judge, row, below[row]);
}

/* A value below the resolution of its measurement is not known to any factor. */
static void bound_ratio(const struct judge *judge, size_t cell)
{
    struct change *change = &judge->changes[cell];
    if (change->verdict != VERDICT_MORE || !judge->rows->facts[cell_row(cell)].present[BEFORE])
        return;
    const struct series series = noise_series(&judge->noise, cell, NULL);
    double resolution = series.grain + series.jitter + series.side_jitter;
    if (change->values[BEFORE] >= resolution || change->values[AFTER] <= resolution)
        return;
    change->is_bound = true;
    change->ratio = fmin(change->ratio, change->values[AFTER] / resolution);
    change->least_ratio = fmin(change->least_ratio, change->ratio);
}

/* A lower bound cannot show that its side is the faster one. A share may be off either way. */
static void respect_open_ends(const struct judge *judge, size_t cell)
{
    bool is_share = judge->noise.is_share;
    const struct row_facts *facts = &judge->rows->facts[is_share ? ROOT_NODE : cell_row(cell)];
    struct change *change = &judge->changes[cell];
    memcpy(change->open_ended, cell_is_total(cell) || is_share ? facts->open_total : facts->open_self,
           sizeof(change->open_ended));
    if (is_share ? change_is_open(change)
                 : change->open_ended[change->verdict == VERDICT_MORE ? BEFORE : AFTER])
        set_undetected(change);
}

static void load_values(struct judge *judge, enum metric metric)
{
    const struct rows *rows = judge->rows;
    judge->judged = rows_tally(rows, metric, metric == METRIC_SELF_NS ? METRIC_PREEMPTED_NS : METRIC_COUNT);
    const double *wholes = tally_values(rows, judge->judged, total_cell(ROOT_NODE));
    for (size_t run = 0; run < rows->run_count; run++)
        judge->divisors[run] =
            diff_is_share(rows->diff, metric) ? fmax(1, wholes[run]) : rows->diff->runs[run].divisor;
    normalise(judge, judge->judged);
    note_values(judge);
    noise_init(&judge->noise, rows, metric, judge->divisors);
    if (judge->noise.held_up > 0) {
        judge->blocked = rows_tally(rows, METRIC_BLOCKED_NS, METRIC_COUNT);
        normalise(judge, judge->blocked);
    }
}

struct change *compare_metric(const struct rows *rows, enum metric metric, const struct change *calls,
                              const bool *named)
{
    struct judge judge = {
        .rows = rows,
        .cell_count = 2 * rows->count,
        .changes = allocate(2 * rows->count, sizeof(struct change)),
        .is_exact = metric_is_exact(metric),
        .divisors = allocate(rows->run_count, sizeof(double)),
        .levels = allocate(rows->run_count, sizeof(double)),
    };
    load_values(&judge, metric);
    if (judge.is_exact)
        spread_doubt(&judge);
    size_families(&judge);
    if (judge.is_exact || judge.noise.is_share)
        judge_cells(&judge);
    else
        judge_against_rest(&judge, calls);
    if (named)
        test_named(&judge, named);
    follow_findings(&judge);
    if (!judge.noise.is_share)
        inherit_findings(&judge);
    for (size_t cell = 0; cell < judge.cell_count && !judge.is_exact; cell++) {
        respect_open_ends(&judge, cell);
        bound_ratio(&judge, cell);
    }

    noise_deinit(&judge.noise);
    free(judge.judged);
    free(judge.steady);
    free(judge.blocked);
    free(judge.divisors);
    free(judge.levels);
    return judge.changes;
}
