/* How to get from a frame to its caller: one row of DWARF's call frame table. */
#ifndef IFLAME_RULES_H
#define IFLAME_RULES_H

#include "runtime/unwind/entries.h"
#include "runtime/unwind/machine.h"

/* The CFA, or canonical frame address, is as a rule the caller's stack pointer. An expression is given by
 * its distance from the module's table. */
enum rule_kind {
    RULE_UNCHANGED,
    RULE_UNDEFINED,
    RULE_IN_REGISTER,
    RULE_AT_OFFSET, /* from the CFA */
    RULE_IS_OFFSET,
    RULE_AT_EXPRESSION,
    RULE_IS_EXPRESSION,
};

struct rule {
    enum rule_kind kind;
    int32_t value;
};

static const uint8_t register_of_slot[] = {KEPT_REGISTERS};
enum { STACK_SLOT, FRAME_SLOT, RETURN_SLOT = sizeof register_of_slot, SLOT_COUNT };

struct frame_rules {
    int32_t cfa_expression; /* or 0, for a register and an offset */
    int32_t cfa_offset;
    uint32_t cfa_register;
    struct rule slots[SLOT_COUNT];
};

/* The rules of a function that has not touched the stack, with its return address in that register. */
void iflame_rules_blank(struct frame_rules *rules, unsigned return_register);

/* Runs the entry's instructions up to `address`. Returns false if they make no sense. */
bool iflame_rules_decode(const struct frame_entry *entry, uintptr_t address, struct frame_rules *rules);

#endif
