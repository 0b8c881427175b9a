/* The DWARF expressions of unwind tables: arithmetic on registers and memory, without branches. */
#ifndef IFLAME_EXPRESSION_H
#define IFLAME_EXPRESSION_H

#include "runtime/unwind/machine.h"

/* Evaluates the expression whose length is at `address`. `value` holds its first operand, and then its
 * result. Returns false if there is none. */
bool iflame_evaluate(struct probe *probe, uintptr_t address, const uintptr_t registers[REGISTER_COUNT],
                     uintptr_t *value);

#endif
