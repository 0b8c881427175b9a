#include "runtime/heap/divert.h"

#include "runtime/support/text.h"
#include "runtime/system/kernel.h"

enum { INSTRUCTION_SIZE = 4, SWEEP_LENGTH = 256 };

#define BRANCH 0x14000000U
#define LOAD_LITERAL 0x58000000U
#define IS_BRANCH(word) (((word)&0xFC000000U) == BRANCH)
#define IS_CALL(word) (((word)&0xFC000000U) == 0x94000000U || ((word)&0xFEFF0000U) == 0xD63F0000U)
#define IS_COMPARE_AND_BRANCH(word) (((word)&0x7E000000U) == 0x34000000U)
#define IS_TEST_AND_BRANCH(word) (((word)&0x7E000000U) == 0x36000000U)
#define IS_CONDITIONAL_BRANCH(word) (((word)&0xFF000000U) == 0x54000000U)
#define IS_ADDRESS(word) (((word)&0x1F000000U) == 0x10000000U)
#define IS_LITERAL_LOAD(word) (((word)&0x3B000000U) == 0x18000000U)
#define IS_BREAKPOINT(word) (((word)&0xFFE0001FU) == 0xD4200000U)

static intptr_t signed_field(uint32_t word, int lowest_bit, int width)
{
    return (int32_t)(word << (32 - lowest_bit - width)) >> (32 - width);
}

static void emit(struct divert_plan *plan, uint32_t word)
{
    iflame_divert_emit(plan, &word, sizeof word);
}

static uint32_t branch(uintptr_t from, uintptr_t to)
{
    return BRANCH | ((uint32_t)((to - from) / INSTRUCTION_SIZE) & 0x03FFFFFFU);
}

static bool emit_branch(struct divert_plan *plan, uintptr_t target)
{
    uintptr_t position = iflame_divert_position(plan);
    uint32_t word = branch(position, target);
    emit(plan, word);
    return position + (uintptr_t)signed_field(word, 0, 26) * INSTRUCTION_SIZE == target;
}

static void emit_constant(struct divert_plan *plan, uint32_t target_register, uint64_t value)
{
    emit(plan, LOAD_LITERAL | 2 << 5 | target_register);
    emit(plan, BRANCH | 3);
    iflame_divert_emit(plan, &value, sizeof value);
}

/* How many bits a conditional branch has for its distance, from bit 5; 0 for any other instruction. */
static int condition_width(uint32_t word)
{
    if (IS_TEST_AND_BRANCH(word))
        return 14;
    return IS_COMPARE_AND_BRANCH(word) || IS_CONDITIONAL_BRANCH(word) ? 19 : 0;
}

static bool move(struct divert_plan *plan, uint32_t word)
{
    uintptr_t here = plan->function, next = here + INSTRUCTION_SIZE;
    int width = condition_width(word);
    if (IS_CALL(word) || IS_LITERAL_LOAD(word) || IS_BREAKPOINT(word))
        return false;
    if (IS_BRANCH(word))
        return emit_branch(plan, here + (uintptr_t)signed_field(word, 0, 26) * INSTRUCTION_SIZE);
    if (width) {
        emit(plan, (word & ~(((1U << width) - 1) << 5)) | 2 << 5);
        return emit_branch(plan, next) &&
               emit_branch(plan, here + (uintptr_t)signed_field(word, 5, width) * INSTRUCTION_SIZE);
    }
    if (IS_ADDRESS(word)) {
        uintptr_t offset = (uintptr_t)signed_field(word, 5, 19) << 2 | (word >> 29 & 3);
        bool is_page = word >> 31;
        emit_constant(plan, word & 31, is_page ? ((here >> 12) + offset) << 12 : here + offset);
    } else {
        emit(plan, word);
    }
    return emit_branch(plan, next);
}

static bool starts_with_loop(const uint32_t *code)
{
    intptr_t length = SWEEP_LENGTH;
    while (length && !iflame_word_is_readable((const void *)((uintptr_t)&code[length] & ~(uintptr_t)7)))
        length /= 2;
    for (intptr_t i = 0; i < length; i++)
        if (condition_width(code[i]) && signed_field(code[i], 5, condition_width(code[i])) == -i)
            return true;
    return false;
}

/* Any call may change x16 and x17, since a linker's veneer does. */
bool iflame_divert_plan(struct divert_plan *plan)
{
    const uint32_t *code = (const uint32_t *)plan->function;
    emit(plan, 0x52800011U | plan->number << 5); /* mov w17, #number */
    emit_constant(plan, 16, (uintptr_t)iflame_divert_entry);
    emit(plan, 0xD61F0200U); /* br x16 */

    plan->original = iflame_divert_position(plan);
    uint32_t patch = branch(plan->function, plan->stub);
    plan->patch_size = sizeof patch;
    iflame_copy(plan->patch, &patch, sizeof patch);
    return !starts_with_loop(code) && move(plan, *code);
}
