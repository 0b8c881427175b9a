#include "post/diff/regression.h"

#include <math.h>
#include <stdint.h>

/* How many runs the usual error counts for. */
static const double usual_degrees = 4;

/* The gauge has errors of its own, which flatten a fitted slope. So this part of the doubt always stays. */
static const double least_slope_doubt = 0.3;

/* A function that swings more than the gauge may follow it that much more steeply. */
static const double swing_doubt = 0.5;
static const double gauge_error = 0.02;

/* The part of a variance that counts as guessed from the runs, even where they fall short of its
 * known part. */
static const double least_guessed = 0.25;

/* Small errors come and go from run to run. From about this size on they are phases that last. */
static const double wild_error = 0.05;
static const double most_wildness = 4;

/* A run is set aside if it lies this many of the others' errors above them, on a side of enough runs. */
static const double spike_errors = 3;
enum { RUNS_TO_DROP_ONE = 4, BISECTIONS = 40 };

#define NO_RUN SIZE_MAX

struct fit {
    const struct series *series;
    const struct gauge *gauge;
    size_t outliers[SIDE_COUNT]; /* a run that is left out, or NO_RUN */
    double quietest[SIDE_COUNT]; /* the gauge's least level */
    double counts[SIDE_COUNT];   /* the sums of the runs' weights */
    double means[SIDE_COUNT];
    double levels[SIDE_COUNT]; /* the gauge's means */
    double slope;
    double slope_variance;
    double mean;           /* of both sides, and above 0 */
    double known_variance; /* of one run, from sampling and jitter */
    double variance;       /* of one run, in all */
    double degrees;
};

static size_t end_run(const struct series *series, enum side side)
{
    return first_run(series->counts, side) + series->counts[side];
}

static double level_of(const struct gauge *gauge, size_t run)
{
    return gauge->levels ? gauge->levels[run] : 0;
}

/* Keeps the logarithm of a side without samples finite. */
static double offset(const struct series *series)
{
    return (series->grain + series->jitter) / 2;
}

static double deviation(const struct fit *fit, enum side side, size_t run)
{
    return (fit->series->values[run] - fit->means[side]) / (fit->means[side] + offset(fit->series));
}

/* Whatever slows the machine also makes it erratic, so the runs that it left alone say most. */
static double weight_of(const struct fit *fit, enum side side, size_t run)
{
    if (run == fit->outliers[side])
        return 0;
    double excess = level_of(fit->gauge, run) - fit->quietest[side];
    return fit->gauge->calm > 0 ? 1 / (1 + pow(excess / fit->gauge->calm, 2)) : 1;
}

static void fit_means(struct fit *fit)
{
    const struct series *series = fit->series;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        fit->quietest[side] = INFINITY;
        for (size_t run = first_run(series->counts, side); run < end_run(series, side); run++)
            if (run != fit->outliers[side])
                fit->quietest[side] = fmin(fit->quietest[side], level_of(fit->gauge, run));
        for (size_t run = first_run(series->counts, side); run < end_run(series, side); run++) {
            double weight = weight_of(fit, side, run);
            fit->counts[side] += weight;
            fit->means[side] += weight * series->values[run];
            fit->levels[side] += weight * level_of(fit->gauge, run);
        }
        fit->means[side] /= fit->counts[side];
        fit->levels[side] /= fit->counts[side];
    }
    double mean = (fit->means[BEFORE] * fit->counts[BEFORE] + fit->means[AFTER] * fit->counts[AFTER]) /
                  (fit->counts[BEFORE] + fit->counts[AFTER]);
    fit->mean = fmax(mean, offset(series));
    fit->known_variance = series->grain / fit->mean + pow(series->jitter / fit->mean, 2);
}

/* Sums of squares and products about each side's means. */
struct moments {
    double levels, cross, values;
};

static struct moments sum_moments(const struct fit *fit)
{
    struct moments sums = {0};
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        for (size_t run = first_run(fit->series->counts, side); run < end_run(fit->series, side); run++) {
            double weight = weight_of(fit, side, run);
            double level = level_of(fit->gauge, run) - fit->levels[side];
            double value = deviation(fit, side, run);
            sums.levels += weight * level * level;
            sums.cross += weight * level * value;
            sums.values += weight * value * value;
        }
    }
    return sums;
}

/* A regression within the sides, with a prior on the slope and on the variance. Each needs the other, and
 * a few rounds settle both. */
static struct fit fit_series(const struct series *series, const struct gauge *gauge, const size_t *outliers)
{
    struct fit fit = {.series = series,
                      .gauge = gauge,
                      .outliers = {outliers[BEFORE], outliers[AFTER]},
                      .slope = gauge->slope};
    fit_means(&fit);
    const struct moments sums = sum_moments(&fit);
    double prior_degrees = series->usual_error > 0 ? usual_degrees : 0;
    double prior_squares = prior_degrees * (pow(series->usual_error, 2) + fit.known_variance);
    double run_count = (double)(series->counts[BEFORE] - (outliers[BEFORE] != NO_RUN) +
                                series->counts[AFTER] - (outliers[AFTER] != NO_RUN));
    double swing = fmax(0, sums.values - run_count * fit.known_variance) /
                   (sums.levels + run_count * pow(gauge_error, 2));
    double slope_prior = gauge->levels ? pow(gauge->slope_error, 2) + pow(swing_doubt, 2) * swing : 0;
    double learned = 0;
    for (int round = 0; round < 4; round++) {
        double squares = sums.values - 2 * fit.slope * sums.cross + fit.slope * fit.slope * sums.levels;
        fit.degrees = fmax(1, prior_degrees + run_count - 2 - learned);
        fit.variance = fmax(fit.known_variance, (prior_squares + fmax(0, squares)) / fit.degrees);
        learned = slope_prior * sums.levels / (slope_prior * sums.levels + fit.variance);
        if (learned > 0)
            fit.slope = fmax(0, gauge->slope + learned * (sums.cross / sums.levels - gauge->slope));
    }
    fit.slope_variance = slope_prior * fmax(1 - learned, pow(least_slope_doubt, 2));
    return fit;
}

static double residual(const struct fit *fit, enum side side, size_t run)
{
    return deviation(fit, side, run) - fit->slope * (level_of(fit->gauge, run) - fit->levels[side]);
}

static size_t find_highest(const struct fit *fit, enum side side)
{
    size_t highest = first_run(fit->series->counts, side);
    for (size_t run = highest + 1; run < end_run(fit->series, side); run++)
        if (residual(fit, side, run) > residual(fit, side, highest))
            highest = run;
    return highest;
}

/* Stolen time lands on one function in one run, and only ever adds. One such run would hide any change. */
static struct fit fit_without_spikes(const struct series *series, const struct gauge *gauge)
{
    size_t outliers[SIDE_COUNT] = {NO_RUN, NO_RUN};
    const struct fit whole = fit_series(series, gauge, outliers);
    if (series->usual_error == 0)
        return whole;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        if (series->counts[side] >= RUNS_TO_DROP_ONE)
            outliers[side] = find_highest(&whole, side);
    const struct fit rest = fit_series(series, gauge, outliers);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        if (outliers[side] != NO_RUN &&
            residual(&rest, side, outliers[side]) < spike_errors * sqrt(rest.variance))
            outliers[side] = NO_RUN;
    return fit_series(series, gauge, outliers);
}

struct estimate estimate_shift(const struct series *series, const struct gauge *gauge)
{
    const struct fit fit = fit_without_spikes(series, gauge);
    double raw_shift = log((fit.means[AFTER] + offset(series)) / (fit.means[BEFORE] + offset(series)));
    double level_shift = fit.levels[AFTER] - fit.levels[BEFORE];
    /* An error that is known in the series' unit moves the logarithm most where one side is near zero. */
    double per_unit =
        fabs(raw_shift) > 1e-6 ? raw_shift / (fit.means[AFTER] - fit.means[BEFORE]) : 1 / fit.mean;
    double known = fit.known_variance * pow(fit.mean * per_unit, 2);
    double averaging = 1 / fit.counts[BEFORE] + 1 / fit.counts[AFTER];
    double excess = fit.variance - fit.known_variance;
    double wildness = series->usual_error > 0 ? fmin(most_wildness, excess / pow(wild_error, 2)) : 0;
    double measured = excess * (averaging + gauge->drift * (1 + wildness));
    double variance = measured + known * averaging + pow(gauge->side_error, 2) +
                      pow(series->side_jitter * per_unit, 2) + level_shift * level_shift * fit.slope_variance;
    /* Satterthwaite's rule. */
    double guessed = fmax(measured, series->usual_error > 0 ? variance * least_guessed : variance);
    return (struct estimate){
        .shift = raw_shift - fit.slope * level_shift,
        .raw_shift = raw_shift,
        .error = sqrt(variance),
        .degrees = fit.degrees * pow(variance / guessed, 2),
    };
}

static double normal_margin(double probability)
{
    double low = 0, high = 16;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) > probability ? &low : &high) = middle;
    }
    return high;
}

/* Wallace's upper bound on the quantile of Student's t, which is within 2% of it from 8 degrees on. */
double estimate_margin(const struct estimate *estimate, double probability)
{
    double z = normal_margin(probability);
    return estimate->error * sqrt(estimate->degrees * expm1(z * z / (estimate->degrees - 0.5)));
}
