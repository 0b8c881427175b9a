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

/* A count that moves by less leaves its function fit to gauge the machine. */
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
    const struct layout *layout;
    struct comparison *comparison;
    struct noise noise;
    bool is_exact;
    struct tally judged;  /* normalised, and without preemption */
    struct tally steady;  /* the running time of what has not changed; empty if there is no such gauge */
    struct tally blocked; /* normalised; empty unless threads may have held each other up */
    double *divisors;     /* for each run */
    double *levels;       /* room for a gauge */
    double whole;
    double family_sizes[FAMILY_COUNT];
};

static struct change *change_of(const struct judge *judge, size_t row, bool total)
{
    return total ? &judge->comparison->total[row] : &judge->comparison->self[row];
}

/* Returns whether all the runs of the side agree. */
static bool average(const struct judge *judge, const double *values, enum side side, double *mean)
{
    const size_t *counts = judge->layout->diff->run_counts;
    values += side == AFTER ? counts[BEFORE] : 0;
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

static void normalise(const struct judge *judge, struct tally *tally)
{
    const struct layout *layout = judge->layout;
    for (size_t run = 0; run < layout->run_count; run++)
        judge->divisors[run] = diff_is_share(layout->diff, judge->noise.metric)
                                   ? fmax(1, tally_row(tally, ROOT_NODE, true)[run])
                                   : layout->diff->runs[run].divisor;
    for (size_t i = 0; i < layout->row_count * layout->run_count; i++) {
        tally->self[i] /= judge->divisors[i % layout->run_count];
        tally->total[i] /= judge->divisors[i % layout->run_count];
    }
}

static void note_values(struct judge *judge)
{
    for (size_t i = 0; i < 2 * judge->layout->row_count; i++) {
        struct change *change = change_of(judge, i / 2, i % 2);
        *change = (struct change){.least_ratio = 1, .verdict = VERDICT_SAME, .is_exact = judge->is_exact};
        for (enum side side = BEFORE; side < SIDE_COUNT; side++)
            change->is_exact &=
                average(judge, tally_row(&judge->judged, i / 2, i % 2), side, &change->values[side]);
        change->ratio = ratio_of(change->values[BEFORE], change->values[AFTER]);
    }
}

/* The runs agree by luck on some of the many rare paths below one whose count varies. */
static void spread_doubt(struct judge *judge)
{
    const struct view *view = judge->layout->view;
    for (uint32_t node = 1; node < view->node_count; node++) {
        if (change_of(judge, view->nodes[node].parent, false)->is_exact)
            continue;
        for (int total = 0; total < 2; total++)
            change_of(judge, node, total)->is_exact &= change_of(judge, node, total)->ratio == 1;
    }
}

static enum family family_of(const struct judge *judge, size_t row, bool total)
{
    if (row == ROOT_NODE)
        return WHOLE;
    if (row >= judge->layout->view->node_count)
        return total ? FUNCTION_TOTAL : FUNCTION_SELF;
    return total ? PATH_TOTAL : PATH_SELF;
}

/* Its claim on its family's risk, or 0 if it needs no test. */
static double size_of(const struct judge *judge, size_t row, bool total)
{
    if (judge->is_exact)
        return !change_of(judge, row, total)->is_exact;
    const double *values = change_of(judge, row, total)->values;
    double size = fmax(values[BEFORE], values[AFTER]);
    return size >= least_share * judge->whole ? size : 0;
}

static void size_families(struct judge *judge)
{
    judge->whole = size_of(judge, ROOT_NODE, true);
    for (size_t i = 0; i < 2 * judge->layout->row_count; i++)
        judge->family_sizes[family_of(judge, i / 2, i % 2)] += size_of(judge, i / 2, i % 2);
}

/* How long the unchanged rest of the program ran in each run, or NULL if too little is left of it. */
static const double *gauge_by_rest(const struct judge *judge, size_t row, bool total)
{
    if (!judge->steady.self)
        return NULL;
    const double *all = tally_row(&judge->steady, ROOT_NODE, true);
    const double *own = tally_row(&judge->steady, row, total);
    for (size_t run = 0; run < judge->layout->run_count; run++) {
        double rest = (all[run] - own[run]) / judge->divisors[run];
        if (!(rest > least_gauge_share * all[run] / judge->divisors[run]))
            return NULL;
        judge->levels[run] = log(rest);
    }
    return judge->levels;
}

/* What a change must exceed for want of runs. With enough of them it is nothing. */
struct bar {
    double shift, difference;
};

/* The part of a change that may be waiting for a thread that had no processor. */
static double held_up(const struct judge *judge, size_t row, bool total)
{
    double means[SIDE_COUNT] = {0};
    for (enum side side = BEFORE; side < SIDE_COUNT && judge->blocked.self; side++)
        average(judge, tally_row(&judge->blocked, row, total), side, &means[side]);
    return fmin(fabs(means[AFTER] - means[BEFORE]), judge->noise.held_up);
}

static struct bar bar_of(const struct judge *judge, size_t row, bool total)
{
    double factor = diff_least_factor(judge->layout->diff, judge->noise.metric);
    const struct change *whole = change_of(judge, ROOT_NODE, true);
    if (factor == 1)
        return (struct bar){0};
    /* A single function suffers more from a neighbour than a whole program does. */
    if (row != ROOT_NODE && !judge->noise.is_share && !change_is_real(whole))
        factor++;
    /* Only a clock can be robbed of time. */
    if (judge->noise.all_sampled)
        return (struct bar){log(factor), 0};
    double smaller = fmin(whole->values[BEFORE], whole->values[AFTER]);
    return (struct bar){log(factor), fmax(judge->noise.least_difference, least_gross_share * smaller) +
                                         held_up(judge, row, total)};
}

static bool clears(const struct judge *judge, size_t row, bool total, struct bar bar)
{
    double difference = change_difference(change_of(judge, row, total));
    return bar.shift == 0 ||
           (fabs(difference) > bar.difference &&
            change_difference(change_of(judge, row, true)) / difference > least_shown_in_total);
}

/* One run that was robbed of time can multiply a small mean, so most runs must show a change of that kind. */
static bool is_typical(const struct series *series, const struct change *change)
{
    enum side greater = change_difference(change) > 0 ? AFTER : BEFORE;
    if (fabs(change_difference(change)) < change->values[greater] / 2)
        return true;
    const double *values = series->values + (greater == AFTER ? series->counts[BEFORE] : 0);
    double least = change->values[greater] - (1 - least_raw_part) * fabs(change_difference(change));
    size_t showing = 0;
    for (size_t run = 0; run < series->counts[greater]; run++)
        showing += values[run] > least;
    return 2 * showing > series->counts[greater];
}

/* Keeps what an earlier gauge found, unless this one is surer. */
static void test_by_gauge(const struct judge *judge, size_t row, bool total, const double *levels,
                          double risk)
{
    const struct series series =
        noise_series(&judge->noise, row, total, tally_row(&judge->judged, row, total));
    const struct gauge gauge = noise_gauge(&judge->noise, row, total, levels);
    struct estimate estimate = estimate_shift(&series, &gauge);
    /* The hooks are too rough a gauge to do more than explain a change away. */
    if (levels == judge->noise.hook_levels && estimate.shift / estimate.raw_shift > 1)
        estimate.shift = estimate.raw_shift;
    const struct bar bar = bar_of(judge, row, total);
    double margin = fmax(estimate_margin(&estimate, risk), bar.shift);
    double beyond = fabs(estimate.shift) - margin;
    struct change *change = change_of(judge, row, total);
    double before = change->values[BEFORE], after = change->values[AFTER];
    change->detectable = fmin(change->detectable, fmax(expm1(margin), bar.difference / before));
    if (!(beyond > fabs(log(change->least_ratio))) || estimate.raw_shift / estimate.shift < least_raw_part ||
        (after - before) * estimate.shift <= 0 || !clears(judge, row, total, bar) ||
        !is_typical(&series, change))
        return;

    /* The estimate's offset understates a change of something small, which is then best given as it is. */
    bool is_small = fmin(before, after) < 10 * (series.grain + series.jitter);
    change->ratio = is_small || judge->is_exact ? ratio_of(before, after) : exp(estimate.shift);
    change->verdict = estimate.shift > 0 ? VERDICT_MORE : VERDICT_LESS;
    change->least_ratio = exp(copysign(fmin(beyond, fabs(log(change->ratio))), estimate.shift));
}

/* The rest of the program is the finer gauge, but only the hooks can show that all of it became slower. */
static void test(const struct judge *judge, size_t row, bool total, double risk)
{
    const double *rest = gauge_by_rest(judge, row, total);
    if (rest)
        test_by_gauge(judge, row, total, rest, risk * 0.75);
    test_by_gauge(judge, row, total, judge->noise.hook_levels, rest ? risk * 0.25 : risk);
}

static double part_of_risk(const struct judge *judge, size_t row, bool total)
{
    enum family family = family_of(judge, row, total);
    double size = size_of(judge, row, total);
    return size > 0 ? family_parts[family] * size / judge->family_sizes[family] : 0;
}

static bool is_all_self(const struct judge *judge, size_t row)
{
    const double *self = change_of(judge, row, false)->values, *total = change_of(judge, row, true)->values;
    return self[BEFORE] == total[BEFORE] && self[AFTER] == total[AFTER];
}

static void judge_row(const struct judge *judge, size_t row, bool total)
{
    struct change *change = change_of(judge, row, total);
    change->ratio = ratio_of(change->values[BEFORE], change->values[AFTER]);
    if (change->is_exact) {
        change->least_ratio = change->ratio;
        change->verdict = change->ratio > 1 ? VERDICT_MORE : change->ratio < 1 ? VERDICT_LESS : VERDICT_SAME;
        return;
    }
    change->verdict = VERDICT_SAME;
    change->least_ratio = 1;
    change->detectable = INFINITY;
    /* Two tests of the same figures run only one risk. */
    double part =
        part_of_risk(judge, row, total) + (is_all_self(judge, row) ? part_of_risk(judge, row, !total) : 0);
    if (part > 0)
        test(judge, row, total, part * (judge->is_exact ? count_risk : time_risk));
}

static void judge_rows(const struct judge *judge)
{
    for (size_t i = 0; i < 2 * judge->layout->row_count; i++)
        judge_row(judge, i / 2, i % 2);
}

static bool count_moved(const struct comparison *calls, uint32_t row)
{
    return calls && change_is_real(&calls->self[row]) && fabs(calls->self[row].ratio - 1) > steady_count;
}

/* Returns whether any node is newly left out. Code without hooks goes with the function that called it. */
static bool leave_out_changed(const struct judge *judge, const struct comparison *calls, bool *left_out)
{
    const struct view *view = judge->layout->view;
    bool any = false;
    for (uint32_t node = 1; node < view->node_count; node++) {
        uint32_t function = judge->layout->function_rows[node];
        uint32_t row = function == NO_ROW ? node : function;
        const struct change *total = change_of(judge, row, true);
        bool is_leaf =
            view_total_value(view, node, METRIC_CALLS) == view->nodes[node].measures.values[METRIC_CALLS];
        bool changed = count_moved(calls, row) || change_is_real(change_of(judge, row, false)) ||
                       (view_knows(view, METRIC_CALLS) && is_leaf && change_is_real(total)) ||
                       (view_uninstrumented(view, node) && left_out[view->nodes[node].parent]);
        any |= changed && !left_out[node];
        left_out[node] |= changed;
    }
    return any;
}

/* A function that changed would pass for a slower machine in the tests of the others, so those are
 * repeated without it. */
static void judge_against_rest(struct judge *judge, const struct comparison *calls)
{
    const struct layout *layout = judge->layout;
    bool is_wall = judge->noise.metric == METRIC_SELF_NS;
    enum metric running =
        is_wall && diff_knows(layout->diff, METRIC_CPU_NS) ? METRIC_CPU_NS : judge->noise.metric;

    bool *left_out = allocate(layout->view->node_count, sizeof(*left_out));
    for (int round = 0; round < 2 && (leave_out_changed(judge, calls, left_out) || round == 0); round++) {
        tally_deinit(&judge->steady);
        tally_init_steady(&judge->steady, layout, running, left_out);
        judge_rows(judge);
    }
    free(left_out);
}

static void test_named(const struct judge *judge, const bool *named)
{
    const struct layout *layout = judge->layout;
    for (size_t row = layout->view->node_count; row < layout->row_count; row++)
        for (int total = 0; total < 2 && named[layout_frame(layout, row)]; total++)
            if (!change_of(judge, row, total)->is_exact)
                test(judge, row, total, judge->is_exact ? count_risk : follow_up_risk);
}

static void follow_up(const struct judge *judge, size_t row, bool total, const struct change *lead)
{
    struct change *change = change_of(judge, row, total);
    if (change_is_real(change) || !change_is_real(lead) || size_of(judge, row, total) == 0 ||
        change_difference(change) * change_difference(lead) <= 0)
        return;
    if (change->values[BEFORE] == lead->values[BEFORE] && change->values[AFTER] == lead->values[AFTER])
        *change = *lead;
    else
        test(judge, row, total, judge->is_exact ? count_risk : follow_up_risk);
}

/* These tests add no risk to a diff in which nothing changed. */
static void follow_findings(const struct judge *judge)
{
    const struct layout *layout = judge->layout;
    for (uint32_t node = 1; node < layout->view->node_count; node++)
        for (int total = 0; total < 2 && layout->function_rows[node] != NO_ROW; total++)
            follow_up(judge, layout->function_rows[node], total, change_of(judge, node, total));
    for (size_t row = layout->view->node_count; row < layout->row_count; row++)
        for (int total = 0; total < 2; total++)
            follow_up(judge, row, total, change_of(judge, row, !total));
    for (uint32_t node = 1; node < layout->view->node_count; node++)
        for (int total = 0; total < 2 && layout->function_rows[node] != NO_ROW; total++)
            follow_up(judge, node, total, change_of(judge, layout->function_rows[node], total));
}

/* What of a row's value has been shown to change, and at least how much. */
struct proven {
    double likely, least;
};

/* The part of a row's change that falls on a node, which is the row or one of its paths. */
static struct proven proven_in(const struct judge *judge, size_t row, uint32_t node, bool total)
{
    const struct change *change = change_of(judge, row, total);
    if (!change_is_real(change))
        return (struct proven){0};
    double part = change_difference(change_of(judge, node, total));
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
    struct change *total = change_of(judge, row, true);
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
    const struct layout *layout = judge->layout;
    struct proven *below = allocate(layout->row_count, sizeof(*below));
    for (uint32_t node = layout->view->node_count; node-- > 0;) {
        uint32_t function = layout->function_rows[node];
        struct change *total = change_of(judge, node, true);
        add_proven(&below[node], proven_in(judge, function == NO_ROW ? node : function, node, false));
        if (change_is_real(total) && !judge->is_exact)
            below[node] = proven_in(judge, node, node, true);
        inherit(judge, node, below[node]);
        if (node != ROOT_NODE)
            add_proven(&below[layout->view->nodes[node].parent], below[node]);
        if (function != NO_ROW && layout->outermost[node].of_all)
            add_proven(&below[function], below[node]);
    }
    for (size_t row = layout->view->node_count; row < layout->row_count; row++)
        inherit(judge, row, below[row]);
    free(below);
}

/* A value below the resolution of its measurement is not known to any factor. */
static void bound_ratio(const struct judge *judge, size_t row, bool total)
{
    struct change *change = change_of(judge, row, total);
    if (change->verdict != VERDICT_MORE || !judge->layout->facts[row].present[BEFORE])
        return;
    const struct series series = noise_series(&judge->noise, row, total, NULL);
    double resolution = series.grain + series.jitter + series.side_jitter;
    if (change->values[BEFORE] >= resolution || change->values[AFTER] <= resolution)
        return;
    change->is_bound = true;
    change->ratio = fmin(change->ratio, change->values[AFTER] / resolution);
    change->least_ratio = fmin(change->least_ratio, change->ratio);
}

/* A lower bound cannot show that its side is the faster one. A share may be off either way. */
static void respect_open_ends(const struct judge *judge, size_t row, bool total)
{
    bool is_share = judge->noise.is_share;
    const struct row_facts *facts = &judge->layout->facts[is_share ? ROOT_NODE : row];
    struct change *change = change_of(judge, row, total);
    memcpy(change->open_ended, total || is_share ? facts->open_total : facts->open_self,
           sizeof(change->open_ended));
    if (is_share ? change_is_open(change)
                 : change->open_ended[change->verdict == VERDICT_MORE ? BEFORE : AFTER]) {
        change->verdict = VERDICT_SAME;
        change->least_ratio = 1;
        change->detectable = INFINITY;
    }
}

static void load(struct judge *judge, enum metric metric)
{
    const struct layout *layout = judge->layout;
    judge->noise.metric = metric;
    tally_init(&judge->judged, layout, metric, metric == METRIC_SELF_NS ? METRIC_PREEMPTED_NS : METRIC_COUNT);
    normalise(judge, &judge->judged);
    note_values(judge);
    noise_init(&judge->noise, layout, metric, judge->divisors);
    if (judge->noise.held_up > 0) {
        tally_init(&judge->blocked, layout, METRIC_BLOCKED_NS, METRIC_COUNT);
        normalise(judge, &judge->blocked);
    }
}

void comparison_init(struct comparison *comparison, const struct layout *layout, enum metric metric,
                     const struct comparison *calls, const bool *named)
{
    comparison->self = allocate(layout->row_count, sizeof(*comparison->self));
    comparison->total = allocate(layout->row_count, sizeof(*comparison->total));
    struct judge judge = {
        .layout = layout,
        .comparison = comparison,
        .is_exact = metric_is_exact(metric),
        .divisors = allocate(layout->run_count, sizeof(double)),
        .levels = allocate(layout->run_count, sizeof(double)),
    };
    load(&judge, metric);
    if (judge.is_exact)
        spread_doubt(&judge);
    size_families(&judge);
    if (judge.is_exact || judge.noise.is_share)
        judge_rows(&judge);
    else
        judge_against_rest(&judge, calls);
    if (named)
        test_named(&judge, named);
    follow_findings(&judge);
    if (!judge.noise.is_share)
        inherit_findings(&judge);
    for (size_t i = 0; i < 2 * layout->row_count && !judge.is_exact; i++) {
        respect_open_ends(&judge, i / 2, i % 2);
        bound_ratio(&judge, i / 2, i % 2);
    }

    noise_deinit(&judge.noise);
    tally_deinit(&judge.judged);
    tally_deinit(&judge.steady);
    tally_deinit(&judge.blocked);
    free(judge.divisors);
    free(judge.levels);
}

void comparison_deinit(struct comparison *comparison)
{
    free(comparison->self);
    free(comparison->total);
}
