/* Tells an x86-64 instruction's length, and what in it depends on where it is. */
#ifndef IFLAME_INSTRUCTION_X86_64_H
#define IFLAME_INSTRUCTION_X86_64_H

#include <stdbool.h>
#include <stdint.h>

enum { LONGEST_INSTRUCTION = 15, ESCAPED = 0x100 };

struct instruction {
    uint8_t length;
    uint16_t opcode;  /* plus ESCAPED times the number of its map */
    uint8_t modrm_at; /* or 0 */
    bool is_relative; /* it has an operand at a distance from its end, in the four bytes after the ModRM */
    bool is_branch;   /* it jumps or calls by `distance` from its end */
    int32_t distance;
};

/* Returns false for what no compiler emits. It may read twice LONGEST_INSTRUCTION bytes. */
bool iflame_decode_x86_64(const uint8_t *code, struct instruction *instruction);

#endif
