#include "runtime/unwind/machine.h"

#include "runtime/unwind/rules.h"

#include <signal.h>
#include <ucontext.h>

#ifdef ARCH_AARCH64

void iflame_machine_load(const void *context, uintptr_t registers[REGISTER_COUNT])
{
    const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
    for (size_t i = 0; i < STACK_REGISTER; i++)
        registers[i] = machine->regs[i];
    registers[STACK_REGISTER] = machine->sp;
    registers[PC_REGISTER] = machine->pc;
}

uintptr_t iflame_machine_signal_context(uintptr_t stack)
{
    return stack + sizeof(siginfo_t);
}

uintptr_t iflame_machine_thread_pointer(void)
{
    return (uintptr_t)__builtin_thread_pointer();
}

uintptr_t iflame_machine_strip(uintptr_t address)
{
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint #7" : "+r"(link)); /* xpaclri, which older processors ignore */
    return link;
}

/* 0, which is no instruction, if there is none. */
static uint32_t instruction_at(struct probe *probe, uintptr_t address)
{
    return address % 4 == 0 && probe_byte(probe, address) ? *(const any_uint32 *)address : 0;
}

bool iflame_machine_follows_call(struct probe *probe, uintptr_t address)
{
    uint32_t instruction = instruction_at(probe, address - 4);
    return (instruction & 0xfc000000) == 0x94000000 || /* bl */
           (instruction & 0xfefff000) == 0xd63f0000;   /* blr, with or without authentication */
}

static bool starts_signal_return(struct probe *probe, uintptr_t address)
{
    return instruction_at(probe, address) == 0xd2801168 &&   /* mov x8, #SYS_rt_sigreturn */
           instruction_at(probe, address + 4) == 0xd4000001; /* svc #0 */
}

bool iflame_machine_returns_from_signal(struct probe *probe, uintptr_t address)
{
    return starts_signal_return(probe, address) || starts_signal_return(probe, address - 4);
}

/* A stub ends in `br x17`, and what comes before that writes only to x16 and x17. */
static bool is_in_stub(struct probe *probe, uintptr_t address)
{
    for (uintptr_t at = address; at < address + 16; at += 4) {
        uint32_t instruction = instruction_at(probe, at);
        if (instruction == 0xd61f0220)
            return true;
        if ((instruction & 0x1e) != 16)
            break;
    }
    return false;
}

static bool pushes_record(uint32_t instruction)
{
    return (instruction & 0xffc07fff) == 0xa9807bfd; /* stp x29, x30, [sp, #-size]! */
}

bool iflame_machine_guess_rules(struct probe *probe, uintptr_t address, struct frame_rules *rules)
{
    uint32_t instruction = instruction_at(probe, address), previous = instruction_at(probe, address - 4);
    if (pushes_record(previous)) {
        rules->cfa_offset = 8 * (128 - (int32_t)(previous >> 15 & 127));
        return true;
    }
    return pushes_record(instruction) || instruction == 0xd65f03c0 /* ret */ || is_in_stub(probe, address);
}

#endif
