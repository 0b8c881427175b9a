/* A library's traps: each jumps to the runtime's, or until there is one, to a stand-in. See pass_stub.h. */
#include "runtime/inline/traps_x86_64.inc"

    .section iflame_text, "ax", @progbits

.macro library_trap name, number, skip
    .globl \name
    .hidden \name
    begin_trap \name, \skip
    jmp *iflame_library_traps + 8 * \number(%rip)
.Lstand_in\number:
    endbr64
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
#define LIBRARY_TRAP(name, number) library_trap PASS_SYMBOL(name), number, SKIP_OF(number);
PASS_TRAPS(LIBRARY_TRAP)
