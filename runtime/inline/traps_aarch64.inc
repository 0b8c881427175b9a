/* The way from a trap into C and back, which keeps every register but x14 to x17, x30 and the flags.
 * machine_aarch64.cpp in the pass has the code that calls a trap. */
#include "runtime/inline/trap_layout.h"
#include "runtime/pass_abi.h"

.macro branch_target
    hint 34 /* bti c */
.endm

.macro jump_through pointer
    adrp x16, \pointer
    ldr x16, [x16, #:lo12:\pointer]
    br x16
.endm

.macro begin_trap name, number
    .globl \name
    .hidden \name
    .type \name, %function
    .balign 16
\name:
    .cfi_startproc
    branch_target
.endm

.macro end_trap name
    .cfi_endproc
    .size \name, . - \name
.endm

/* x14 and x15 are the trap's two words. */
.macro each_pair instruction
    \instruction x14, x15, [sp, #16]
    \instruction x0, x1, [sp, #32]
    \instruction x2, x3, [sp, #48]
    \instruction x4, x5, [sp, #64]
    \instruction x6, x7, [sp, #80]
    \instruction x8, x9, [sp, #96]
    \instruction x10, x11, [sp, #112]
    \instruction x12, x13, [sp, #128]
    \instruction x18, x19, [sp, #144]
.endm

.macro each_vector instruction
    add x16, sp, #160
    \instruction {v0.2d-v3.2d}, [x16], #64
    \instruction {v4.2d-v7.2d}, [x16], #64
    \instruction {v8.2d-v11.2d}, [x16], #64
    \instruction {v12.2d-v15.2d}, [x16], #64
    \instruction {v16.2d-v19.2d}, [x16], #64
    \instruction {v20.2d-v23.2d}, [x16], #64
    \instruction {v24.2d-v27.2d}, [x16], #64
    \instruction {v28.2d-v31.2d}, [x16], #64
.endm

#define SAVED_BYTES (16 + TRAP_WORDS_DEPTH)

.macro call_and_return handler, trap
    sub sp, sp, #SAVED_BYTES
    .cfi_adjust_cfa_offset SAVED_BYTES
    stp x29, x30, [sp]
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
    each_pair stp
    each_vector st1
    mov w0, #\trap
    add x1, sp, #16
    bl \handler
    each_vector ld1
    each_pair ldp
    ldp x29, x30, [sp]
    add sp, sp, #SAVED_BYTES
    .cfi_adjust_cfa_offset -SAVED_BYTES
    .cfi_restore x29
    .cfi_restore x30
    ret
.endm

    .section .note.GNU-stack, "", %progbits
