/* The runtime's traps for x86-64. Two have a quick answer here; traps.c has all the others. */
#include "runtime/inline/traps_x86_64.inc"
#include "runtime/inline/trap_layout.h"

#ifdef IFLAME_IN_EXECUTABLE
#define FIND(variable, scratch)
#define THREADS(variable, offset, scratch) %fs:variable@tpoff + offset
#else
#define FIND(variable, scratch) mov variable@gottpoff(%rip), scratch
#define THREADS(variable, offset, scratch) %fs:offset(scratch)
#endif
#define LOCAL(offset) THREADS(iflame_local, offset, %rdx)
#define PASS_THREAD(offset) THREADS(PASS_SYMBOL(thread), offset, %rdx)
#define POSITION PASS_THREAD(0)

/* Leaves if the thread has news. The gate comes first: while it is shut, there may be no TLS. Uses %rax, and
 * readies %rdx for PASS_THREAD. */
.macro check_news news, seen_at
    mov iflame_fork_page(%rip), %rax
    test %rax, %rax
    jz \news
    FIND(PASS_SYMBOL(thread), %rdx)
    cmp PASS_THREAD(PASS_THREAD_SEEN_GATE_AT), %rax
    jne \news
    mov PASS_THREAD(PASS_THREAD_WATCHED_AT), %rax
    mov (%rax), %rax
    cmp PASS_THREAD(\seen_at), %rax
    jne \news
.endm

    .text

/* Looks the call up in the thread's routes. */
begin_trap PASS_SYMBOL(enter), 0
    save rax, rcx, rdx, rsi, rdi
    check_news .Lenter_slowly, PASS_THREAD_SEEN_AT
    mov PASS_THREAD(PASS_THREAD_ROUTES_AT), %rdi
    mov POSITION, %rsi
    lea iflame_settled(%rip), %rax
    cmp %rax, %rsi
    je .Lsettled
.Lhash:
    mov 40 + FIRST_WORD(%rsp), %rcx
    add %rsi, %rcx
    imul $PASS_ROUTE_FACTOR, %rcx, %rcx
    shr $PASS_ROUTE_SHIFT, %rcx
.Lprobe:
    and (%rdi), %rcx
    mov PASS_ROUTES_SLOTS_AT(%rdi, %rcx), %rax
    cmp %rax, %rsi
    jne .Lother_route
    mov PASS_ROUTES_SLOTS_AT + 8(%rdi, %rcx), %rax
    mov 40 + FIRST_WORD(%rsp), %rdx
    test $1, %al
    jz .Lcallback
    dec %rax
    cmp %rdx, (%rax)
    jne .Lnext_route
    mov %rax, (%rsi)
    mov %rsi, PASS_BLOCK_CALLER_AT(%rax)
    mov PASS_SLOT_OWNER_AT(%rsi), %rsi
.Lfound:
    mov %rax, 40 + FIRST_WORD(%rsp)
    mov %rsi, 40 + SECOND_WORD(%rsp)
    .cfi_remember_state
    restore rdi, rsi, rdx, rcx, rax
    ret
    .cfi_restore_state
.Lcallback:
    cmp %rdx, (%rax)
    jne .Lnext_route
    mov PASS_BLOCK_STATE_AT(%rax), %rcx
    and $~PASS_BLOCK_IS_DEEP, %rcx
    mov 40 + SECOND_WORD(%rsp), %rdx
    mov PASS_BLOCK_FIRST_EXITS_AT(%rax), %esi
    mov %esi, 8(%rcx)
    mov %rdx, (%rcx)
    FIND(PASS_SYMBOL(thread), %rdx)
    mov POSITION, %rsi
    mov %rsi, PASS_BLOCK_CALLER_AT(%rax)
    jmp .Lfound
.Lother_route:
    test %rax, %rax
    jz .Lenter_slowly
.Lnext_route:
    mov 40 + FIRST_WORD(%rsp), %rdx
    lea 16(%rcx, %rdx, 8), %rcx
    jmp .Lprobe
.Lsettled:
    FIND(iflame_local, %rdx)
    mov LOCAL(LOCAL_THREAD_AT), %rsi
    cmpb $0, THREAD_SUSPENDED_AT(%rsi)
    jne .Lenter_slowly
    mov LOCAL(LOCAL_TOP_AT), %rsi
    cmpq $FRAME_LAST_FALSE_BASE, FRAME_BASE_AT(%rsi)
    mov FRAME_NODE_AT(%rsi), %rsi
    ja .Lhash
.Lenter_slowly:
    restore rdi, rsi, rdx, rcx, rax
    call_and_return iflame_trap, 0
end_trap PASS_SYMBOL(enter)

/* All is well if the thread has not waited, and the position is the slot or its block. */
begin_trap PASS_SYMBOL(returned), 4
    save rax, rcx, rdx
    check_news .Lreturn_slowly, PASS_THREAD_EXPECTED_AT
    mov 24 + SECOND_WORD(%rsp), %rax
    mov 24 + FIRST_WORD(%rsp), %rcx
    add %rax, %rcx
    cmp %rcx, POSITION
    cmovne %rax, %rcx
    cmp %rcx, POSITION
    jne .Lreturn_slowly
    cmpq $PASS_BLOCK_IS_DEEP, PASS_BLOCK_STATE_AT(%rax)
    jbe .Lreturn_slowly /* a sink */
    mov %rax, POSITION
    mov %rax, 24 + FIRST_WORD(%rsp)
    .cfi_remember_state
    restore rdx, rcx, rax
    ret
    .cfi_restore_state
.Lreturn_slowly:
    restore rdx, rcx, rax
    call_and_return iflame_trap, 4
end_trap PASS_SYMBOL(returned)

#include "runtime/inline/trap_table.inc"
