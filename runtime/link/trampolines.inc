/* The trampolines that intercept.h describes, as assembler macros. */
#include "runtime/intercepted.h"

/* Weak, so that a sanitizer's or the program's own definition wins. */
.macro entry name
    .weak \name
    .type \name, %function
\name:
    .cfi_startproc
#if defined(__x86_64__)
    endbr64
    mov $next_index, %r11d
    jmp dispatch
#else
    hint 34 /* bti c */
    mov w9, #next_index
    b dispatch
#endif
    .cfi_endproc
    .size \name, . - \name
    .set next_index, next_index + 1
.endm

/* Calls decide(first argument, second argument, index), and jumps to what that returns. */
.macro dispatcher decide
    .set next_index, 0
    .type dispatch, %function
dispatch:
    .cfi_startproc
#if defined(__x86_64__)
    .irp register, rax, rdi, rsi, rdx, rcx, r8, r9
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    mov %r11d, %edx
    call \decide
    mov %rax, %r11
    .irp register, r9, r8, rcx, rdx, rsi, rdi, rax
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%r11
#else
    stp x29, x30, [sp, #-80]!
    .cfi_adjust_cfa_offset 80
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
    stp x0, x1, [sp, #16]
    stp x2, x3, [sp, #32]
    stp x4, x5, [sp, #48]
    stp x6, x7, [sp, #64]
    mov w2, w9
    bl \decide
    mov x16, x0
    ldp x0, x1, [sp, #16]
    ldp x2, x3, [sp, #32]
    ldp x4, x5, [sp, #48]
    ldp x6, x7, [sp, #64]
    ldp x29, x30, [sp], #80
    .cfi_adjust_cfa_offset -80
    .cfi_restore x29
    .cfi_restore x30
    br x16
#endif
    .cfi_endproc
    .size dispatch, . - dispatch
.endm

    .section .note.GNU-stack, "", %progbits
    .section iflame_text, "ax", %progbits /* see PROFILER_CODE in runtime.h */
    .balign 16
