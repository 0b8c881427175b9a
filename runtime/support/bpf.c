#include "runtime/support/bpf.h"

enum { WORD_BITS = 32 };

typedef uint32_t __attribute__((may_alias)) any_word;

static uint32_t load(struct sock_filter step, const uint32_t *memory, const struct seccomp_data *call)
{
    switch (BPF_MODE(step.code)) {
    case BPF_ABS:
        return ((const any_word *)(const void *)call)[step.k % sizeof *call / sizeof(any_word)];
    case BPF_MEM:
        return memory[step.k % BPF_MEMWORDS];
    case BPF_LEN:
        return sizeof *call;
    default:
        return step.k;
    }
}

static uint32_t calculate(unsigned operation, uint32_t left, uint32_t right)
{
    switch (operation) {
    case BPF_ADD:
        return left + right;
    case BPF_SUB:
        return left - right;
    case BPF_MUL:
        return left * right;
    case BPF_DIV:
        return left / right;
    case BPF_AND:
        return left & right;
    case BPF_OR:
        return left | right;
    case BPF_XOR:
        return left ^ right;
    case BPF_LSH:
        return left << right % WORD_BITS;
    case BPF_RSH:
        return left >> right % WORD_BITS;
    default:
        return -left;
    }
}

static uint32_t steps_to_skip(struct sock_filter step, uint32_t left, uint32_t right)
{
    switch (BPF_OP(step.code)) {
    case BPF_JEQ:
        return left == right ? step.jt : step.jf;
    case BPF_JGT:
        return left > right ? step.jt : step.jf;
    case BPF_JGE:
        return left >= right ? step.jt : step.jf;
    case BPF_JSET:
        return left & right ? step.jt : step.jf;
    default:
        return step.k;
    }
}

uint32_t iflame_bpf_run(const struct sock_filter *steps, unsigned length, const struct seccomp_data *call)
{
    uint32_t accumulator = 0, index = 0, memory[BPF_MEMWORDS] = {0};
    for (uint64_t at = 0; at < length; at++) {
        struct sock_filter step = steps[at];
        uint32_t operand = BPF_SRC(step.code) == BPF_X ? index : step.k;
        switch (BPF_CLASS(step.code)) {
        case BPF_LD:
            accumulator = load(step, memory, call);
            break;
        case BPF_LDX:
            index = load(step, memory, call);
            break;
        case BPF_ST:
            memory[step.k % BPF_MEMWORDS] = accumulator;
            break;
        case BPF_STX:
            memory[step.k % BPF_MEMWORDS] = index;
            break;
        case BPF_ALU:
            if (BPF_OP(step.code) == BPF_DIV && operand == 0)
                return SECCOMP_RET_KILL_THREAD;
            accumulator = calculate(BPF_OP(step.code), accumulator, operand);
            break;
        case BPF_JMP:
            at += steps_to_skip(step, accumulator, operand);
            break;
        case BPF_RET:
            return BPF_RVAL(step.code) == BPF_A ? accumulator : step.k;
        default:
            if (BPF_MISCOP(step.code) == BPF_TAX)
                index = accumulator;
            else
                accumulator = index;
        }
    }
    return SECCOMP_RET_ALLOW;
}
