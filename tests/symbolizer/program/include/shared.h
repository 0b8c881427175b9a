/* The tests know the line numbers of this folder's files. */
#ifndef SHARED_H
#define SHARED_H

extern volatile int sink;

int left(int value);
int right(int value);

static inline __attribute__((always_inline)) void innermost(int value)
{
    sink = value;
    /* A symbol for an address inside the inlined code. */
    __asm__ volatile(".globl inlined_spot\ninlined_spot: nop" ::: "memory");
    sink = value + 1;
}

static inline __attribute__((noinline)) int from_header(int value)
{
    return value * sink;
}

#endif
