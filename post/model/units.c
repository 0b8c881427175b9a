#include "post/model/units.h"

#include "post/model/spread.h"
#include "post/model/stability.h"
#include "post/support/numbers.h"

#include <string.h>

/* Leaves room for sums over several inputs. */
#define SHIFTED_SUM_MAX (UINT64_C(1) << 60)

bool check_same_unit(const struct run *first, const struct run *run, const char *remedy, struct error *error)
{
    return strcmp(run->unit.name, first->unit.name) == 0 ||
           fail(error, remedy, "%s measures %s, but %s measures %s", first->input, first->unit.name,
                run->input, run->unit.name);
}

static void shift_amount(struct measures *measures, uint32_t places)
{
    measures->values[METRIC_AMOUNT] =
        saturating_multiply(measures->values[METRIC_AMOUNT], power_of_ten(places));
}

bool shift_amounts(struct tree *tree, uint32_t from, uint32_t decimals, struct error *error)
{
    uint32_t places = decimals - from;
    uint64_t sum = 0;
    for (uint32_t i = 0; places && i < tree->count; i++) {
        shift_amount(&tree->nodes[i].measures, places);
        saturating_add_to(&sum, tree->nodes[i].measures.values[METRIC_AMOUNT]);
    }
    return sum <= SHIFTED_SUM_MAX ||
           fail(error, "Round the fractions to fewer decimals.",
                "some inputs have values with %u decimals, and others are too large to be given that many",
                decimals);
}

static bool set_decimals(struct run *run, uint32_t decimals, struct error *error)
{
    for (struct thread *thread = run->threads; thread; thread = thread->next) {
        if (!shift_amounts(&thread->tree, run->unit.decimals, decimals, error))
            return false;
        shift_amount(&thread->sums, decimals - run->unit.decimals);
    }
    run->unit.decimals = decimals;
    return true;
}

bool align_unit(struct profile *profile, struct run *run, struct tree *gathered, struct error *error)
{
    if (!run->unit.name)
        return true;
    struct run *first = profile->runs;
    while (!first->unit.name)
        first = first->next;
    if (!check_same_unit(first, run, "Merge profiles of one kind; --event chooses among those of a file.",
                         error))
        return false;
    if (run->unit.decimals <= first->unit.decimals)
        return set_decimals(run, first->unit.decimals, error);
    uint32_t places = run->unit.decimals - first->unit.decimals;
    for (struct run *earlier = first; earlier != run; earlier = earlier->next)
        if (earlier->unit.name && !set_decimals(earlier, run->unit.decimals, error))
            return false;
    if (gathered && !shift_amounts(gathered, run->unit.decimals - places, run->unit.decimals, error))
        return false;
    if (profile->stability)
        stability_scale(profile->stability, METRIC_AMOUNT, power_of_ten(places));
    if (profile->spread)
        spread_scale(profile->spread, METRIC_AMOUNT, power_of_ten(places));
    return true;
}
