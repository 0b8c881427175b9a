/* The relays of relay.h. Each loads its own number, and all go on in the same way. */
#include "runtime/sample/relay.h"

    .text
    .balign RELAY_SIZE
    .globl iflame_relays
    .hidden iflame_relays
    .type iflame_relays, %function
iflame_relays:
    .cfi_startproc
    .set number, 0
    .rept RELAY_COUNT
#ifdef __x86_64__
    endbr64
    mov $number, %ecx
    jmp .Lrelay
#else
    hint #34 /* bti c */
    mov x3, #number
    b .Lrelay
#endif
    .balign RELAY_SIZE
    .set number, number + 1
    .endr

#ifdef __x86_64__
.macro call_with_frame function
    .irp register, rdi, rsi, rdx, rcx, rcx
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    mov %rdx, %rsi
    mov %edi, %edx
    lea 40(%rsp), %rdi
    call \function
    .irp register, rcx, rcx, rdx, rsi, rdi
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
.endm

.Lrelay:
    call_with_frame iflame_relay_move_frame
    .irp register, rsi, rdx, rsp
    add %rax, %\register
    .endr
    call_with_frame iflame_relay_finish
    lea iflame_relay_targets(%rip), %r11
    xor %eax, %eax
    jmp *(%r11, %rcx, 8)
#else
/* Leaves the result in x4. */
.macro call_with_frame function
    stp x30, x0, [sp, #-48]!
    .cfi_adjust_cfa_offset 48
    .cfi_rel_offset x30, 0
    stp x1, x2, [sp, #16]
    str x3, [sp, #32]
    mov x1, x2
    mov x2, x0
    add x0, sp, #48
    bl \function
    mov x4, x0
    ldr x3, [sp, #32]
    ldp x1, x2, [sp, #16]
    ldp x30, x0, [sp], #48
    .cfi_adjust_cfa_offset -48
    .cfi_restore x30
.endm

.Lrelay:
    call_with_frame iflame_relay_move_frame
    .irp register, x1, x2, x29, sp
    add \register, \register, x4
    .endr
    call_with_frame iflame_relay_finish
    adrp x16, iflame_relay_targets
    add x16, x16, :lo12:iflame_relay_targets
    ldr x16, [x16, x3, lsl #3]
    br x16
#endif
    .cfi_endproc
    .size iflame_relays, . - iflame_relays

    .section .note.GNU-stack, "", %progbits
