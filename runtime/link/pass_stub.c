#include "runtime/link/pass_stub.h"

#include "runtime/hooks/hooks.h"
#include "runtime/state/sinks.h"
#include "runtime/system/kernel.h"

#if ARCH_HAS_PASS

#ifdef ARCH_X86_64
#include <asm/prctl.h>
/* The first word of glibc's control block points to itself, and so reads as a slot without a callee. The
 * next two are pointers too. The one to write has been unused since getcpu lost its cache. */
enum { HARMLESS_TO_READ = 0, HARMLESS_TO_WRITE = 0x38 };
#else
/* The second word of the control block is for the C library's own use, and glibc has none. */
enum { HARMLESS_TO_READ = 8, HARMLESS_TO_WRITE = 8 };
#endif

HIDDEN intptr_t PASS_SYMBOL(read_at) = HARMLESS_TO_READ;
HIDDEN intptr_t PASS_SYMBOL(write_at) = HARMLESS_TO_WRITE;

bool iflame_pass_connect(const struct iflame_runtime *runtime)
{
    if (runtime->size <= offsetof(struct iflame_runtime, position_offset) ||
        runtime->pass_version != PASS_VERSION)
        return false;
#ifndef IFLAME_IN_EXECUTABLE
    for (int i = 0; i < PASS_TRAP_COUNT; i++)
        iflame_library_traps[i] = runtime->traps[i];
#endif
    PASS_SYMBOL(read_at) = PASS_SYMBOL(write_at) = runtime->position_offset();
    return true;
}

/* These end in jumps, so that the program's hooks find their caller's frame. */
void PASS_SYMBOL(own_enter)(void *function, void *call_site)
{
    void (*volatile hook)(void *, void *) = __cyg_profile_func_enter;
    if (hook != iflame_enter_hook)
        hook(function, call_site);
}

void PASS_SYMBOL(own_exit)(void *function, void *call_site)
{
    void (*volatile hook)(void *, void *) = __cyg_profile_func_exit;
    if (hook != iflame_exit_hook)
        hook(function, call_site);
}

#ifdef IFLAME_IN_EXECUTABLE

/* A static program has no thread pointer yet, and gets one that serves until libc sets its own. A dynamic one
 * has its storage, but not yet its first values. */
void PASS_SYMBOL(prepare)(void)
{
#ifdef ARCH_X86_64
    static struct pass_thread first_thread = FIRST_PASS_THREAD;
    uintptr_t pointer = 0, offset;
    __asm__("movq $" PASS_SYMBOL_PREFIX "thread@tpoff, %0" : "=r"(offset));
    if (iflame_unfiltered_syscall(SYS_arch_prctl, ARCH_GET_FS, (long)&pointer, 0, 0, 0, 0) != 0)
        return;
    if (!pointer) {
        /* Nothing else is there, so code for libraries must go by it too. */
        PASS_SYMBOL(read_at) = PASS_SYMBOL(write_at) = (intptr_t)offset;
        iflame_unfiltered_syscall(SYS_arch_prctl, ARCH_SET_FS, (long)((uintptr_t)&first_thread - offset), 0,
                                  0, 0, 0);
    } else if (!((struct pass_thread *)(pointer + offset))->position) {
        *(struct pass_thread *)(pointer + offset) = first_thread;
    }
#else
    static uintptr_t first_thread[2];
    if (!arch_thread_pointer())
        __asm__ volatile("msr tpidr_el0, %0" : : "r"(first_thread));
#endif
}

#else

uint64_t iflame_early_calls;

void PASS_SYMBOL(prepare)(void)
{
}

void iflame_stand_in_trap(enum trap trap, struct trap_words *words)
{
    iflame_early_calls += trap == TRAP_enter;
    iflame_sink_trap(trap, words);
}

#endif

#else

#ifndef IFLAME_IN_EXECUTABLE
uint64_t iflame_early_calls;
#endif

bool iflame_pass_connect(const struct iflame_runtime *runtime)
{
    return runtime != NULL;
}

#endif
