#include "post/view/share.h"

#include <math.h>

/* The normal distribution's 97.5th percentile. */
static const double z = 1.959963984540054;

static const double least_share_to_settle = 0.01;

/* Running time beyond this multiple of what its samples stand for was read from clocks, not sampled. */
static const double most_stretch = 2;

enum { NS_PER_US = 1000, MOST_LONGER = 10000 };

/* The samples, as draws that hit or miss one part of the view. */
struct draws {
    double count;
    double hit_rate;
    double scale; /* the share of the whole that all draws divide */
};

/* The size of the sample that a given moment falls in, on average. */
static double usual_size(double us, double us_squared, double otherwise)
{
    return us > 0 && us_squared > 0 ? us_squared / us : otherwise;
}

/* How many equal samples would leave the same variance in this part's share as the real ones do. */
static double count_as_equal(const struct measures *part, const struct measures *all, double hit_rate)
{
    double count = (double)all->values[METRIC_SAMPLES];
    double all_us = (double)all->values[METRIC_SAMPLE_US];
    double all_squared = (double)all->values[METRIC_SAMPLE_US_SQUARED];
    double part_us = (double)part->values[METRIC_SAMPLE_US];
    double part_squared = (double)part->values[METRIC_SAMPLE_US_SQUARED];
    if (!(all_us > 0 && all_squared > 0))
        return count;
    double overall = all_squared / all_us;
    double inside = usual_size(part_us, part_squared, overall);
    double outside = usual_size(all_us - part_us, all_squared - part_squared, overall);
    return all_us / ((1 - hit_rate) * inside + hit_rate * outside);
}

/* The part of the metric that samples may have divided. */
static double drawn_ns(const struct view *view, const struct measures *measures, enum metric metric)
{
    if (!view_knows(view, METRIC_CPU_NS))
        return (double)measures->values[metric];
    bool with_preempted = metric == METRIC_SELF_NS && view->profile->times.preemption_by_samples;
    return (double)measures->values[METRIC_CPU_NS] +
           (with_preempted ? (double)measures->values[METRIC_PREEMPTED_NS] : 0);
}

static struct draws draws_for_time(const struct view *view, const struct measures *part, enum metric metric)
{
    const struct measures *all = &view->sums;
    double all_ns = drawn_ns(view, all, metric);
    if (all_ns == 0)
        return (struct draws){0};

    struct draws draws = {.hit_rate = fmin(1, drawn_ns(view, part, metric) / all_ns),
                          .scale = all_ns / (double)all->values[metric]};
    draws.count = count_as_equal(part, all, draws.hit_rate);
    double sampled_ns = (double)all->values[METRIC_SAMPLE_US] * NS_PER_US;
    if (sampled_ns > 0 && !view->settings.raw_times)
        draws.count *= fmax(1, (double)all->values[METRIC_CPU_NS] / (most_stretch * sampled_ns));
    return draws;
}

/* Wilson's score interval, moved so that the hit rate lies on the share's value. */
static void set_interval(struct share *share, struct draws draws)
{
    double rate = draws.hit_rate;
    double middle = (draws.count * rate + z * z / 2) / (draws.count + z * z);
    double reach = z * sqrt(draws.count * rate * (1 - rate) + z * z / 4) / (draws.count + z * z);
    share->low = fmax(0, share->value - draws.scale * fmax(0, rate - (middle - reach)));
    share->high = fmin(1, share->value + draws.scale * fmax(0, middle + reach - rate));
    share->uncertain = share->high - share->low > share->value;
}

/* Tries 2, 3... 10, 20... 100, 200..., since nobody runs a program 37 times as long. */
static unsigned find_longer(struct share share, struct draws draws)
{
    double count = fmax(1, draws.count);
    unsigned longer = 1;
    for (unsigned step = 1; share.uncertain && longer < MOST_LONGER; step *= longer == 10 * step ? 10 : 1) {
        longer += step;
        draws.count = count * longer;
        set_interval(&share, draws);
    }
    return longer;
}

/* Unknown time lowers the shares that hold none of it, and raises the rest unless threads compete for it. */
static char share_sign(const struct view *view, const struct measures *part, enum metric metric)
{
    if (!(view->sums.marks & MARK_LAST_SEEN) || !view_is_open_ended(view, metric))
        return 0;
    if (!(part->marks & MARK_LAST_SEEN))
        return part->values[metric] ? '<' : 0;
    if (view->summary.thread_count > 1)
        return '~';
    return part->values[metric] < view_sum(view, metric) ? '>' : 0;
}

struct share share_of(const struct view *view, const struct measures *part, bool sampled, enum metric metric)
{
    double whole = (double)view_sum(view, metric);
    struct share share = {.known = measures_know(part, metric)};
    if (!share.known || whole == 0)
        return share;
    share.value = (double)part->values[metric] / whole;
    share.sign = share_sign(view, part, metric);

    struct draws draws = {0};
    if (metric == METRIC_SAMPLES)
        draws = (struct draws){whole, fmin(1, share.value), 1};
    else if (sampled && (metric == METRIC_SELF_NS || metric == METRIC_CPU_NS))
        draws = draws_for_time(view, part, metric);
    share.has_interval = draws.scale > 0;
    if (share.has_interval)
        set_interval(&share, draws);
    if (share.uncertain && share.value >= least_share_to_settle)
        share.longer = find_longer(share, draws);
    return share;
}
