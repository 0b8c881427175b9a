#include "runtime/unwind/steps.h"

#include "runtime/unwind/expression.h"

#include <ucontext.h>

enum { LARGEST_FRAME = 8 << 20, CONTEXT_REGISTERS_END = offsetof(ucontext_t, uc_mcontext) + 288 };

void iflame_frame_from_context(struct machine_frame *frame, const void *context)
{
    iflame_machine_load(context, frame->registers);
    frame->interrupted = true;
    frame->stack_is_unsure = false;
}

/* Code without frame pointers often has a heap address in that register, and another thread could be
 * unmapping it. glibc puts a thread's own data right above its stack, which rules out its neighbours. */
static bool could_share_stack(uintptr_t stack, uintptr_t address)
{
    uintptr_t thread = iflame_machine_thread_pointer();
    return address - stack < LARGEST_FRAME && (stack < thread) == (address < thread);
}

static void return_to(struct machine_frame *frame, uintptr_t address)
{
    frame->registers[RETURN_REGISTER] = 0;
    frame->registers[PC_REGISTER] = address;
    frame->interrupted = false;
}

bool iflame_step_by_frame_pointer(struct machine_frame *frame, struct probe *probe, uintptr_t top)
{
    uintptr_t *registers = frame->registers, record = registers[FRAME_REGISTER], address;
    if (!could_share_stack(registers[STACK_REGISTER], record) ||
        !probe_word(probe, record, &registers[FRAME_REGISTER]) ||
        !probe_word(probe, record + sizeof record, &address))
        return false;
    registers[STACK_REGISTER] = record + (top == UNKNOWN_TOP ? 2 * sizeof record : top);
    frame->stack_is_unsure = top == UNKNOWN_TOP && !RECORD_IS_ON_TOP;
    return_to(frame, iflame_machine_strip(address));
    return true;
}

struct step {
    const struct machine_frame *frame;
    struct probe *probe;
    uintptr_t table, cfa;
};

static bool evaluate(const struct step *step, int32_t expression, uintptr_t *value)
{
    *value = step->cfa;
    return iflame_evaluate(step->probe, step->table + (uintptr_t)expression, step->frame->registers, value);
}

static bool find_cfa(struct step *step, const struct frame_rules *rules)
{
    const uintptr_t *registers = step->frame->registers;
    if (rules->cfa_expression)
        return evaluate(step, rules->cfa_expression, &step->cfa);
    if (step->frame->stack_is_unsure && rules->cfa_register == STACK_REGISTER) {
        /* The frame pointer is the address at which its own old value is saved. */
        step->cfa = registers[FRAME_REGISTER] - (uintptr_t)rules->slots[FRAME_SLOT].value;
        return rules->slots[FRAME_SLOT].kind == RULE_AT_OFFSET;
    }
    if (rules->cfa_register >= REGISTER_COUNT)
        return false;
    step->cfa = registers[rules->cfa_register] + (uintptr_t)rules->cfa_offset;
    return true;
}

/* gcc's rules for a realigned frame go on counting from the frame pointer after the epilogue has restored
 * it, along with the other registers. They then point outside the frame. */
static bool recover_from_expression(const struct step *step, int32_t expression, uintptr_t *value)
{
    uintptr_t address;
    if (!evaluate(step, expression, &address))
        return false;
    bool in_frame = address >= step->frame->registers[STACK_REGISTER] - RED_ZONE && address < step->cfa;
    return !in_frame || probe_word(step->probe, address, value);
}

/* Leaves `value` alone if the register is unchanged. */
static bool recover(const struct step *step, struct rule rule, uintptr_t *value)
{
    if (LIKELY(rule.kind == RULE_AT_OFFSET))
        return probe_word(step->probe, step->cfa + (uintptr_t)rule.value, value);
    switch (rule.kind) {
    case RULE_IN_REGISTER:
        if ((uint32_t)rule.value >= REGISTER_COUNT)
            return false;
        *value = step->frame->registers[rule.value];
        return true;
    case RULE_IS_OFFSET:
        *value = step->cfa + (uintptr_t)rule.value;
        return true;
    case RULE_AT_EXPRESSION:
        return recover_from_expression(step, rule.value, value);
    case RULE_IS_EXPRESSION:
        return evaluate(step, rule.value, value);
    default:
        return true;
    }
}

bool iflame_step_by_rules(struct machine_frame *frame, struct probe *probe, const struct frame_rules *rules,
                          uintptr_t table)
{
    struct step step = {frame, probe, table, 0};
    if (!find_cfa(&step, rules))
        return false;
    uintptr_t *registers = frame->registers, values[SLOT_COUNT];
    for (size_t slot = 0; slot < RETURN_SLOT; slot++)
        values[slot] = registers[register_of_slot[slot]];
    values[STACK_SLOT] = step.cfa;
    values[RETURN_SLOT] = 0;
    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
        if (rules->slots[slot].kind != RULE_UNCHANGED && !recover(&step, rules->slots[slot], &values[slot]))
            return false;

    uintptr_t address = iflame_machine_strip(values[RETURN_SLOT]);
    if (values[STACK_SLOT] < registers[STACK_REGISTER] ||
        (values[STACK_SLOT] == registers[STACK_REGISTER] && address == registers[PC_REGISTER]))
        return false;
    for (size_t slot = 0; slot < RETURN_SLOT; slot++)
        registers[register_of_slot[slot]] = values[slot];
    frame->stack_is_unsure = false;
    return_to(frame, address);
    return true;
}

bool iflame_step_over_signal(struct machine_frame *frame, struct probe *probe)
{
    uintptr_t context = iflame_machine_signal_context(frame->registers[STACK_REGISTER]);
    if (frame->stack_is_unsure || context % sizeof context ||
        !probe_range(probe, context, CONTEXT_REGISTERS_END))
        return false;
    iflame_frame_from_context(frame, (const void *)context);
    return true;
}
