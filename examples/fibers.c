/* Two generators on hand-written fibers, declared to iflame so that each gets its own call paths.
 * For x86-64 and aarch64. */
#include <iflame.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { STACK_WORDS = 8192, COUNT = 1000 };

/* Pushes the registers that a call must preserve, stores the stack pointer in `from`, and pops
 * those of `to`. SAVED_WORDS is the size of that frame, and RETURN_WORD its return address. */
void switch_stacks(void **from, void *to);

#if defined(__x86_64__)
enum { SAVED_WORDS = 8, RETURN_WORD = 6 };
__asm__(".pushsection .text\n"
        "switch_stacks:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".popsection");
#else
enum { SAVED_WORDS = 20, RETURN_WORD = 1 };
__asm__(".pushsection .text\n"
        "switch_stacks:\n"
        "  stp x29, x30, [sp, -160]!; stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]\n"
        "  stp x23, x24, [sp, 48]; stp x25, x26, [sp, 64]; stp x27, x28, [sp, 80]\n"
        "  stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]; stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]\n"
        "  mov x2, sp; str x2, [x0]; mov sp, x1\n"
        "  ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]; ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]\n"
        "  ldp x23, x24, [sp, 48]; ldp x25, x26, [sp, 64]; ldp x27, x28, [sp, 80]\n"
        "  ldp x19, x20, [sp, 16]; ldp x21, x22, [sp, 32]; ldp x29, x30, [sp], 160\n"
        "  ret\n"
        ".popsection");
#endif

struct generator {
    _Alignas(16) void (*stack[STACK_WORDS])(void);
    void *position;
    iflame_fiber *profile;
    long value;
};

static struct generator *running;
static void *main_position;

static struct generator *create(void (*entry)(void))
{
    struct generator *generator = calloc(1, sizeof *generator);
    if (!generator)
        abort();
    generator->position = &generator->stack[STACK_WORDS - SAVED_WORDS];
    generator->stack[STACK_WORDS - SAVED_WORDS + RETURN_WORD] = entry;
    generator->profile = iflame_fiber_create(generator->stack, sizeof generator->stack);
    return generator;
}

static void destroy(struct generator *generator)
{
    iflame_fiber_destroy(generator->profile);
    free(generator);
}

static long next(struct generator *generator)
{
    running = generator;
    iflame_fiber_switch(generator->profile);
    switch_stacks(&main_position, generator->position);
    return generator->value;
}

static void yield(long value)
{
    running->value = value;
    iflame_fiber_switch(NULL);
    switch_stacks(&running->position, main_position);
}

static bool is_prime(long number)
{
    for (long divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

static void primes(void)
{
    for (long number = 2;; number++)
        if (is_prime(number))
            yield(number);
}

static void squares(void)
{
    for (long number = 1;; number++)
        yield(number * number);
}

int main(void)
{
    struct generator *one = create(primes);
    struct generator *other = create(squares);
    long sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += next(one) + next(other);
    destroy(one);
    destroy(other);
    printf("the first %d primes and squares add up to %ld\n", COUNT, sum);
    return 0;
}
