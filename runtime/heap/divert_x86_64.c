#include "runtime/heap/divert.h"

#include "runtime/heap/instruction_x86_64.h"
#include "runtime/support/text.h"
#include "runtime/system/kernel.h"

enum { JUMP_SIZE = 5, SWEEP_SIZE = 4096 };

enum opcode {
    PUSH_IMMEDIATE = 0x68,
    SHORT_CONDITIONAL = 0x70,
    NOP = 0x90,
    RETURN = 0xC3,
    BREAKPOINT = 0xCC,
    CALL = 0xE8,
    JUMP = 0xE9,
    SHORT_JUMP = 0xEB,
    INDIRECT = 0xFF,
    LONG_NOP = ESCAPED + 0x1F,
    CONDITIONAL = ESCAPED + 0x80,
};

/* The middle bits of INDIRECT's ModRM. */
enum { OPERATION_BITS = 7 << 3, INDIRECT_CALL = 2 << 3, INDIRECT_JUMP = 4 << 3 };

#define EMIT(plan, ...)                                                                                      \
    iflame_divert_emit(plan, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static uintptr_t target_of(const uint8_t *code, const struct instruction *instruction)
{
    return (uintptr_t)code + instruction->length + (uintptr_t)(intptr_t)instruction->distance;
}

static bool is_conditional(const struct instruction *instruction)
{
    return (instruction->opcode & ~15) == SHORT_CONDITIONAL || (instruction->opcode & ~15) == CONDITIONAL;
}

static bool is_indirect(const uint8_t *code, const struct instruction *instruction, int operation)
{
    return instruction->opcode == INDIRECT && (code[instruction->modrm_at] & OPERATION_BITS) == operation;
}

static bool never_goes_on(const uint8_t *code, const struct instruction *instruction)
{
    return instruction->opcode == RETURN || instruction->opcode == JUMP ||
           instruction->opcode == SHORT_JUMP || is_indirect(code, instruction, INDIRECT_JUMP);
}

/* Writes the distance from `end` to `target`, if it fits. */
static bool put_distance(uint8_t *place, uintptr_t end, uintptr_t target)
{
    int32_t distance = (int32_t)(target - end);
    iflame_copy(place, &distance, sizeof distance);
    return distance == (intptr_t)(target - end);
}

static bool emit_distance(struct divert_plan *plan, uintptr_t target)
{
    plan->code_size += sizeof(int32_t);
    return put_distance(plan->code + plan->code_size - sizeof(int32_t), iflame_divert_position(plan), target);
}

static bool emit_copy(struct divert_plan *plan, const uint8_t *code, const struct instruction *instruction)
{
    uint8_t *copy = plan->code + plan->code_size;
    iflame_divert_emit(plan, code, instruction->length);
    return !instruction->is_relative ||
           put_distance(copy + instruction->modrm_at + 1, iflame_divert_position(plan),
                        target_of(code, instruction));
}

static bool has_hardware_shadow_stack(void)
{
    uint64_t pointer = 0;
    __asm__ volatile(".byte 0xF3, 0x48, 0x0F, 0x1E, 0xC8" : "+a"(pointer)); /* rdssp, or else no operation */
    return pointer != 0;
}

/* A call becomes a push and a jump. It then returns to the function itself, which has unwind tables. */
static bool move_call(struct divert_plan *plan, const uint8_t *code, const struct instruction *instruction)
{
    uint64_t end = (uintptr_t)code + instruction->length;
    if (has_hardware_shadow_stack() || !(instruction->is_branch || instruction->is_relative))
        return false;
    EMIT(plan, PUSH_IMMEDIATE);
    iflame_divert_emit(plan, &end, 4);
    EMIT(plan, 0xC7, 0x44, 0x24, 0x04); /* movl $..., 4(%rsp) */
    iflame_divert_emit(plan, (const uint8_t *)&end + 4, 4);
    if (instruction->is_branch)
        EMIT(plan, JUMP);
    else
        EMIT(plan, INDIRECT, INDIRECT_JUMP | 5);
    return emit_distance(plan, target_of(code, instruction));
}

static bool move(struct divert_plan *plan, const uint8_t *code, const struct instruction *instruction)
{
    if (instruction->opcode == CALL || is_indirect(code, instruction, INDIRECT_CALL))
        return move_call(plan, code, instruction);
    if (!instruction->is_branch) /* a breakpoint is a debugger's, which will write the old byte back */
        return instruction->opcode != BREAKPOINT && emit_copy(plan, code, instruction);
    if (is_conditional(instruction))
        EMIT(plan, 0x0F, (uint8_t)(CONDITIONAL | (instruction->opcode & 15)));
    else if (never_goes_on(code, instruction))
        EMIT(plan, JUMP);
    else
        return false;
    return emit_distance(plan, target_of(code, instruction));
}

/* Whether a loop starts among the instructions that move. The sweep may well run on into other functions. */
static bool is_branched_into(uintptr_t function, size_t size)
{
    uintptr_t end = function + SWEEP_SIZE;
    if (!iflame_word_is_readable((const void *)(end & ~(uintptr_t)7)))
        end = end / ARCH_LARGEST_PAGE * ARCH_LARGEST_PAGE;
    struct instruction instruction;
    for (const uint8_t *code = (const uint8_t *)function;
         (uintptr_t)code + 2 * (size_t)LONGEST_INSTRUCTION < end && iflame_decode_x86_64(code, &instruction);
         code += instruction.length) {
        uintptr_t offset = target_of(code, &instruction) - function;
        if (instruction.is_branch && offset < size && (offset > 0 || is_conditional(&instruction)))
            return true;
    }
    return false;
}

/* Returns how many bytes the jump may replace, or 0. A shorter function must be followed by padding. */
static size_t move_start(struct divert_plan *plan)
{
    const uint8_t *start = (const uint8_t *)plan->function;
    size_t size = 0;
    bool has_ended = false;
    for (struct instruction instruction; size < JUMP_SIZE; size += instruction.length) {
        if (!iflame_decode_x86_64(start + size, &instruction))
            return 0;
        bool is_padding =
            instruction.opcode == NOP || instruction.opcode == LONG_NOP || instruction.opcode == BREAKPOINT;
        if (has_ended ? !is_padding : !move(plan, start + size, &instruction))
            return 0;
        has_ended |= never_goes_on(start + size, &instruction);
    }
    EMIT(plan, JUMP);
    return emit_distance(plan, plan->function + size) ? size : 0;
}

bool iflame_divert_plan(struct divert_plan *plan)
{
    uintptr_t entry = (uintptr_t)iflame_divert_entry;
    EMIT(plan, 0x55, 0x48, 0x89, 0xE5, PUSH_IMMEDIATE); /* push %rbp; mov %rsp, %rbp */
    iflame_divert_emit(plan, &plan->number, sizeof plan->number);
    EMIT(plan, INDIRECT, INDIRECT_JUMP | 5, 0, 0, 0, 0);
    iflame_divert_emit(plan, &entry, sizeof entry);

    plan->original = iflame_divert_position(plan);
    plan->patch_size = move_start(plan);
    if (!plan->patch_size || is_branched_into(plan->function, plan->patch_size))
        return false;
    plan->patch[0] = JUMP;
    for (size_t i = JUMP_SIZE; i < plan->patch_size; i++)
        plan->patch[i] = BREAKPOINT;
    return put_distance(plan->patch + 1, plan->function + JUMP_SIZE, plan->stub);
}
