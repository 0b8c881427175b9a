/* A library's traps: each jumps to the runtime's, or until there is one, to a stand-in. See pass_stub.h. */
#ifdef __x86_64__
#include "runtime/inline/traps_x86_64.inc"
#else
#include "runtime/inline/traps_aarch64.inc"
#endif

    .section iflame_text, "ax", %progbits

.macro library_trap name, number
    begin_trap \name, \number
    jump_through iflame_library_traps+8*\number
.Lstand_in\number:
    branch_target
    call_and_return iflame_stand_in_trap, \number
    end_trap \name
    .pushsection .data
    .quad .Lstand_in\number
    .popsection
.endm

    .pushsection .data
    .balign 8
    .globl iflame_library_traps
    .hidden iflame_library_traps
iflame_library_traps:
    .popsection
#define LIBRARY_TRAP(name, number) library_trap PASS_SYMBOL(name), number;
PASS_TRAPS(LIBRARY_TRAP)
