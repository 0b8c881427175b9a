/* Sends every call of a function to iflame_diverted, by putting a jump over its first instructions. Those
 * move to a stub nearby, which goes on with the rest. */
#ifndef IFLAME_DIVERT_H
#define IFLAME_DIVERT_H

#include "runtime/system/arch.h"

#include <stddef.h>

/* Sets `original` to code that does what the function did. Returns 0, -ENOEXEC if its instructions cannot be
 * moved safely, or another negated errno. No other thread may be running it, nor any diverted function. */
int iflame_divert(uintptr_t function, uint32_t number, uintptr_t *original);

/* Whether an instruction is in one of the stubs. Safe in a signal handler. */
bool iflame_divert_holds(uintptr_t address);

/* Every register but the result's is as before the call afterwards: a compiler that sees the function's body
 * may keep values in those that it leaves alone. */
struct diverted_call {
    uintptr_t arguments[6];
    uintptr_t result;
};

/* divert_entry.S calls the first, and names the second as the personality routine of its frame. */
void iflame_diverted(uint32_t number, struct diverted_call *call);
int iflame_diverted_personality(int version, int actions);
void iflame_divert_entry(void);

/* The rest is between divert.c and each processor's file. */

enum { STUB_SIZE = 128, LONGEST_PATCH = 24 };

struct divert_plan {
    uintptr_t function, stub;
    uint32_t number;
    /* What the processor's file fills in: */
    uint8_t code[STUB_SIZE]; /* for the stub */
    size_t code_size;
    uint8_t patch[LONGEST_PATCH]; /* for the function */
    size_t patch_size;
    uintptr_t original;
};

bool iflame_divert_plan(struct divert_plan *plan);

void iflame_divert_emit(struct divert_plan *plan, const void *bytes, size_t size);

/* Where the next byte that is emitted will be. */
static inline uintptr_t iflame_divert_position(const struct divert_plan *plan)
{
    return plan->stub + plan->code_size;
}

#endif
