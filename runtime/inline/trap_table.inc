/* For the end of a processor's traps: those that have no quick answer, and the table of them all. */
.macro plain_trap name, number
    .ifndef \name
    begin_trap \name, \number
    call_and_return iflame_trap, \number
    end_trap \name
    .endif
.endm
#define PLAIN_TRAP(name, number) plain_trap PASS_SYMBOL(name), number;
PASS_TRAPS(PLAIN_TRAP)

    .section .data.rel.ro, "aw"
    .balign 8
    .globl iflame_trap_entries
    .hidden iflame_trap_entries
iflame_trap_entries:
#define ENTRY(name, number) .quad PASS_SYMBOL(name);
PASS_TRAPS(ENTRY)
