/* One thread's calls: quick, slow, deep, and left in unusual ways. */
#include "tests/runtime/programs/scenario.h"

#include <setjmp.h>

static void repeat(void)
{
    call_leaf(argument(0));
}

APART static void nap(long milliseconds)
{
    if (milliseconds)
        sleep_ms(milliseconds);
}

static void quick_and_slow(void)
{
    call_leaf(1000000);
    nap(20);
}

/* Samples are at most 512 calls apart, so one of the slow calls is timed before the slowest. */
static void turn_slow(void)
{
    for (int i = 0; i < 5000; i++)
        nap(0);
    for (int i = 0; i < 600; i++)
        nap(1);
    nap(100);
}

static jmp_buf landing;

APART static void jump(void)
{
    sleep_ms(10);
    longjmp(landing, 1);
}

APART static void pass_through(void)
{
    jump();
}

APART static void quit(void)
{
    sleep_ms(20);
    exit(0);
}

static void jump_then_quit(void)
{
    for (volatile int i = 0; i < 3; i++)
        if (!setjmp(landing))
            pass_through();
    leaf();
    quit();
}

APART static void descend(long levels)
{
    if (levels > 1)
        descend(levels - 1);
    else
        nap(30);
}

static void direct(void)
{
    descend(1000000);
    leaf();
}

APART static void odd(long levels);

APART static void even(long levels)
{
    odd(levels - 1);
}

static void odd(long levels)
{
    if (levels > 1)
        even(levels - 1);
    else
        sleep_ms(900);
}

static void mutual(void)
{
    even(1000000);
    leaf();
}

#ifndef __clang__
#pragma GCC push_options
#pragma GCC optimize("omit-frame-pointer")
#endif
APART static void frameless(long levels)
{
    leaf();
    if (levels > 1)
        frameless(levels - 1);
    leaf();
}
#ifndef __clang__
#pragma GCC pop_options
#endif

static void omit_frames(void)
{
    for (int i = 0; i < 1000; i++)
        frameless(2);
    leaf();
}

#if defined(__x86_64__) && !defined(__clang__)
/* Calls a function with any value in the frame pointer's register, as code without one may. */
void call_with_register(long argument, void (*function)(long), void *value);
__asm__(".pushsection .text\n"
        "call_with_register: push %rbp; mov %rdx, %rbp; call *%rsi; pop %rbp; ret\n"
        ".popsection");

static void misuse_frame_register(void)
{
    char local[64];
    /* The environment's strings are at the top of the stack, with nothing mapped above them. */
    char *values[] = {NULL,
                      (char *)1,
                      (char *)2,
                      (char *)99,
                      (char *)-1,
                      local,
                      local + 1,
                      arguments[-1],
                      (char *)arguments + (1 << 24),
                      (char *)&leaf_calls};
    for (size_t i = 0; i < 1000 * sizeof values / sizeof *values; i++)
        call_with_register(2, frameless, values[i % (sizeof values / sizeof *values)]);
    leaf();
}
#else
#define misuse_frame_register abort
#endif

int main(int argc, char **argv)
{
    OFFER(repeat);
    OFFER(quick_and_slow);
    OFFER(turn_slow);
    OFFER(jump_then_quit);
    OFFER(direct);
    OFFER(mutual);
    OFFER(omit_frames);
    OFFER(misuse_frame_register);
    return 0;
}
