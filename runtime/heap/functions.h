/* The functions of an allocator, and where this process has them. */
#ifndef IFLAME_HEAP_FUNCTIONS_H
#define IFLAME_HEAP_FUNCTIONS_H

#include <stdint.h>

/* What a function's first arguments are. */
enum signature {
    ALLOCATES,         /* size */
    ALLOCATES_ARRAY,   /* count, size */
    ALLOCATES_ALIGNED, /* alignment, size */
    ALLOCATES_INTO,    /* where to put the address, alignment, size; returns an errno */
    REALLOCATES,       /* block, size */
    REALLOCATES_ARRAY, /* block, count, size */
    FREES,             /* block */
};

/* X(symbol, enum signature). Nothing can be said of a heap without the first two, and those from realloc
 * to pvalloc are diverted under a sanitizer too. */
#define ALLOCATOR_FUNCTIONS(X)                                                                               \
    X(malloc, ALLOCATES)                                                                                     \
    X(free, FREES)                                                                                           \
    X(calloc, ALLOCATES_ARRAY)                                                                               \
    X(realloc, REALLOCATES)                                                                                  \
    X(reallocarray, REALLOCATES_ARRAY)                                                                       \
    X(posix_memalign, ALLOCATES_INTO)                                                                        \
    X(aligned_alloc, ALLOCATES_ALIGNED)                                                                      \
    X(memalign, ALLOCATES_ALIGNED)                                                                           \
    X(valloc, ALLOCATES)                                                                                     \
    X(pvalloc, ALLOCATES)                                                                                    \
    X(free_sized, FREES)                                                                                     \
    X(free_aligned_sized, FREES)                                                                             \
    /* jemalloc's blocks can pass between these and the standard ones. */                                    \
    X(mallocx, ALLOCATES)                                                                                    \
    X(rallocx, REALLOCATES)                                                                                  \
    X(dallocx, FREES)                                                                                        \
    X(sdallocx, FREES)                                                                                       \
    CXX_OPERATORS(X, w, l)                                                                                   \
    CXX_OPERATORS(X, a, a)

/* The forms of new and delete, for objects or for arrays, where size_t is unsigned long. */
#define CXX_OPERATORS(X, new, delete)                                                                        \
    X(_Zn##new##m, ALLOCATES)                                                                                \
    X(_Zn##new##mRKSt9nothrow_t, ALLOCATES)                                                                  \
    X(_Zn##new##mSt11align_val_t, ALLOCATES)                                                                 \
    X(_Zn##new##mSt11align_val_tRKSt9nothrow_t, ALLOCATES)                                                   \
    X(_Zd##delete##Pv, FREES)                                                                                \
    X(_Zd##delete##Pvm, FREES)                                                                               \
    X(_Zd##delete##PvRKSt9nothrow_t, FREES)                                                                  \
    X(_Zd##delete##PvSt11align_val_t, FREES)                                                                 \
    X(_Zd##delete##PvmSt11align_val_t, FREES)                                                                \
    X(_Zd##delete##PvSt11align_val_tRKSt9nothrow_t, FREES)

#define FUNCTION_NUMBER(symbol, signature) FUNCTION_##symbol,
enum allocator_function { ALLOCATOR_FUNCTIONS(FUNCTION_NUMBER) ALLOCATOR_FUNCTION_COUNT };

/* Either may be 0. They differ in a program that keeps an allocator to itself, as with a version script. */
struct definitions {
    uintptr_t linked;   /* the one that the executable calls */
    uintptr_t exported; /* the one that libraries call */
};

const char *iflame_allocator_function_name(enum allocator_function function);
enum signature iflame_allocator_function_signature(enum allocator_function function);

/* These take the loader's lock. */
struct definitions iflame_allocator_function_find(enum allocator_function function);

/* The function that a sanitizer with an allocator has for installing hooks, or 0. */
uintptr_t iflame_sanitizer_installer(void);

#endif
