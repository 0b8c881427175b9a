#include "runtime/unwind/machine.h"

#include "runtime/support/text.h"
#include "runtime/unwind/rules.h"

#include <ucontext.h>

#ifdef ARCH_X86_64

void iflame_machine_load(const void *context, uintptr_t registers[REGISTER_COUNT])
{
    static const uint8_t places[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        registers[i] = (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[places[i]];
}

uintptr_t iflame_machine_signal_context(uintptr_t stack)
{
    return stack;
}

uintptr_t iflame_machine_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

uintptr_t iflame_machine_strip(uintptr_t address)
{
    return address;
}

static bool has_bytes(struct probe *probe, uintptr_t address, const char *bytes, size_t size)
{
    return probe_range(probe, address, size) && iflame_same_bytes((const void *)address, bytes, size);
}

#define HAS_CODE(probe, address, literal) has_bytes(probe, address, literal, sizeof(literal) - 1)

/* The length, without prefixes, of the indirect call at `code`, of which `room` bytes can be read; or 0. */
static size_t indirect_call_length(const uint8_t *code, size_t room)
{
    unsigned mode = code[1] >> 6, operation = code[1] >> 3 & 7, base = code[1] & 7;
    if (code[0] != 0xff || operation != 2)
        return 0;
    if (mode == 3)
        return 2;
    bool has_index = base == 4;
    if (has_index && room > 2)
        base = code[2] & 7;
    size_t displacement = mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
    return 2 + (size_t)has_index + displacement;
}

bool iflame_machine_follows_call(struct probe *probe, uintptr_t address)
{
    enum { SHORTEST_CALL = 2, DIRECT_CALL = 5, LONGEST_CALL = 7 };
    for (size_t length = SHORTEST_CALL; length <= LONGEST_CALL; length++) {
        if (!probe_range(probe, address - length, length))
            return false;
        const uint8_t *code = (const uint8_t *)(address - length);
        if ((length == DIRECT_CALL && code[0] == 0xe8) || indirect_call_length(code, length) == length)
            return true;
    }
    return false;
}

bool iflame_machine_returns_from_signal(struct probe *probe, uintptr_t address)
{
    static const char code[] = "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"; /* mov $SYS_rt_sigreturn, %rax; syscall */
    return HAS_CODE(probe, address, code) || HAS_CODE(probe, address - 7, code);
}

static bool nothing_is_pushed(struct probe *probe, uintptr_t address)
{
    return HAS_CODE(probe, address, "\xf3\x0f\x1e\xfa") || /* endbr64 */
           HAS_CODE(probe, address, "\x55\x48\x89\xe5") || /* push %rbp; mov %rsp, %rbp */
           HAS_CODE(probe, address, "\xff\x25") ||         /* jmp *slot(%rip) */
           HAS_CODE(probe, address, "\xf2\xff\x25") ||     /* bnd jmp *slot(%rip) */
           HAS_CODE(probe, address, "\xc3");               /* ret */
}

bool iflame_machine_guess_rules(struct probe *probe, uintptr_t address, struct frame_rules *rules)
{
    if (nothing_is_pushed(probe, address))
        rules->cfa_offset = 8;
    else if (HAS_CODE(probe, address - 1, "\x55\x48\x89\xe5"))
        rules->cfa_offset = 16;
    else
        return false;
    rules->slots[RETURN_SLOT] = (struct rule){RULE_AT_OFFSET, -8};
    return true;
}

#endif
