#include "post/model/units.h"

#include "post/model/spread.h"
#include "post/support/numbers.h"

#include <string.h>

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

void shift_amounts(struct tree *tree, uint32_t places)
{
    for (uint32_t i = 0; places && i < tree->count; i++)
        shift_amount(&tree->nodes[i].measures, places);
}

static void set_decimals(struct run *run, uint32_t decimals)
{
    for (struct thread *thread = run->threads; thread; thread = thread->next) {
        shift_amounts(&thread->tree, decimals - run->unit.decimals);
        shift_amount(&thread->sums, decimals - run->unit.decimals);
    }
    run->unit.decimals = decimals;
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
    if (run->unit.decimals <= first->unit.decimals) {
        set_decimals(run, first->unit.decimals);
        return true;
    }
    uint32_t places = run->unit.decimals - first->unit.decimals;
    for (struct run *earlier = first; earlier != run; earlier = earlier->next)
        if (earlier->unit.name)
            set_decimals(earlier, run->unit.decimals);
    if (gathered)
        shift_amounts(gathered, places);
    if (profile->spread)
        spread_scale(profile->spread, METRIC_AMOUNT, power_of_ten(places));
    return true;
}
