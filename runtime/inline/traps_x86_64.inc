/* The way from a trap into C and back, which keeps every register but the flags. machine_x86_64.cpp in the
 * pass has the code that calls a trap. */
#include "runtime/inline/trap_layout.h"
#include "runtime/pass_abi.h"

/* The caller has stepped over the red zone and pushed two words. */
#define CALLERS_BYTES (8 + TRAP_WORDS_DEPTH)
#define FIRST_WORD 8
#define SECOND_WORD 16

.macro branch_target
    endbr64
.endm

.macro jump_through pointer
    jmp *\pointer(%rip)
.endm

/* The cold code that calls a trap has no unwind tables. It ends in a jump back into its function, soon after
 * the call, and an unwinder is sent straight there. */
.macro begin_trap name, number
    .globl \name
    .hidden \name
    .type \name, @function
    .balign 16
\name:
    .cfi_startproc
    .cfi_def_cfa_offset CALLERS_BYTES
    /* rip = jump + 5 + its signed operand, where jump = *(cfa - CALLERS_BYTES) + PASS_JUMP_BACK_AT(number) */
    .cfi_escape 0x16, 0x10, 18, 0x08, CALLERS_BYTES, 0x1c, 0x06, 0x23, PASS_JUMP_BACK_AT(\number) + 1
    .cfi_escape 0x12, 0x94, 4, 0x08, 32, 0x24, 0x08, 32, 0x26, 0x22, 0x23, 4
    branch_target
.endm

.macro end_trap name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro save registers:vararg
    .irp register, \registers
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
.endm

.macro restore registers:vararg
    .irp register, \registers
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
.endm

/* The runtime uses no AVX instruction, so it leaves the upper halves of the vector registers alone. */
.macro call_and_return handler, trap
    save rbp
    .cfi_rel_offset rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register rbp
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\register
    .endr
    and $-16, %rsp
    sub $256, %rsp
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps %xmm\n, 16 * \n(%rsp)
    .endr
    mov $\trap, %edi
    lea 8 + FIRST_WORD(%rbp), %rsi
    call \handler
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps 16 * \n(%rsp), %xmm\n
    .endr
    lea -72(%rbp), %rsp
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\register
    .endr
    .cfi_def_cfa_register rsp
    restore rbp
    .cfi_restore rbp
    ret
.endm

    .section .note.GNU-stack, "", @progbits
