#include "post/estimate/times.h"

#include "post/support/memory.h"
#include "post/support/numbers.h"

#include <math.h>

/* Times here are whole numbers, so that their sums are exact. */
struct fit {
    double hooks_below; /* the cost of all hooks that ran within the path's calls */
    double floor;       /* the time that was really measured, on this path or below it */
    double wanted;      /* the best estimate, before its parent has a say */
    double total;
    double children_floor;
    double children_wanted;
    double children_total;
};

/* A plain counter is one instruction, and often serves several calls. */
#define COUNTER_SHARE 0.25

struct hook_costs costs_for(const struct path_time *path, const struct hook_costs *costs)
{
    if (path->counting == BY_HOOKS)
        return *costs;
    double counted = costs->inline_counted * (path->counting == BY_COUNTER ? COUNTER_SHARE : 1);
    return (struct hook_costs){.counted = counted,
                               .timed = costs->inline_timed,
                               .timed_inner = costs->inline_timed_inner,
                               .detour = counted};
}

double hook_cost_of(const struct path_time *path, const struct hook_costs *costs)
{
    const struct hook_costs own = costs_for(path, costs);
    return path->timed_calls * own.timed + path->untimed_calls * own.counted +
           path->detour_calls * own.detour;
}

static bool is_wholly_timed(const struct path_time *path)
{
    return path->untimed_calls == 0 && !path->incomplete;
}

double timed_estimate(const struct path_time *path, const struct hook_costs *costs)
{
    double mean = path->sampled_mean_ns;
    if (mean < 0)
        mean = path->timed_calls > 0 ? timed_running_ns(path) / path->timed_calls : 0;
    return timed_running_ns(path) - path->timed_calls * costs_for(path, costs).timed_inner +
           path->untimed_calls * fmax(mean - costs_for(path, costs).timed_inner, 0);
}

static void find_floor(struct path_time *path, struct fit *fit, const struct hook_costs *costs)
{
    double hooks = fit->hooks_below + path->detour_calls * costs_for(path, costs).detour;
    double corrected = round(fmax(timed_estimate(path, costs) - hooks, 0));
    double measured =
        round(timed_running_ns(path) - path->timed_calls * costs_for(path, costs).timed_inner - hooks);
    fit->floor = fmax(measured, fit->children_floor);
    /* Whatever its children claim, a path took no longer than the clock says. */
    if (is_wholly_timed(path))
        fit->floor = fmin(fit->floor, round(timed_running_ns(path)));
    fit->wanted = fmax(corrected, fit->floor);
    /* A path's samples can miss its rare long calls, which its children's then tell of. */
    if (!is_wholly_timed(path))
        fit->wanted = fmax(fit->wanted, fit->children_wanted);
    path->total_estimated =
        path->untimed_calls > 0 || (path->incomplete && !path->cut_short) || fit->wanted != corrected;
}

/* A cut falls on what was only estimated, unless even the measurements do not fit. */
static double share_of(const struct fit *parent, const struct fit *child)
{
    if (parent->total < parent->children_floor)
        return floor(child->floor * (parent->total / parent->children_floor));
    if (parent->children_wanted <= parent->total)
        return child->wanted;
    double kept =
        (parent->total - parent->children_floor) / (parent->children_wanted - parent->children_floor);
    return child->floor + floor((child->wanted - child->floor) * kept);
}

static void fit_tree(struct path_time *paths, struct fit *fits, size_t count, const struct hook_costs *costs)
{
    for (size_t i = count - 1; i > 0; i--) {
        struct fit *parent = &fits[paths[i].parent];
        find_floor(&paths[i], &fits[i], costs);
        parent->hooks_below += fits[i].hooks_below + hook_cost_of(&paths[i], costs);
        parent->children_floor += fits[i].floor;
        parent->children_wanted += fits[i].wanted;
    }
    fits[0].total = fits[0].children_wanted;
    for (size_t i = 1; i < count; i++) {
        struct fit *parent = &fits[paths[i].parent];
        fits[i].total = share_of(parent, &fits[i]);
        parent->children_total += fits[i].total;
    }
}

/* Shortens all calls alike, if they were measured at more than they took. */
static struct duration_scaling even_scaling(double measured, double taken)
{
    double scale = measured > taken ? taken / measured : 1;
    return (struct duration_scaling){.scale = scale, .usual_ns = INFINITY, .long_scale = scale};
}

void estimate_times(struct path_time *paths, size_t count, const struct hook_costs *costs)
{
    SCOPED_FREE struct fit *fits = allocate(count, sizeof(*fits));
    for (size_t i = 0; i < count; i++) {
        paths[i].total_ns = paths[i].self_ns = 0;
        paths[i].total_estimated = paths[i].self_estimated = false;
    }
    fit_tree(paths, fits, count, costs);
    for (size_t i = count - 1; i > 0; i--) {
        struct path_time *path = &paths[i];
        struct path_time *parent = &paths[path->parent];
        path->self_ns = whole_number(fits[i].total - fits[i].children_total);
        saturating_add_to(&path->total_ns, path->self_ns);
        path->total_estimated |= fits[i].total != fits[i].wanted;
        path->self_estimated |= path->total_estimated;
        path->durations = even_scaling(timed_estimate(path, costs), fits[i].total);
        saturating_add_to(&parent->total_ns, path->total_ns);
        parent->self_estimated |= path->total_estimated;
    }
}

/* A histogram does not say which calls waited. Those that are longer than the mean did, if any. */
uint64_t estimate_duration(const struct path_time *path, double ns)
{
    const struct duration_scaling *scaling = &path->durations;
    double without_waits = ns - path->timed_wait_ns;
    double least_running = quick_fmin(ns, scaling->mean_ns);
    double running = without_waits > least_running ? without_waits : least_running;
    double usual = quick_fmin(running, scaling->usual_ns);
    double scaled = usual * scaling->scale + (running - usual) * scaling->long_scale + (ns - running);
    return least_number(whole_number(scaled), path->total_ns);
}

void add_to_whole_time(struct path_time *sum, const struct path_time *path, double adopted,
                       const struct hook_costs *costs)
{
    saturating_add_to(&sum->total_ns, path->total_ns);
    sum->timed_wait_ns += path->timed_wait_ns;
    sum->timed_ns += timed_estimate(path, costs);
    sum->timed_calls += path->timed_calls + path->untimed_calls + adopted;
    sum->durations = even_scaling(sum->timed_ns, fmax((double)sum->total_ns - sum->timed_wait_ns, 0));
    sum->durations.mean_ns = fmax(sum->timed_ns, 0) / fmax(sum->timed_calls, 1);
}
