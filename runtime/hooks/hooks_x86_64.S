/* The hooks of hooks.c, for x86-64. These need no frame of their own, as the caller's frame pointer
 * is still in %rbp. */
#include "runtime/pass_abi.h"
#include "runtime/state/hook_layout.h"

.macro hook name, own_name
    .weak \name
    .type \name, @function
    .globl \own_name
    .hidden \own_name
    .balign 64
\name:
\own_name:
    .cfi_startproc
#if defined(__CET__) || !defined(IFLAME_IN_EXECUTABLE)
    endbr64
#endif
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

#ifdef IFLAME_IN_EXECUTABLE
#define FIND_LOCAL
#define LOCAL(offset) %fs:iflame_local@tpoff + offset
#else
#define FIND_LOCAL mov iflame_local@gottpoff(%rip), %r9
#define LOCAL(offset) %fs:offset(%r9)
#endif
#define TOP LOCAL(LOCAL_TOP_AT)

/* Leaves if the gate is shut, as it is while there may be no TLS, or if the shadow stack lacks calls. */
.macro pass_gate shut
    mov iflame_fork_page(%rip), %rax
    test %rax, %rax
    jz \shut
    lea iflame_settled(%rip), %rdx
#ifdef IFLAME_IN_EXECUTABLE
    cmp %rdx, %fs:PASS_SYMBOL(thread)@tpoff
#else
    mov PASS_SYMBOL(thread)@gottpoff(%rip), %r9
    cmp %rdx, %fs:(%r9)
#endif
    jne \shut
    FIND_LOCAL
.endm

/* With the gate in %rax. Leaves with the sum there if that is not the one expected for recording. */
.macro check_news unexpected
    mov LOCAL(LOCAL_WATCHED_AT), %rdx
    add (%rdx), %rax
    cmp LOCAL(LOCAL_EXPECTED_AT), %rax
    jne \unexpected
.endm

/* Leaves the top in %r8 if the call nests in it and the next slot is there. */
.macro check_top otherwise
    mov TOP, %r8
    /* nests_in, without a branch: the carry is set if the call sites are equal. */
    mov FRAME_CALL_SITE_AT(%r8), %rax
    xor %rsi, %rax
    cmp $1, %rax
    mov %rbp, %rax
    sbb FRAME_BASE_AT(%r8), %rax
    jae \otherwise
    lea 2 * FRAME_SIZE(%r8), %eax
    test $SEGMENT_UNIT - 1, %eax
    jz \otherwise
.endm

/* iflame_guess_at: turns a hash into the address of its slot, in the same register. The guess goes in %rcx. */
.macro load_guess hash, slot
    and LOCAL(LOCAL_GUESS_MASK_AT), \hash
    add LOCAL(LOCAL_GUESSES_AT), \slot
    mov (\slot), %rcx
.endm

/* iflame_guess_is_right, with one branch. %rax is the parent. */
.macro check_guess wrong
    mov NODE_PARENT_AT(%rcx), %rdx
    mov NODE_ADDRESS_AT(%rcx), %r11
    xor %rax, %rdx
    xor %rdi, %r11
    or %r11, %rdx
    jnz \wrong
.endm

    .section .note.GNU-stack, "", @progbits
    .text

/* %rdi is the function and %rsi the call site. */
hook __cyg_profile_func_enter, iflame_enter_hook
    pass_gate .Lenter_slowly
    /* iflame_first_guess, whose load is wanted first. */
    lea (%rdi, %rsi, 2), %r10d
    lea (%r10, %rbp, 8), %r10d
    load_guess %r10d, %r10
    check_news .Lenter_suspended
    check_top .Lenter_slowly
    mov FRAME_NODE_AT(%r8), %rax
    check_guess .Lguess_again
.Lpush:
    add $FRAME_SIZE, %r8
    mov %r8, TOP
    mov %rcx, FRAME_NODE_AT(%r8)
    mov %rdi, FRAME_KEY_AT(%r8)
    mov %rsi, FRAME_CALL_SITE_AT(%r8)
    mov %rbp, FRAME_BASE_AT(%r8)
    incq NODE_ENTRIES_AT(%rcx)
    mov NODE_ENTRIES_AT(%rcx), %rax
    cmp NODE_NEXT_TIMED_AT(%rcx), %rax
    jae .Lenter_timed
    ret
.Lenter_timed:
    mov %r8, %rdi
    jmp iflame_timing_begin
.Lguess_again:
    lea (%rax, %rdi, 4), %edx
    shr $3, %edx
    load_guess %edx, %rdx
    check_guess .Lenter_unguessed
    mov %rcx, (%r10)
    jmp .Lpush
.Lenter_unguessed:
    mov %rbp, %rdx
    mov (%rsp), %rcx
    jmp iflame_enter_unguessed
.Lenter_slowly:
    mov %rbp, %rdx
    mov (%rsp), %rcx
    jmp iflame_enter_slowly
    .balign 64
.Lenter_suspended:
    cmp LOCAL(LOCAL_EXPECTED_SUSPENDED_AT), %rax
    jne .Lenter_slowly
    check_top .Lenter_slowly
    add $FRAME_SIZE, %r8
    mov %r8, TOP
    lea iflame_no_node(%rip), %rax
    mov %rax, FRAME_NODE_AT(%r8)
    movq $FRAME_KEY_UNRECORDED, FRAME_KEY_AT(%r8)
    mov %rdi, FRAME_ADDRESS_AT(%r8)
    mov %rsi, FRAME_CALL_SITE_AT(%r8)
    mov %rbp, FRAME_BASE_AT(%r8)
    ret
end __cyg_profile_func_enter

hook __cyg_profile_func_exit, iflame_exit_hook
    pass_gate iflame_exit_slowly
    check_news .Lexit_suspended
    mov TOP, %rsi
    cmp FRAME_KEY_AT(%rsi), %rdi
    jne iflame_exit_special
    mov FRAME_NODE_AT(%rsi), %rax
    incq NODE_EXITS_AT(%rax)
    movq $0, FRAME_BASE_AT(%rsi)
    sub $FRAME_SIZE, %rsi
    mov %rsi, TOP
    ret
    .balign 64
.Lexit_suspended:
    cmp LOCAL(LOCAL_EXPECTED_SUSPENDED_AT), %rax
    jne iflame_exit_slowly
    mov TOP, %rsi
    cmpq $FRAME_KEY_UNRECORDED, FRAME_KEY_AT(%rsi)
    jne iflame_exit_slowly
    cmp FRAME_ADDRESS_AT(%rsi), %rdi
    jne iflame_exit_slowly
    /* As pop_unrecorded in record/calls.c. */
    movq $0, FRAME_BASE_AT(%rsi)
    cmpq $FRAME_KEY_UNRECORDED, FRAME_KEY_AT(%rsi)
    jne iflame_exit_slowly
    sub $FRAME_SIZE, %rsi
    mov %rsi, TOP
    ret
end __cyg_profile_func_exit
