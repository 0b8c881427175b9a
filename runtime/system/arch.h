/* Everything that differs between processors, apart from link/trampolines.S.
 * x86-64 and aarch64 have all of it; others get the portable fallback of each piece. */
#ifndef IFLAME_ARCH_H
#define IFLAME_ARCH_H

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__) && defined(__LP64__)
#define ARCH_X86_64 1
#elif defined(__aarch64__) && defined(__LP64__)
#define ARCH_AARCH64 1
#endif

#if defined(ARCH_X86_64) || defined(ARCH_AARCH64)
#define ARCH_HAS_FRAME_CHAIN 1
/* The frame pointer of the function that called the current one. */
#define CALLER_FRAME() (*(const uintptr_t *)__builtin_frame_address(0))
#else
#define ARCH_HAS_FRAME_CHAIN 0
#define CALLER_FRAME() (UINTPTR_MAX - 1)
#endif

/* Neither model calls __tls_get_addr, which may allocate. */
#ifdef IFLAME_IN_EXECUTABLE
#define IFLAME_TLS_MODEL "local-exec"
#else
#define IFLAME_TLS_MODEL "initial-exec"
#endif

/* See heap/divert.h. */
#if ARCH_HAS_FRAME_CHAIN && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define ARCH_CAN_DIVERT 1
#else
#define ARCH_CAN_DIVERT 0
#endif

/* See pass_abi.h. */
#define ARCH_HAS_PASS ARCH_CAN_DIVERT

#if defined(__x86_64__) || defined(__i386__)
#define ARCH_LARGEST_PAGE 4096
#else
#define ARCH_LARGEST_PAGE 65536
#endif

/* 2^64 divided by the golden ratio. A product with it has the bits of a word spread over its high half. */
#define HASH_FACTOR UINT64_C(0x9E3779B97F4A7C15)

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HIDDEN __attribute__((visibility("hidden")))

/* Keeps the order of memory accesses as a signal handler on this thread, or the reader of a killed
 * process's trace, would see them. It costs no instruction. */
#define SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* Adds to a counter that other threads add to as well. It orders nothing. */
#define SHARED_ADD(counter, amount) __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED)

/* Raises a greatest value that other threads raise as well. It orders nothing. */
static inline void iflame_shared_raise(uint64_t *greatest,
                                       uint64_t value) /* NOLINT(readability-non-const-parameter) */
{
    uint64_t old = __atomic_load_n(greatest, __ATOMIC_RELAXED);
    while (old < value &&
           !__atomic_compare_exchange_n(greatest, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

/* These add to a counter of this thread's that a signal handler may add to as well. */
#ifdef ARCH_X86_64
#define SIGNAL_SAFE_INCREMENT(counter) __asm__ volatile("incq %0" : "+m"(*(counter)))
#define SIGNAL_SAFE_ADD(counter, amount)                                                                     \
    __asm__ volatile("addq %1, %0" : "+m"(*(counter)) : "r"((uint64_t)(amount)))
#else
#define SIGNAL_SAFE_INCREMENT(counter) SHARED_ADD(counter, 1)
#define SIGNAL_SAFE_ADD(counter, amount) SHARED_ADD(counter, amount)
#endif

/* As __atomic_compare_exchange_n, for a word that only this thread and its signal handlers change. */
#ifdef ARCH_X86_64
#define SIGNAL_SAFE_EXCHANGE(word, old, new)                                                                 \
    __extension__({                                                                                          \
        bool exchanged;                                                                                      \
        __asm__ volatile("cmpxchgq %3, %1"                                                                   \
                         : "=@ccz"(exchanged), "+m"(*(word)), "+a"(*(old))                                   \
                         : "r"((uint64_t)(new)));                                                            \
        exchanged;                                                                                           \
    })
#else
#define SIGNAL_SAFE_EXCHANGE(word, old, new)                                                                 \
    __atomic_compare_exchange_n(word, old, new, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
#endif

/* Of the function that was called with this stack pointer, or 0 where the stack does not hold it. */
static inline uintptr_t arch_return_address(uintptr_t frame_address)
{
#ifdef ARCH_X86_64
    return ((const uintptr_t *)frame_address)[-1];
#else
    (void)frame_address;
    return 0;
#endif
}

static inline uintptr_t arch_thread_pointer(void)
{
    uintptr_t pointer = 0;
#if defined(ARCH_X86_64)
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
#elif defined(ARCH_AARCH64)
    __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
#endif
    return pointer;
}

/* A bound on the machine frame that called the one at `base`: no open call lies between the two.
 * On x86-64 a frame pointer is at the top of its frame, and so is that bound itself. On aarch64 gcc
 * puts it at the bottom, where a big frame's can be below those of calls that have ended. */
static inline uintptr_t arch_caller_of_frame(uintptr_t base)
{
#ifdef ARCH_AARCH64
    /* Without a frame pointer, `base` could be anything. A true one is just above this hook's frame. */
    if (base - (uintptr_t)__builtin_frame_address(0) < 4096 && base % sizeof base == 0)
        return *(const uintptr_t *)base;
#endif
    return base;
}

static inline uint64_t arch_cycle_counter(void)
{
#if defined(ARCH_X86_64)
    return __builtin_ia32_rdtsc();
#elif defined(ARCH_AARCH64)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;
#endif
}

static inline uint64_t iflame_smaller(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

#endif
