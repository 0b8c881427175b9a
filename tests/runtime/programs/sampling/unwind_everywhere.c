/* Unwinds from all over a workload, and compares each chain with one that was found another way.
 * On x86-64 it steps through every instruction and keeps track of the calls. On aarch64 a timer interrupts,
 * and libgcc unwinds too. Prints how many chains it compared. */
#include "tests/runtime/programs/sampling/unwind_support.h"

#include <alloca.h>
#include <sys/time.h>
#include <unwind.h>

static volatile int sink, two = 2;

/* What is true up to and with the frame of `anchor`. */
static uintptr_t truth[CAPACITY], anchor_frame, anchor_return;
static size_t truth_length;
static volatile long compared;
static volatile bool watching, in_libc;

APART static int frameless(int value)
{
    return value * 3 + sink;
}

APART static int with_many_arguments(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j)
{
    return frameless(a) * b + frameless(c) * d + frameless(e) * f + frameless(g) * h + frameless(i) * j;
}

APART static void touch(volatile char *memory)
{
    memory[0] = (char)frameless(1);
}

/* gcc gives this frame expressions for rules. */
APART static int realigned(int size)
{
    _Alignas(128) char aligned[128];
    touch(aligned);
    touch(alloca(size));
    return with_many_arguments(size, 2, 3, 4, 5, 6, 7, 8, 9, aligned[0]) + size;
}

APART static int large(void)
{
    char buffer[70000];
    touch(buffer);
    return buffer[0];
}

APART static int with_two_epilogues(int depth)
{
    int value = frameless(depth);
    if (__builtin_expect(depth == 0, 0))
        return realigned(value + 40);
    value += with_two_epilogues(depth - 1);
    sink = 0;
    return value * depth;
}

static int compare(const void *one, const void *other)
{
    return frameless(*(const int *)one) - frameless(*(const int *)other);
}

/* Through the PLT, the loader's lazy binding, a callback and the vdso. */
APART static void use_libc(void)
{
    int numbers[] = {5, 3, 9, 1, 7};
    qsort(numbers, 5, sizeof *numbers, compare);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    char *text = malloc(100);
    snprintf(text, 100, "%d %g", numbers[0], 1.5 * two);
    sink = (int)strlen(text) - 3;
    free(text);
}

APART static void work(void)
{
    sink = (with_two_epilogues(two) + large()) * sink;
    in_libc = true;
    use_libc();
    in_libc = false;
}

static void expect_truth(size_t length)
{
    /* Frame pointers lose the other registers, and the loader's lazy binding needs one of them. */
    bool may_stop = !uses_tables && in_libc && !chain.complete;
    bool right = length <= truth_length && !memcmp(addresses, truth, length * sizeof *truth) &&
                 (may_stop || (length == truth_length && chain.complete));
    if (!right)
        print_addresses("truth", truth, truth_length);
    EXPECT(right);
}

static void check(const void *context)
{
    iflame_unwind(unwinder, context, anchor_frame, &chain);
    expect_truth(chain.length);
    iflame_unwind(unwinder, context, 0, &chain);
    size_t length = 0;
    while (length < chain.length && addresses[length] != anchor_return - 1)
        length++;
    EXPECT(!chain.complete || length + 2 < chain.length);
    expect_truth(length);
    compared++;
}

#ifdef __x86_64__
enum { WANTED = 1, TRAP_FLAG = 0x100 };

static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    static uintptr_t *slots[CAPACITY], *last_stack, last_address;
    static size_t depth;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uintptr_t *stack = (uintptr_t *)registers[REG_RSP], address = iflame_context_address(context);
    while (depth && stack > slots[depth - 1])
        depth--;
    if (stack + 1 == last_stack && *stack - last_address <= 8 && *stack != address)
        slots[depth++] = stack;
    last_stack = stack;
    last_address = address;

    truth[0] = address;
    for (truth_length = 1; truth_length <= depth; truth_length++)
        truth[truth_length] = *slots[depth - truth_length] - 1;
    if (watching)
        check(context);
    registers[REG_EFL] = watching ? registers[REG_EFL] | TRAP_FLAG : registers[REG_EFL] & ~TRAP_FLAG;
}

#define START_WATCHING()                                                                                     \
    handle(SIGTRAP, on_step, 0);                                                                             \
    watching = true;                                                                                         \
    __asm__ volatile("int3" ::: "memory")
#else
enum { WANTED = 3000 };

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *reached_anchor)
{
    uintptr_t address = _Unwind_GetIP(frame);
    *(bool *)reached_anchor = address == anchor_return;
    if (address == anchor_return)
        return _URC_END_OF_STACK;
    if (truth_length)
        truth[truth_length++] = address - 1;
    else
        truth_length = address == truth[0];
    return _URC_NO_REASON;
}

static void on_tick(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    if (!watching)
        return;
    truth[0] = iflame_context_address(context);
    truth_length = 0;
    bool reached_anchor = false;
    _Unwind_Backtrace(note_frame, &reached_anchor);
    if (reached_anchor) {
        check(context);
    } else {
        /* libgcc stops in a PLT stub. */
        iflame_unwind(unwinder, context, anchor_frame, &chain);
        EXPECT(chain.complete && chain.length > 2);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 50}}, NULL);
}

#define START_WATCHING()                                                                                     \
    handle(SIGALRM, on_tick, 0);                                                                             \
    _Unwind_Backtrace(note_frame, &(bool){false});                                                           \
    watching = true;                                                                                         \
    raise(SIGALRM)
#endif

APART static void anchor(void)
{
    anchor_frame = (uintptr_t)__builtin_frame_address(0);
    anchor_return = RETURN_ADDRESS();
    in_libc = true;
    START_WATCHING();
    in_libc = false;
    do
        work();
    while (compared < WANTED);
    watching = false;
}

int main(void)
{
    start_unwinder();
    anchor();
    printf("%ld\n", compared);
    return 0;
}
