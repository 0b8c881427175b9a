/* For programs that call the unwinder themselves. $METHOD is "fp" or "dwarf". */
#ifndef IFLAME_TESTS_RUNTIME_PROGRAMS_SAMPLING_UNWIND_SUPPORT_H
#define IFLAME_TESTS_RUNTIME_PROGRAMS_SAMPLING_UNWIND_SUPPORT_H

#include "runtime/unwind/unwind.h"
#include "tests/runtime/programs/scenario.h"

#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#define RETURN_ADDRESS() ((uintptr_t)__builtin_return_address(0))
/* After a call, keeps it from becoming a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

enum { CAPACITY = 128 };

static struct unwinder *unwinder;
static bool uses_tables;
static uintptr_t addresses[CAPACITY];
static struct chain chain = {addresses, CAPACITY, 0, false};

UNHOOKED static void *map(size_t size, int protection)
{
    void *memory = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

UNHOOKED static void start_unwinder(void)
{
    uses_tables = strcmp(getenv("METHOD"), "dwarf") == 0;
    iflame_unwind_start(uses_tables ? TRACE_UNWIND_DWARF : TRACE_UNWIND_FP);
    unwinder = map(iflame_unwinder_size(), PROT_READ | PROT_WRITE);
}

UNHOOKED static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART | flags};
    REQUIRE(sigaction(number, &action, NULL) == 0);
}

UNHOOKED static void print_addresses(const char *title, const uintptr_t *list, size_t length)
{
    fprintf(stderr, "%s:", title);
    for (size_t i = 0; i < length; i++)
        fprintf(stderr, " %#lx", (unsigned long)list[i]);
    fprintf(stderr, "\n");
}

#define EXPECT(condition)                                                                                    \
    ((condition)                                                                                             \
         ? (void)0                                                                                           \
         : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition),                                          \
            print_addresses(chain.complete ? "complete" : "incomplete", addresses, chain.length), _exit(1)))

#endif
