#include "runtime/unwind/unwind.h"

#include "runtime/system/kernel.h"
#include "runtime/unwind/plans.h"
#include "runtime/unwind/steps.h"

enum { SHORT_CUT_BITS = 9 };

/* A return address into a function that was seen to keep its frame pointer. */
struct short_cut {
    uintptr_t address;
    uintptr_t top; /* from the frame pointer to the caller's stack pointer */
};

struct unwinder {
    /* For one walk. */
    struct machine_frame frame;
    uintptr_t last_frame;
    struct probe probe;
    struct recent_images recent;

    struct short_cut short_cuts[1 << SHORT_CUT_BITS];
    struct plans plans;
};

enum progress { WALKING, ARRIVED, LOST };

static enum trace_unwind chosen_method;

size_t iflame_unwinder_size(void)
{
    return sizeof(struct unwinder);
}

void iflame_unwind_start(enum trace_unwind method)
{
    /* An emulator may call every address readable, and then no read would be safe. */
    if (method == TRACE_UNWIND_OFF || iflame_word_is_readable((const void *)-(uintptr_t)PROBE_PAGE))
        return;
    iflame_images_start();
    chosen_method = method;
}

static enum progress follow_frame_pointer(struct unwinder *unwinder, uintptr_t top)
{
    const uintptr_t *registers = unwinder->frame.registers;
    uintptr_t last_frame = unwinder->last_frame;
    if (last_frame && last_frame == registers[FRAME_REGISTER])
        return ARRIVED;
    if (last_frame >= registers[STACK_REGISTER] && last_frame < registers[FRAME_REGISTER])
        return LOST;
    return iflame_step_by_frame_pointer(&unwinder->frame, &unwinder->probe, top) ? WALKING : LOST;
}

static struct short_cut *short_cut_for(struct unwinder *unwinder, uintptr_t address)
{
    return &unwinder->short_cuts[hash_address(address, SHORT_CUT_BITS)];
}

/* `top` is from the frame pointer register to the CFA, in a frame that the plan has just passed. */
static void learn_short_cut(struct unwinder *unwinder, const struct plan *plan, uintptr_t top)
{
    struct rule frame = plan->rules.slots[FRAME_SLOT], address = plan->rules.slots[RETURN_SLOT];
    if (!plan->rules.cfa_expression && frame.kind == RULE_AT_OFFSET && address.kind == RULE_AT_OFFSET &&
        (uintptr_t)frame.value == -top && (uintptr_t)address.value == sizeof top - top)
        *short_cut_for(unwinder, plan->address) = (struct short_cut){plan->address, top};
}

static enum progress follow_rules(struct unwinder *unwinder, const struct plan *plan)
{
    const uintptr_t *registers = unwinder->frame.registers;
    uintptr_t bottom = registers[STACK_REGISTER], frame_pointer = registers[FRAME_REGISTER];
    bool may_learn = chosen_method == TRACE_UNWIND_FP && !unwinder->frame.interrupted;
    if (!iflame_step_by_rules(&unwinder->frame, &unwinder->probe, &plan->rules, plan->table))
        return LOST;
    if (may_learn)
        learn_short_cut(unwinder, plan, registers[STACK_REGISTER] - frame_pointer);
    /* The register would not tell: a callee has the same frame pointer until it sets its own. */
    return unwinder->last_frame >= bottom && unwinder->last_frame < registers[STACK_REGISTER] ? ARRIVED
                                                                                              : WALKING;
}

/* A function may give up its frame and then jump to the exit hook. */
static bool has_just_left_last_frame(const struct unwinder *unwinder)
{
    uintptr_t stack = unwinder->frame.registers[STACK_REGISTER];
    return unwinder->frame.interrupted && unwinder->last_frame && stack > unwinder->last_frame &&
           stack - unwinder->last_frame < PROBE_PAGE;
}

static enum progress follow_plan(struct unwinder *unwinder, const struct plan *plan)
{
    if (has_just_left_last_frame(unwinder))
        return ARRIVED;
    switch (plan->kind) {
    case PLAN_RULES:
        return follow_rules(unwinder, plan);
    case PLAN_FRAME_POINTER:
        return follow_frame_pointer(unwinder, UNKNOWN_TOP);
    case PLAN_SIGNAL:
        return iflame_step_over_signal(&unwinder->frame, &unwinder->probe) ? WALKING : LOST;
    default:
        return unwinder->last_frame ? LOST : ARRIVED;
    }
}

/* Adds the current frame to the chain, and moves on to its caller. */
static enum progress pass_frame(struct unwinder *unwinder, struct chain *chain)
{
    uintptr_t address = unwinder->frame.registers[PC_REGISTER];
    bool interrupted = unwinder->frame.interrupted;
    const struct short_cut *short_cut = short_cut_for(unwinder, address);
    if (chosen_method == TRACE_UNWIND_FP && !interrupted && address && short_cut->address == address) {
        chain->addresses[chain->length++] = address - 1;
        return follow_frame_pointer(unwinder, short_cut->top);
    }
    const struct image *image = iflame_image_at(&unwinder->recent, &unwinder->probe, address);
    const struct plan *plan =
        iflame_plan_for(&unwinder->plans, &unwinder->probe, image, address, interrupted);
    if (plan->kind == PLAN_FALSE)
        return LOST;
    bool made_call = !interrupted && plan->kind != PLAN_SIGNAL && plan->kind != PLAN_FIBER_START;
    chain->addresses[chain->length++] = address - made_call;
    return follow_plan(unwinder, plan);
}

void iflame_unwind(struct unwinder *unwinder, const void *context, uintptr_t last_frame, struct chain *chain)
{
    chain->length = 0;
    chain->complete = false;
    if (chosen_method == TRACE_UNWIND_OFF) {
        if (chain->capacity)
            chain->addresses[chain->length++] = iflame_context_address(context);
        return;
    }
    iflame_frame_from_context(&unwinder->frame, context);
    iflame_probe_forget(&unwinder->probe);
    unwinder->recent.count = 0;
    unwinder->last_frame = last_frame;

    enum progress progress = WALKING;
    while (progress == WALKING && chain->length < chain->capacity)
        progress = pass_frame(unwinder, chain);
    chain->complete = progress == ARRIVED;
}
