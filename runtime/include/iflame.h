/* iflame's interface for the programs that it profiles, in C and C++. See iflame(3).
 *
 * iflame-cc and iflame-c++ define IFLAME_ENABLED. With any other compiler every call here compiles
 * to nothing, and no library is needed. */
#ifndef IFLAME_H
#define IFLAME_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A hand-written fiber, whose calls are then rooted at its entry function as a thread's are.
 * Coroutines made with makecontext need none of this. */
typedef struct iflame_fiber iflame_fiber;

#ifdef IFLAME_ENABLED

/* Declares a fiber that runs on the `size` bytes from `stack`, its lowest address.
 * Returns NULL if nothing is being recorded; the other calls accept that. */
iflame_fiber *iflame_fiber_create(void *stack, size_t size);

/* Call right before switching stacks, with no instrumented call in between.
 * NULL is the calling thread's own stack. A fiber may move between threads. */
void iflame_fiber_switch(iflame_fiber *fiber);

/* Call when a fiber will not run again. Its open calls end, as left by a jump. */
void iflame_fiber_destroy(iflame_fiber *fiber);

/* Names the `size` bytes of generated code from `start`, in place of any name that they had.
 * Call it before the code runs. The name is copied. */
void iflame_code_add(const void *start, size_t size, const char *name);

/* The code that was added at `from` is now at `to`. */
void iflame_code_move(const void *from, const void *to);

/* Forgets the names of all code in the range. Samples that have been taken keep theirs. */
void iflame_code_remove(const void *start, size_t size);

#else

#define iflame_fiber_create(stack, size) ((void)(stack), (void)(size), (iflame_fiber *)0)
#define iflame_fiber_switch(fiber) ((void)(fiber))
#define iflame_fiber_destroy(fiber) ((void)(fiber))
#define iflame_code_add(start, size, name) ((void)(start), (void)(size), (void)(name))
#define iflame_code_move(from, to) ((void)(from), (void)(to))
#define iflame_code_remove(start, size) ((void)(start), (void)(size))

#endif

#ifdef __cplusplus
}
#endif

#endif
