/* What unwinding knows of a processor: its registers, and a few of its instructions. */
#ifndef IFLAME_MACHINE_H
#define IFLAME_MACHINE_H

#include "runtime/unwind/probe.h"

/* Registers have their DWARF numbers. KEPT_REGISTERS are those that a caller gets back. The record
 * is what a frame pointer points at: the caller's frame pointer, and then the return address. */
#ifdef ARCH_X86_64
enum { FRAME_REGISTER = 6, STACK_REGISTER = 7, RETURN_REGISTER = 16, PC_REGISTER = 16, REGISTER_COUNT };
#define KEPT_REGISTERS STACK_REGISTER, FRAME_REGISTER, 3, 12, 13, 14, 15
enum { RED_ZONE = 128, RECORD_IS_ON_TOP = true };
#else
enum { FRAME_REGISTER = 29, RETURN_REGISTER, STACK_REGISTER, PC_REGISTER, REGISTER_COUNT };
#define KEPT_REGISTERS STACK_REGISTER, FRAME_REGISTER, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28
enum { RED_ZONE = 0, RECORD_IS_ON_TOP = false };
#endif

struct frame_rules;

/* Copies the registers of a ucontext_t. */
void iflame_machine_load(const void *context, uintptr_t registers[REGISTER_COUNT]);
/* Where the ucontext_t is, given the stack pointer with which a signal handler returns. */
uintptr_t iflame_machine_signal_context(uintptr_t stack);
uintptr_t iflame_machine_thread_pointer(void);
/* A return address without its pointer authentication code. */
uintptr_t iflame_machine_strip(uintptr_t address);

/* Whether the instruction that ends at `address` could be a call. */
bool iflame_machine_follows_call(struct probe *probe, uintptr_t address);
/* Whether `address` is in the two instructions that return from a signal. */
bool iflame_machine_returns_from_signal(struct probe *probe, uintptr_t address);
/* For code without tables: whether the instruction shows that the function has no frame record at this
 * point, as in a PLT stub or at either end of a function. If so, completes the blank `rules`. */
bool iflame_machine_guess_rules(struct probe *probe, uintptr_t address, struct frame_rules *rules);

#endif
