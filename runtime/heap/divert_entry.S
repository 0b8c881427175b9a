/* Where a diverted function's stub goes. It saves the registers, of which the first make a struct
 * diverted_call, and calls iflame_diverted. See divert.h. */
    .section .note.GNU-stack, "", %progbits
    .text
    .balign 16
    .globl iflame_divert_entry
    .hidden iflame_divert_entry, iflame_diverted, iflame_diverted_personality
    .type iflame_divert_entry, %function
iflame_divert_entry:
    .cfi_startproc
    .cfi_personality 0x1b, iflame_diverted_personality /* four bytes, relative */
#if defined(__x86_64__)

.macro each_register general, vector
    .set offset, 0
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11
    \general \register
    .set offset, offset + 8
    .endr
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \vector \number
    .endr
.endm
.macro save register
    mov %\register, offset(%rsp)
.endm
.macro restore register
    mov offset(%rsp), %\register
.endm
.macro save_vector number
    movaps %xmm\number, 80 + 16 * \number(%rsp)
.endm
.macro restore_vector number
    movaps 80 + 16 * \number(%rsp), %xmm\number
.endm

    /* The stub has made a frame, and pushed the function's number. */
    .cfi_def_cfa %rbp, 16
    .cfi_offset %rbp, -16
    endbr64
    sub $80 + 16 * 16, %rsp
    and $-16, %rsp /* gcc does not align it for a function that it knows to have no need */
    each_register save, save_vector
    mov -8(%rbp), %edi
    mov %rsp, %rsi
    call iflame_diverted
    each_register restore, restore_vector
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret

#else

#define CALL_AT 16
#define RESULT_AT (CALL_AT + 48)
#define FRAME_SIZE 672

.macro each_register pair
    \pair x1, x2, [sp, #CALL_AT + 8]
    \pair x3, x4, [sp, #CALL_AT + 24]
    \pair x5, x0, [sp, #CALL_AT + 40] /* x0 is the result */
    \pair x6, x7, [sp, #80]
    \pair x8, x9, [sp, #96]
    \pair x10, x11, [sp, #112]
    \pair x12, x13, [sp, #128]
    \pair x14, x15, [sp, #144]
    \pair q0, q1, [sp, #160]
    \pair q2, q3, [sp, #192]
    \pair q4, q5, [sp, #224]
    \pair q6, q7, [sp, #256]
    \pair q8, q9, [sp, #288]
    \pair q10, q11, [sp, #320]
    \pair q12, q13, [sp, #352]
    \pair q14, q15, [sp, #384]
    \pair q16, q17, [sp, #416]
    \pair q18, q19, [sp, #448]
    \pair q20, q21, [sp, #480]
    \pair q22, q23, [sp, #512]
    \pair q24, q25, [sp, #544]
    \pair q26, q27, [sp, #576]
    \pair q28, q29, [sp, #608]
    \pair q30, q31, [sp, #640]
.endm

    /* The stub has put the function's number in w17. */
    hint 34 /* bti c */
    sub sp, sp, #FRAME_SIZE
    .cfi_adjust_cfa_offset FRAME_SIZE
    stp x29, x30, [sp]
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
    str x0, [sp, #CALL_AT]
    str x18, [sp, #RESULT_AT + 8]
    each_register stp
    mov w0, w17
    add x1, sp, #CALL_AT
    bl iflame_diverted
    each_register ldp
    ldr x18, [sp, #RESULT_AT + 8]
    ldp x29, x30, [sp]
    add sp, sp, #FRAME_SIZE
    .cfi_adjust_cfa_offset -FRAME_SIZE
    .cfi_restore x29
    .cfi_restore x30
    ret

#endif
    .cfi_endproc
    .size iflame_divert_entry, . - iflame_divert_entry
