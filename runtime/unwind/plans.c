#include "runtime/unwind/plans.h"

static enum plan_kind plan_from_tables(struct plan *plan, struct probe *probe, uintptr_t address)
{
    struct frame_entry entry;
    if (!iflame_entry_find(probe, plan->table, address, &entry) ||
        !iflame_rules_decode(&entry, address, &plan->rules))
        return PLAN_FRAME_POINTER;
    return plan->rules.slots[RETURN_SLOT].kind == RULE_UNDEFINED ? PLAN_THREAD_START : PLAN_RULES;
}

static enum plan_kind plan_interrupted(struct plan *plan, struct probe *probe)
{
    enum plan_kind kind = plan_from_tables(plan, probe, plan->address);
    if (kind != PLAN_FRAME_POINTER)
        return kind;
    iflame_rules_blank(&plan->rules, RETURN_REGISTER);
    return iflame_machine_guess_rules(probe, plan->address, &plan->rules) ? PLAN_RULES : PLAN_FRAME_POINTER;
}

static enum plan_kind plan_caller(struct plan *plan, struct probe *probe)
{
    /* A call that never returns can be the last instruction of its function. */
    if (iflame_machine_follows_call(probe, plan->address))
        return plan_from_tables(plan, probe, plan->address - 1);
    struct frame_entry entry;
    bool starts_function =
        iflame_entry_find(probe, plan->table, plan->address, &entry) && entry.start == plan->address;
    return starts_function ? PLAN_FIBER_START : PLAN_FALSE;
}

const struct plan *iflame_plan_for(struct plans *plans, struct probe *probe, const struct image *image,
                                   uintptr_t address, bool interrupted)
{
    struct plan *plan = &plans->uncached;
    if (image) {
        plan = interrupted ? &plans->interrupted[hash_address(address, INTERRUPTED_PLAN_BITS)]
                           : &plans->callers[hash_address(address, CALLER_PLAN_BITS)];
        if (plan->address == address && plan->stamp == image->stamp)
            return plan;
        plan->stamp = image->stamp;
    }
    plan->address = address;
    plan->table = image ? image->table : 0;
    if (iflame_machine_returns_from_signal(probe, address))
        plan->kind = PLAN_SIGNAL;
    else
        plan->kind = interrupted ? plan_interrupted(plan, probe) : plan_caller(plan, probe);
    return plan;
}
