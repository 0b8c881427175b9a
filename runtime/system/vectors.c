#include "runtime/system/vectors.h"

#include "runtime/system/arch.h"

#ifdef ARCH_X86_64
#include <cpuid.h>

/* The upper halves of AVX, and the masks and the rest of AVX-512. */
enum { WIDE_PARTS = 0xE4, HEADER_AT = 512, HEADER_SIZE = 64, ROOM = 2688 };

void iflame_call_keeping_vectors(void (*function)(void *), void *argument)
{
    unsigned unused, features = 0;
    _Alignas(64) volatile char room[ROOM];
    __get_cpuid(1, &unused, &unused, &features, &unused);
    for (int i = 0; i < HEADER_SIZE; i++)
        room[HEADER_AT + i] = 0;
    if (features & bit_OSXSAVE)
        __asm__ volatile("xsave %0" : "+m"(room) : "a"(WIDE_PARTS), "d"(0));
    function(argument);
    if (features & bit_OSXSAVE)
        __asm__ volatile("xrstor %0" : : "m"(room), "a"(WIDE_PARTS), "d"(0));
}

#else

void iflame_call_keeping_vectors(void (*function)(void *), void *argument)
{
    function(argument);
}

#endif
