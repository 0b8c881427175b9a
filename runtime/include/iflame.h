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

/* The pointer is not kept. Unless clang knows that of a local variable, it makes no later call a jump. */
#ifdef __clang__
#define IFLAME_BORROWED __attribute__((__noescape__))
#else
#define IFLAME_BORROWED
#endif

/* A zone is a named frame that is not a function. It ends in the function that began it, and the one
 * begun last ends first. Names, keys and values are copied. */
void iflame_zone_begin(IFLAME_BORROWED const char *name);
void iflame_zone_end(void);

/* A zone from here to the end of the block. It is a declaration. */
#define IFLAME_ZONE(name) IFLAME_ZONE_NUMBERED(name, __COUNTER__)

/* Charges the calling thread's calls and time to `value` from now on, beside its other keys. */
void iflame_label_set(IFLAME_BORROWED const char *key, IFLAME_BORROWED const char *value);
void iflame_label_clear(IFLAME_BORROWED const char *key);

/* These serve IFLAME_ZONE alone. */
size_t iflame_scope_begin(IFLAME_BORROWED const char *name);
void iflame_scope_end(IFLAME_BORROWED const size_t *scope);
#define IFLAME_ZONE_NUMBERED(name, number) IFLAME_ZONE_DECLARED(name, number)
#define IFLAME_ZONE_DECLARED(name, number)                                                                   \
    const size_t iflame_zone_##number __attribute__((__cleanup__(iflame_scope_end), __unused__)) =           \
        iflame_scope_begin(name)

/* Stop and start recording, in all threads. They do not nest. Calls that are open at iflame_resume
 * are on the paths from then on, without being counted. */
void iflame_pause(void);
void iflame_resume(void);

/* Saves the trace so far to a file. Returns 0, or an errno value: ENODATA if nothing is being recorded. */
int iflame_snapshot(IFLAME_BORROWED const char *path);

/* An instant on the calling thread's timeline. The name is copied. */
void iflame_mark(IFLAME_BORROWED const char *name);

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
void iflame_code_add(const void *start, size_t size, IFLAME_BORROWED const char *name);

/* The code that was added at `from` is now at `to`. */
void iflame_code_move(const void *from, const void *to);

/* Forgets the names of all code in the range. Samples that have been taken keep theirs. */
void iflame_code_remove(const void *start, size_t size);

/* With IFLAME_ALLOC=on, charges a block of an arena, a pool or a collector to the current path. `heap` names
 * it, and `type` may be NULL; both are copied. A block of NULL is a failure, and is ignored. */
void iflame_heap_alloc(IFLAME_BORROWED const char *heap, void *block, size_t size,
                       IFLAME_BORROWED const char *type);

/* The block has a new size, and maybe a new address. That frees the old one, and is an allocation by the
 * current path. A `to` of NULL is a failure, or with a size of 0 a free. */
void iflame_heap_realloc(IFLAME_BORROWED const char *heap, void *from, void *to, size_t size);

/* Call these before another thread can be given the old address. A reset frees every block of the heap that
 * starts within the `size` bytes from `start`. */
void iflame_heap_free(IFLAME_BORROWED const char *heap, void *block);
void iflame_heap_move(IFLAME_BORROWED const char *heap, void *from, void *to);
void iflame_heap_reset(IFLAME_BORROWED const char *heap, void *start, size_t size);

#else

#define iflame_zone_begin(name) ((void)(name))
#define iflame_zone_end() ((void)0)
#define IFLAME_ZONE(name) ((void)(name))
#define iflame_label_set(key, value) ((void)(key), (void)(value))
#define iflame_label_clear(key) ((void)(key))

#define iflame_pause() ((void)0)
#define iflame_resume() ((void)0)
#define iflame_snapshot(path) iflame_no_snapshot(path)
static __inline int iflame_no_snapshot(const char *path)
{
    (void)path;
    return 0;
}
#define iflame_mark(name) ((void)(name))
#define iflame_fiber_create(stack, size) ((void)(stack), (void)(size), (iflame_fiber *)0)
#define iflame_fiber_switch(fiber) ((void)(fiber))
#define iflame_fiber_destroy(fiber) ((void)(fiber))
#define iflame_code_add(start, size, name) ((void)(start), (void)(size), (void)(name))
#define iflame_code_move(from, to) ((void)(from), (void)(to))
#define iflame_code_remove(start, size) ((void)(start), (void)(size))
#define iflame_heap_alloc(heap, block, size, type) ((void)(heap), (void)(block), (void)(size), (void)(type))
#define iflame_heap_realloc(heap, from, to, size) ((void)(heap), (void)(from), (void)(to), (void)(size))
#define iflame_heap_free(heap, block) ((void)(heap), (void)(block))
#define iflame_heap_move(heap, from, to) ((void)(heap), (void)(from), (void)(to))
#define iflame_heap_reset(heap, start, size) ((void)(heap), (void)(start), (void)(size))

#endif

#ifdef __cplusplus
}
#endif

#endif
