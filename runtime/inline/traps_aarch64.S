/* The runtime's traps for aarch64. As on x86-64, two have a quick answer here; traps.c has all the others. */
#include "runtime/inline/traps_aarch64.inc"
#include "runtime/inline/trap_layout.h"

/* Uses x17. */
.macro find variable, register
    adrp \register, :gottprel:\variable
    ldr \register, [\register, #:gottprel_lo12:\variable]
    mrs x17, tpidr_el0
    add \register, \register, x17
.endm

/* Leaves if the thread has news. The gate comes first: while it is shut, there may be no TLS. Puts the address
 * of the thread's struct pass_thread in x1, and uses x0 and x17. */
.macro check_news news, seen_at
    adrp x0, iflame_fork_page
    ldr x0, [x0, #:lo12:iflame_fork_page]
    cbz x0, \news
    find PASS_SYMBOL(thread), x1
    ldr x17, [x1, #PASS_THREAD_SEEN_GATE_AT]
    cmp x0, x17
    b.ne \news
    ldr x0, [x1, #PASS_THREAD_WATCHED_AT]
    ldr x0, [x0]
    ldr x17, [x1, #\seen_at]
    cmp x0, x17
    b.ne \news
.endm

.macro save
    stp x0, x1, [sp, #-32]!
    .cfi_adjust_cfa_offset 32
    stp x2, x3, [sp, #16]
.endm

.macro restore
    ldp x2, x3, [sp, #16]
    ldp x0, x1, [sp], #32
    .cfi_adjust_cfa_offset -32
.endm

    .text

/* Looks the call up in the thread's routes. x1 is the position, x2 the route's start and x3 the table. */
begin_trap PASS_SYMBOL(enter), 0
    save
    check_news .Lenter_slowly, PASS_THREAD_SEEN_AT
    ldr x3, [x1, #PASS_THREAD_ROUTES_AT]
    ldr x1, [x1]
    mov x2, x1
    adrp x0, iflame_settled
    add x0, x0, #:lo12:iflame_settled
    cmp x0, x1
    b.ne .Lhash
    find iflame_local, x16
    ldr x0, [x16, #LOCAL_THREAD_AT]
    ldrb w0, [x0, #THREAD_SUSPENDED_AT]
    cbnz w0, .Lenter_slowly
    ldr x2, [x16, #LOCAL_TOP_AT]
    ldr x0, [x2, #FRAME_BASE_AT]
    cmp x0, #FRAME_LAST_FALSE_BASE
    b.ls .Lenter_slowly
    ldr x2, [x2, #FRAME_NODE_AT]
.Lhash:
    add x16, x2, x14
    mov x0, #PASS_ROUTE_FACTOR & 0xFFFF
    movk x0, #PASS_ROUTE_FACTOR >> 16, lsl #16
    mul x16, x16, x0
    lsr x16, x16, #PASS_ROUTE_SHIFT
.Lprobe:
    ldr x0, [x3]
    and x0, x16, x0
    add x16, x16, #16
    add x16, x16, x14, lsl #3
    add x0, x3, x0
    ldp x17, x0, [x0, #PASS_ROUTES_SLOTS_AT]
    cbz x17, .Lenter_slowly
    cmp x17, x2
    b.ne .Lprobe
    and x17, x0, #~1
    ldr x17, [x17]
    cmp x17, x14
    b.ne .Lprobe
    and x14, x0, #~1
    str x1, [x14, #PASS_BLOCK_CALLER_AT]
    tbz x0, #0, .Lcallback
    str x14, [x1]
    ldr x1, [x1, #PASS_SLOT_OWNER_AT]
    b .Lfound
.Lcallback:
    ldr x0, [x14, #PASS_BLOCK_STATE_AT]
    and x0, x0, #~PASS_BLOCK_IS_DEEP
    ldr w17, [x14, #PASS_BLOCK_FIRST_EXITS_AT]
    str w17, [x0, #8]
    str x15, [x0]
.Lfound:
    mov x15, x1
    .cfi_remember_state
    restore
    ret
    .cfi_restore_state
.Lenter_slowly:
    restore
    call_and_return iflame_trap, 0
end_trap PASS_SYMBOL(enter)

/* All is well if the callee was not counted, has left the position alone, and has not waited. */
begin_trap PASS_SYMBOL(returned), 4
    save
    check_news .Lreturn_slowly, PASS_THREAD_EXPECTED_AT
    ldr x0, [x1]
    sub x0, x0, x15
    cmp x0, x14
    b.ne .Lreturn_slowly
    ldr x0, [x15, #PASS_BLOCK_STATE_AT]
    cmp x0, #PASS_BLOCK_IS_DEEP
    b.ls .Lreturn_slowly /* a sink */
    str x15, [x1]
    mov x14, x15
    .cfi_remember_state
    restore
    ret
    .cfi_restore_state
.Lreturn_slowly:
    restore
    call_and_return iflame_trap, 4
end_trap PASS_SYMBOL(returned)

#include "runtime/inline/trap_table.inc"
