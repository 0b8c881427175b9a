#include "runtime/unwind/expression.h"

#include "runtime/unwind/cursor.h"

/* DW_OP_* */
enum operation {
    DEREF = 0x06,
    CONST1U = 0x08, /* and on, signed and unsigned by turns */
    CONST8S = 0x0f,
    CONSTU,
    CONSTS,
    DUP,
    DROP,
    AND = 0x1a,
    MINUS = 0x1c,
    MUL = 0x1e,
    OR = 0x21,
    PLUS,
    PLUS_UCONST,
    SHL,
    SHR,
    EQ = 0x29,
    GE,
    GT,
    LE,
    LT,
    NE,
    LIT0 = 0x30,
    LIT31 = 0x4f,
    BREG0 = 0x70,
    BREG31 = 0x8f,
    NOP = 0x96,
};

enum { DEEPEST = 16 };

struct evaluation {
    struct cursor code;
    const uintptr_t *registers;
    uintptr_t stack[DEEPEST];
    size_t depth;
};

static uintptr_t fail(struct evaluation *state)
{
    state->code.failed = true;
    return 0;
}

static void push(struct evaluation *state, uintptr_t value)
{
    if (state->depth < DEEPEST)
        state->stack[state->depth++] = value;
    else
        fail(state);
}

static uintptr_t pop(struct evaluation *state)
{
    return state->depth ? state->stack[--state->depth] : fail(state);
}

static uintptr_t combine(struct evaluation *state, unsigned operation)
{
    uintptr_t right = pop(state);
    uintptr_t left = pop(state);
    switch (operation) {
    case AND:
        return left & right;
    case OR:
        return left | right;
    case PLUS:
        return left + right;
    case MINUS:
        return left - right;
    case MUL:
        return left * right;
    case SHL:
        return right < 64 ? left << right : 0;
    case SHR:
        return right < 64 ? left >> right : 0;
    case EQ:
        return left == right;
    case NE:
        return left != right;
    case GE:
        return (intptr_t)left >= (intptr_t)right;
    case GT:
        return (intptr_t)left > (intptr_t)right;
    case LE:
        return (intptr_t)left <= (intptr_t)right;
    case LT:
        return (intptr_t)left < (intptr_t)right;
    default:
        return fail(state);
    }
}

static uintptr_t read_constant(struct cursor *code, unsigned operation)
{
    unsigned size = 1U << (operation - CONST1U) / 2;
    return operation % 2 ? (uintptr_t)iflame_cursor_signed(code, size) : iflame_cursor_unsigned(code, size);
}

/* The result of an operation that has one. */
static uintptr_t compute(struct evaluation *state, unsigned operation)
{
    if (operation >= LIT0 && operation <= LIT31)
        return operation - LIT0;
    if (operation >= BREG0 && operation <= BREG31 && operation - BREG0 < REGISTER_COUNT)
        return state->registers[operation - BREG0] + (uintptr_t)iflame_cursor_sleb(&state->code);
    if (operation >= CONST1U && operation <= CONST8S)
        return read_constant(&state->code, operation);
    uintptr_t word;
    switch (operation) {
    case CONSTU:
        return iflame_cursor_uleb(&state->code);
    case CONSTS:
        return (uintptr_t)iflame_cursor_sleb(&state->code);
    case DUP:
        return state->depth ? state->stack[state->depth - 1] : fail(state);
    case DEREF:
        return probe_word(state->code.probe, pop(state), &word) ? word : fail(state);
    case PLUS_UCONST:
        word = iflame_cursor_uleb(&state->code);
        return pop(state) + word;
    default:
        return combine(state, operation);
    }
}

bool iflame_evaluate(struct probe *probe, uintptr_t address, const uintptr_t registers[REGISTER_COUNT],
                     uintptr_t *value)
{
    struct cursor block = {probe, address, UINTPTR_MAX, false};
    struct evaluation state;
    state.code = iflame_cursor_take(&block, iflame_cursor_uleb(&block));
    state.registers = registers;
    state.depth = 0;
    push(&state, *value);
    while (cursor_has_more(&state.code)) {
        unsigned operation = cursor_byte(&state.code);
        if (operation == DROP)
            pop(&state);
        else if (operation != NOP)
            push(&state, compute(&state, operation));
    }
    *value = pop(&state);
    return !state.code.failed;
}
