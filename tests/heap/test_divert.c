/* Moving a function's first instructions, on x86-64. */
#include "runtime/heap/divert.h"
#include "runtime/heap/instruction_x86_64.h"
#include "tests/support/harness.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* Each returns its argument plus 1. */
__asm__(".pushsection .text\n"
        "plus_one: lea 1(%rdi), %rax; ret\n"
        "tests_first: test %rdi, %rdi; jnz plus_one; mov $1, %eax; ret\n"
        "loads_first: mov one(%rip), %rax; add %rdi, %rax; ret\n"
        "compares_first: cmpq $1, one(%rip); je plus_one; ud2\n"
        "calls_first: push %rbx; call plus_one; pop %rbx; ret\n"
        "calls_by_pointer: push %rbx; call *pointer(%rip); pop %rbx; ret\n"
        "is_padded: jmp plus_one; nop; nop; nop\n"
        "is_short: jmp plus_one\n"
        "loops_first: xor %eax, %eax; 1: inc %eax; cmp %edi, %eax; jle 1b; ret\n"
        "keeps_registers: mov %rdi, %r11; movq %rdi, %xmm9; call loads_first\n"
        "    add %r11, %rax; movq %xmm9, %rcx; sub %rcx, %rax; ret\n"
        ".data; one: .quad 1; pointer: .quad plus_one\n"
        ".popsection");

typedef uintptr_t function(uintptr_t);
HIDDEN function tests_first, loads_first, compares_first, calls_first, calls_by_pointer, is_padded, is_short,
    loops_first, keeps_registers;

static uintptr_t original;
static int diverted_calls;

void iflame_diverted(uint32_t number, struct diverted_call *call)
{
    ck_assert_uint_eq(number, 300);
    diverted_calls++;
    __asm__ volatile("xor %%r11, %%r11; pxor %%xmm9, %%xmm9" ::: "r11", "xmm9");
    call->result = ((function *)original)(call->arguments[0]);
}

int iflame_diverted_personality(int version, int actions)
{
    ck_abort_msg("nothing is thrown, but this was called with %d and %d", version, actions);
}

static const struct {
    function *diverted, *called;
    int error;
} cases[] = {
    {tests_first, tests_first, 0},           {loads_first, keeps_registers, 0},
    {compares_first, compares_first, 0},     {calls_first, calls_first, 0},
    {calls_by_pointer, calls_by_pointer, 0}, {is_padded, is_padded, 0},
    {is_short, is_short, -ENOEXEC},          {loops_first, loops_first, -ENOEXEC},
};

START_TEST(a_function_is_diverted_or_left_alone)
{
    diverted_calls = 0;
    ck_assert_int_eq(iflame_divert((uintptr_t)cases[_i].diverted, 300, &original), cases[_i].error);
    ck_assert_uint_eq(cases[_i].called(0), 1);
    ck_assert_uint_eq(cases[_i].called(41), 42);
    ck_assert_int_eq(diverted_calls, cases[_i].error ? 0 : 2);
}
END_TEST

START_TEST(lengths_agree_with_objdump_on_libc)
{
    run("objdump -d --insn-width=16 \"$(cc -print-file-name=libc.so.6)\" | cut -sf2 | sort -u >bytes");
    FILE *file = fopen("bytes", "r");
    int count = 0;
    for (char line[128]; fgets(line, sizeof line, file); count++) {
        uint8_t code[2 * LONGEST_INSTRUCTION] = {0};
        int length = 0;
        for (char *at = line; *at != '\n' && *at != ' '; at++)
            code[length++] = strtoul(at, &at, 16);
        struct instruction instruction;
        /* objdump takes a wait and the instruction after it for one. */
        if (code[0] != 0x9B && (!iflame_decode_x86_64(code, &instruction) || instruction.length != length))
            ck_abort_msg("wrong length for %s", line);
    }
    fclose(file);
    ck_assert_int_gt(count, 10000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_function_is_diverted_or_left_alone, 0, LENGTH(cases));
    tcase_add_test(tests, lengths_agree_with_objdump_on_libc);
}
