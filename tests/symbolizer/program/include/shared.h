/* The tests know the line numbers of this folder's files. */
#ifndef SHARED_H
#define SHARED_H

extern volatile int sink;

int left(int value);
int right(int value);

static inline __attribute__((always_inline)) void innermost(int value)
{
    sink = value;
#ifndef IFLAME_ENABLED /* A symbol inside the inlined code, of which hooks would make copies. */
    __asm__ volatile(".globl inlined_spot\ninlined_spot: nop" ::: "memory");
#endif
}

static __attribute__((noinline, unused)) int from_header(int value)
{
    return value * sink;
}

#endif
