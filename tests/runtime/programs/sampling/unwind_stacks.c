/* Unwinds unusual stacks, and things that are not stacks at all. Build it with frame pointers. */
#include "tests/runtime/programs/sampling/unwind_support.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#ifdef __x86_64__
#define REGISTERS(context) ((uintptr_t *)(context).uc_mcontext.gregs)
enum { PC = REG_RIP, SP = REG_RSP, FP = REG_RBP, REGISTER_WORDS = 17 };
/* Calls its argument, within a frame. */
static const unsigned char generated[] = {0x55, 0x48, 0x89, 0xe5, 0x53, 0x53, 0xff, 0xd7, 0xc9, 0xc3};
/* The same, with 0 for a frame pointer. */
static const unsigned char generated_bare[] = {0x55, 0x31, 0xed, 0xff, 0xd7, 0x5d, 0xc3};
#else
#define REGISTERS(context) ((uintptr_t *)(context).uc_mcontext.regs)
enum { PC = 32, SP = 31, FP = 29, REGISTER_WORDS = 33 };
static const uint32_t generated[] = {0xa9be7bfd, 0x910003fd, 0xd63f0000, 0xa8c27bfd, 0xd65f03c0};
static const uint32_t generated_bare[] = {0xa9be7bfd, 0xd280001d, 0xd63f0000, 0xa8c27bfd, 0xd65f03c0};
#endif

enum { STACK_SIZE = 128 << 10 };
#define PAGE ((size_t)4096)

/* The calls that are open, from the end of the array towards its start. */
static uintptr_t calls[CAPACITY], last_frame;
static size_t call_count;
static ucontext_t sampled;

#define WITHIN_CALL(statement)                                                                               \
    calls[CAPACITY - ++call_count] = RETURN_ADDRESS() - 1;                                                   \
    statement;                                                                                               \
    STAY()

/* Whether the chain has them all in order. Forgets them. */
static bool has_open_calls(void)
{
    for (size_t i = 0; i < chain.length && call_count; i++)
        call_count -= addresses[i] == calls[CAPACITY - call_count];
    bool has_all = !call_count;
    call_count = 0;
    return has_all;
}

static void on_sample(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    sampled = *(ucontext_t *)context;
    iflame_unwind(unwinder, context, last_frame, &chain);
}

/* The signal comes in this very frame, so that no frame of libc's is in the way. */
#ifdef __x86_64__
#define SIGNAL_SELF(number)                                                                                  \
    __asm__ volatile("mov $200, %%eax; syscall" ::"D"(gettid()), "S"(number) : "rax", "rcx", "r11", "memory")
#else
#define SIGNAL_SELF(number)                                                                                  \
    __asm__ volatile("mov x0, %0; mov x1, %1; mov x8, 130; svc 0" ::"r"((long)gettid()), "i"(number)         \
                     : "x0", "x1", "x8", "memory")
#endif

APART static void sample(void)
{
    WITHIN_CALL(SIGNAL_SELF(SIGUSR1));
}

APART static void call_sample(void)
{
    WITHIN_CALL(sample());
}

static void on_other_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    calls[CAPACITY - ++call_count] = iflame_context_address(context);
    call_sample();
    STAY();
}

APART static void take_other_signal(void)
{
    WITHIN_CALL(SIGNAL_SELF(SIGUSR2));
}

APART static void signals(void)
{
    char higher[STACK_SIZE];
    char *const stacks[] = {NULL, map(STACK_SIZE, PROT_READ | PROT_WRITE), higher};
    for (int i = 0; i < 6; i++) {
        if (stacks[i / 2])
            REQUIRE(sigaltstack(&(stack_t){.ss_sp = stacks[i / 2], .ss_size = STACK_SIZE}, NULL) == 0);
        handle(SIGUSR2, on_other_signal, stacks[i / 2] ? SA_ONSTACK : 0);
        last_frame = i % 2 ? (uintptr_t)__builtin_frame_address(0) : 0;
        take_other_signal();
        EXPECT(has_open_calls() && chain.complete);
        EXPECT(!last_frame || chain.length == 6);
    }
}

static void *run_thread(void *unused)
{
    call_sample();
    STAY();
    return unused;
}

static void thread(void)
{
    pthread_t other;
    REQUIRE(pthread_create(&other, NULL, run_thread, NULL) == 0 && pthread_join(other, NULL) == 0);
    EXPECT(has_open_calls() && chain.complete);
}

static void run_fiber(void)
{
    call_sample();
    STAY();
}

static void fiber(void)
{
    static ucontext_t home, away;
    char *stack = map(STACK_SIZE, PROT_READ | PROT_WRITE);
    for (int i = 0; i < 2; i++) {
        getcontext(&away);
        away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
        away.uc_link = &home;
        makecontext(&away, run_fiber, 0);
        /* A frame on another stack is never reached. */
        last_frame = i ? (uintptr_t)__builtin_frame_address(0) : 0;
        swapcontext(&home, &away);
        EXPECT(has_open_calls() && chain.length == 4 && chain.complete == !last_frame);
    }
    munmap(stack, STACK_SIZE);
    iflame_unwind(unwinder, &sampled, 0, &chain);
    EXPECT(chain.length == 1 && !chain.complete);
}

APART static uintptr_t run_generated(const void *code, size_t size)
{
    char *memory = map(PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
    memcpy(memory, code, size);
    __builtin___clear_cache(memory, memory + size);
    WITHIN_CALL(((void (*)(void (*)(void)))memory)(call_sample));
    return (uintptr_t)memory;
}

static void jit(void)
{
    uintptr_t code = run_generated(generated, sizeof generated);
    EXPECT(has_open_calls() && chain.complete && addresses[2] - code < sizeof generated);
    code = run_generated(generated_bare, sizeof generated_bare);
    EXPECT(!chain.complete && chain.length == 3 && addresses[2] - code < sizeof generated_bare);
}

static void capacity(void)
{
    call_sample();
    size_t needed = chain.length;
    for (chain.capacity = 0; chain.capacity <= needed; chain.capacity++) {
        addresses[chain.capacity] = 1;
        call_sample();
        EXPECT(chain.length == chain.capacity && chain.complete == (chain.capacity == needed));
        EXPECT(addresses[chain.capacity] == 1);
    }
}

static long sample_from_library(long count)
{
    WITHIN_CALL(sample());
    return count;
}

APART static void *call_library(const char *path, void **function)
{
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library && (*function = dlsym(library, "library_outer")));
    WITHIN_CALL(((long (*)(long (*)(long), long)) * function)(sample_from_library, 1));
    return library;
}

/* Two libraries take turns at one address. */
static void replaced(void)
{
    void *first = NULL, *function;
    size_t length = 0;
    for (int i = 0; i < 4; i++) {
        dlclose(call_library(arguments[i % 2], &function));
        EXPECT(has_open_calls() && chain.complete && (!i || chain.length == length));
        first = i ? first : function;
        length = chain.length;
    }
    puts(function == first ? "same" : "moved");
    REGISTERS(sampled)[PC] = addresses[2];
    iflame_unwind(unwinder, &sampled, 0, &chain);
    EXPECT(addresses[0] == REGISTERS(sampled)[PC]);
}

static uintptr_t pick(uintptr_t low, size_t size)
{
    return low + (uintptr_t)random() % size;
}

/* An address of code, one in or around `area`, a return address, or any number. */
static uintptr_t any_word(const char *area)
{
    switch (random() % 8) {
    case 0:
        return pick((uintptr_t)qsort - 100000, 600000);
    case 1:
        return pick((uintptr_t)sample - 4000, 30000);
    case 2:
        return calls[CAPACITY - 1 - random() % call_count] + 1;
    case 3:
        return (uintptr_t)random() << random() % 64;
    case 4:
        return -(uintptr_t)(random() % 32);
    default:
        return pick((uintptr_t)area, 4 * PAGE) & (random() % 16 ? ~(uintptr_t)7 : ~(uintptr_t)0);
    }
}

static void garbage(void)
{
    handle(SIGUSR2, on_other_signal, 0);
    take_other_signal();
    for (call_count = 0; call_count < chain.length; call_count++)
        calls[CAPACITY - 1 - call_count] = addresses[call_count] - (call_count == 3);
    char *area = map(4 * PAGE, PROT_NONE);
    REQUIRE(mprotect(area + PAGE, 2 * PAGE, PROT_READ | PROT_WRITE) == 0);
    int deep = 0;
    for (int round = 0; round < 100000; round++) {
        for (size_t at = PAGE; at < 3 * PAGE && round % 100 == 0; at += sizeof(uintptr_t))
            *(uintptr_t *)(area + at) = any_word(area);
        for (int i = 0; i < REGISTER_WORDS; i++)
            REGISTERS(sampled)[i] = any_word(area);
        iflame_unwind(unwinder, &sampled, round % 2 ? any_word(area) : 0, &chain);
        EXPECT(chain.length >= 1 && addresses[0] == REGISTERS(sampled)[PC]);
        deep += chain.length > 2;
    }
    EXPECT(deep > 10);
}

/* Finds the executable's .eh_frame_hdr and what follows it in its segment, and makes them writable. */
static int open_tables(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    uintptr_t *range = data;
    for (int i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
            range[0] = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        uintptr_t start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
        if (info->dlpi_phdr[i].p_type == PT_LOAD && range[0] - start < info->dlpi_phdr[i].p_memsz)
            range[1] = start + info->dlpi_phdr[i].p_memsz;
    }
    uintptr_t page = range[0] / PAGE * PAGE;
    REQUIRE(mprotect((void *)page, range[1] - page, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    return 1;
}

static void damaged_tables(void)
{
    uintptr_t range[2];
    dl_iterate_phdr(open_tables, range);
    size_t size = range[1] - range[0];
    char *tables = (char *)range[0], *intact = memcpy(malloc(size), tables, size);
    int completed = 0;
    for (int round = 0; round < 3000; round++) {
        for (size_t i = 0; i < size / 50; i++)
            tables[random() % size] = (char)(random() % (i % 2 ? 256 : 24));
        memset(unwinder, 0, iflame_unwinder_size());
        call_sample();
        completed += has_open_calls() && chain.complete;
        memcpy(tables, intact, size);
    }
    EXPECT(completed > 0 && completed < 3000);
}

int main(int argc, char **argv)
{
    start_unwinder();
    handle(SIGUSR1, on_sample, 0);
    OFFER(signals);
    OFFER(thread);
    OFFER(fiber);
    OFFER(jit);
    OFFER(capacity);
    OFFER(replaced);
    OFFER(garbage);
    OFFER(damaged_tables);
    return !arguments;
}
