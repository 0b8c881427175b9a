#include "runtime/unwind/rules.h"

/* DW_CFA_*. The first three hold an operand in their low bits. */
enum operation {
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
    OPERAND_BITS = 0x3f,
    NOP = 0x00,
    SET_LOC,
    ADVANCE_LOC1,
    ADVANCE_LOC2,
    ADVANCE_LOC4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEF_CFA,
    DEF_CFA_REGISTER,
    DEF_CFA_OFFSET,
    DEF_CFA_EXPRESSION,
    EXPRESSION,
    OFFSET_EXTENDED_SF,
    DEF_CFA_SF,
    DEF_CFA_OFFSET_SF,
    VAL_OFFSET,
    VAL_OFFSET_SF,
    VAL_EXPRESSION,
    NEGATE_RA_STATE_WITH_PC = 0x2c,
    NEGATE_RA_STATE,
    GNU_ARGS_SIZE,
};

enum { MOST_REMEMBERED = 6 };

struct interpreter {
    const struct frame_entry *entry;
    struct cursor code;
    uintptr_t location;
    struct frame_rules *rules, initial, remembered[MOST_REMEMBERED];
    size_t remembered_count;
};

void iflame_rules_blank(struct frame_rules *rules, unsigned return_register)
{
    rules->cfa_expression = rules->cfa_offset = 0;
    rules->cfa_register = STACK_REGISTER;
    for (size_t slot = 0; slot < RETURN_SLOT; slot++)
        rules->slots[slot] = (struct rule){RULE_UNCHANGED, 0};
    rules->slots[RETURN_SLOT] = (struct rule){RULE_IN_REGISTER, (int32_t)return_register};
}

/* An assignment could become a call to memcpy. */
static void copy_rules(struct frame_rules *to, const struct frame_rules *from)
{
    to->cfa_expression = from->cfa_expression;
    to->cfa_offset = from->cfa_offset;
    to->cfa_register = from->cfa_register;
    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
        to->slots[slot] = from->slots[slot];
}

static int32_t narrow(struct interpreter *state, uint64_t value)
{
    state->code.failed |= (int64_t)value != (int32_t)value;
    return (int32_t)value;
}

static int32_t read_offset(struct interpreter *state, bool is_signed)
{
    uint64_t factor =
        is_signed ? (uint64_t)iflame_cursor_sleb(&state->code) : iflame_cursor_uleb(&state->code);
    return narrow(state, factor * (uint64_t)state->entry->data_alignment);
}

static int32_t read_expression(struct interpreter *state)
{
    uintptr_t start = state->code.at;
    iflame_cursor_take(&state->code, iflame_cursor_uleb(&state->code));
    return narrow(state, start - state->entry->table);
}

static uint32_t read_register(struct interpreter *state)
{
    uint64_t number = iflame_cursor_uleb(&state->code);
    return number < REGISTER_COUNT ? (uint32_t)number : REGISTER_COUNT;
}

/* SLOT_COUNT for a register that no caller relies on. */
static size_t slot_of(const struct interpreter *state, uint32_t number)
{
    if (number == state->entry->return_register)
        return RETURN_SLOT;
    for (size_t slot = 0; slot < RETURN_SLOT; slot++)
        if (register_of_slot[slot] == number)
            return slot;
    return SLOT_COUNT;
}

static struct rule read_rule(struct interpreter *state, enum operation operation, uint32_t number)
{
    switch (operation) {
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SF:
        return (struct rule){RULE_AT_OFFSET, read_offset(state, operation == OFFSET_EXTENDED_SF)};
    case VAL_OFFSET:
    case VAL_OFFSET_SF:
        return (struct rule){RULE_IS_OFFSET, read_offset(state, operation == VAL_OFFSET_SF)};
    case EXPRESSION:
        return (struct rule){RULE_AT_EXPRESSION, read_expression(state)};
    case VAL_EXPRESSION:
        return (struct rule){RULE_IS_EXPRESSION, read_expression(state)};
    case REGISTER:
        return (struct rule){RULE_IN_REGISTER, (int32_t)read_register(state)};
    case SAME_VALUE:
        return (struct rule){RULE_IN_REGISTER, (int32_t)number};
    case UNDEFINED:
        return (struct rule){RULE_UNDEFINED, 0};
    default:
        state->code.failed |= operation != RESTORE_EXTENDED;
        return state->initial.slots[slot_of(state, number) % SLOT_COUNT];
    }
}

static void change_rule(struct interpreter *state, enum operation operation, uint32_t number)
{
    struct rule rule = read_rule(state, operation, number);
    size_t slot = slot_of(state, number);
    if (slot < SLOT_COUNT)
        state->rules->slots[slot] = rule;
}

static void change_cfa(struct interpreter *state, enum operation operation)
{
    struct frame_rules *rules = state->rules;
    if (operation == DEF_CFA || operation == DEF_CFA_SF || operation == DEF_CFA_REGISTER) {
        rules->cfa_register = read_register(state);
        rules->cfa_expression = 0;
    }
    if (operation == DEF_CFA || operation == DEF_CFA_OFFSET)
        rules->cfa_offset = narrow(state, iflame_cursor_uleb(&state->code));
    else if (operation == DEF_CFA_SF || operation == DEF_CFA_OFFSET_SF)
        rules->cfa_offset = read_offset(state, true);
    else if (operation == DEF_CFA_EXPRESSION)
        rules->cfa_expression = read_expression(state);
}

static void remember(struct interpreter *state)
{
    if (state->remembered_count < MOST_REMEMBERED)
        copy_rules(&state->remembered[state->remembered_count++], state->rules);
    else
        state->code.failed = true;
}

static void recall(struct interpreter *state)
{
    if (state->remembered_count)
        copy_rules(state->rules, &state->remembered[--state->remembered_count]);
    else
        state->code.failed = true;
}

static void advance(struct interpreter *state, uint64_t steps)
{
    state->location += steps * state->entry->code_alignment;
}

static void run_extended(struct interpreter *state, enum operation operation)
{
    switch (operation) {
    case NOP:
    case NEGATE_RA_STATE: /* every return address is stripped, signed or not */
    case NEGATE_RA_STATE_WITH_PC:
        break;
    case GNU_ARGS_SIZE:
        iflame_cursor_uleb(&state->code);
        break;
    case SET_LOC:
        state->location = iflame_cursor_pointer(&state->code, state->entry->encoding);
        break;
    case ADVANCE_LOC1:
    case ADVANCE_LOC2:
    case ADVANCE_LOC4:
        advance(state, iflame_cursor_unsigned(&state->code, 1U << (operation - ADVANCE_LOC1)));
        break;
    case REMEMBER_STATE:
        remember(state);
        break;
    case RESTORE_STATE:
        recall(state);
        break;
    case DEF_CFA:
    case DEF_CFA_SF:
    case DEF_CFA_REGISTER:
    case DEF_CFA_OFFSET:
    case DEF_CFA_OFFSET_SF:
    case DEF_CFA_EXPRESSION:
        change_cfa(state, operation);
        break;
    default:
        change_rule(state, operation, read_register(state));
    }
}

static bool run(struct interpreter *state, struct cursor code, uintptr_t address)
{
    state->code = code;
    while (cursor_has_more(&state->code) && state->location <= address) {
        unsigned byte = cursor_byte(&state->code), operand = byte & OPERAND_BITS;
        if (byte >= RESTORE)
            change_rule(state, RESTORE_EXTENDED, operand);
        else if (byte >= OFFSET)
            change_rule(state, OFFSET_EXTENDED, operand);
        else if (byte >= ADVANCE_LOC)
            advance(state, operand);
        else
            run_extended(state, (enum operation)byte);
    }
    return !state->code.failed;
}

bool iflame_rules_decode(const struct frame_entry *entry, uintptr_t address, struct frame_rules *rules)
{
    struct interpreter state;
    state.entry = entry;
    state.location = entry->start;
    state.rules = rules;
    state.remembered_count = 0;
    iflame_rules_blank(rules, entry->return_register);
    copy_rules(&state.initial, rules);
    if (!run(&state, entry->common_code, address))
        return false;
    copy_rules(&state.initial, rules);
    return run(&state, entry->own_code, address);
}
