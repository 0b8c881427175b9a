/* Programs with alternate signal stacks of their own. Each scenario requires what holds in a plain build. */
#include "tests/runtime/programs/scenario.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { SIZE = 64 << 10, AUTODISARM = INT32_MIN };

static char own[SIZE], other[SIZE];
static volatile int handled;
static sigjmp_buf way_out;

/* Long enough for several samples. */
APART static void busy(void)
{
    static volatile long sink;
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (int i = 0; i < 100000; i++)
            sink++;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 < 15);
}

UNHOOKED static void use_stack(void *memory, int flags)
{
    REQUIRE(!sigaltstack(&(stack_t){memory, flags, SIZE}, NULL));
}

UNHOOKED static int stack_is(const void *memory, int flags)
{
    stack_t seen;
    return !sigaltstack(NULL, &seen) && seen.ss_sp == memory && seen.ss_flags == flags &&
           seen.ss_size == (memory ? SIZE : 0);
}

#define RUNS_ON(memory) ((uintptr_t)__builtin_frame_address(0) - (uintptr_t)(memory) < SIZE)

UNHOOKED static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, seen;
    sigaddset(&action.sa_mask, SIGHUP);
    REQUIRE(!sigaction(number, &action, NULL) && !sigaction(number, NULL, &seen));
    REQUIRE(seen.sa_handler == handler && (seen.sa_flags & (flags | SA_SIGINFO)) == flags);
    REQUIRE(sigismember(&seen.sa_mask, SIGHUP) && !sigismember(&seen.sa_mask, SIGINT));
}

UNHOOKED static int is_blocked(int number)
{
    sigset_t mask;
    return !sigprocmask(SIG_BLOCK, NULL, &mask) && sigismember(&mask, number);
}

UNHOOKED static void *abandon_stack(void *by_syscall)
{
    char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (by_syscall)
        REQUIRE(!syscall(SYS_sigaltstack, &(stack_t){memory, 0, SIZE}, NULL));
    else
        use_stack(memory, 0);
    busy();
    for (int i = 0; i < SIZE; i++)
        REQUIRE(!memory[i]);
    munmap(memory, SIZE);
    busy();
    REQUIRE(stack_is(memory, 0));
    return NULL;
}

static void abandoned(void)
{
    abandon_stack(own);
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, abandon_stack, NULL) && !pthread_join(thread, NULL));
}

static void abandoned_by_library(void)
{
    abandon_stack(NULL);
}

static void on_inner(int number)
{
    REQUIRE(RUNS_ON(own) && stack_is(own, SS_ONSTACK) && is_blocked(number));
    handled++;
}

static void on_outer(int number)
{
    volatile int mine = number;
    REQUIRE(RUNS_ON(own) && stack_is(own, SS_ONSTACK));
    REQUIRE(!is_blocked(number) && is_blocked(SIGHUP) && !is_blocked(SIGINT));
    REQUIRE(sigaltstack(&(stack_t){other, 0, SIZE}, NULL) < 0 && errno == EPERM);
    busy();
    raise(SIGUSR2);
    REQUIRE(mine == number);
    handled++;
}

/* Two signals that come at once nest before either handler has run. */
static void nested(void)
{
    use_stack(own, 0);
    handle(SIGUSR1, on_outer, SA_ONSTACK | SA_NODEFER | SA_RESETHAND);
    handle(SIGUSR2, on_inner, argument(0) ? SA_ONSTACK : 0);
    sigset_t both;
    sigemptyset(&both);
    sigaddset(&both, SIGUSR1);
    sigaddset(&both, SIGUSR2);
    sigprocmask(SIG_BLOCK, &both, NULL);
    raise(SIGUSR1);
    raise(SIGUSR2);
    sigprocmask(SIG_UNBLOCK, &both, NULL);
    struct sigaction seen;
    REQUIRE(handled == 3 && stack_is(own, 0) && !sigaction(SIGUSR1, NULL, &seen));
    REQUIRE(seen.sa_handler == SIG_DFL && !(seen.sa_flags & SA_SIGINFO) &&
            !sigismember(&seen.sa_mask, SIGINT));
}

static void on_disarmed(int number)
{
    (void)number;
    REQUIRE(RUNS_ON(own) && stack_is(NULL, SS_DISABLE));
    use_stack(other, 0);
    busy();
    handled++;
}

static void disarmed(void)
{
    use_stack(own, AUTODISARM);
    handle(SIGUSR1, on_disarmed, SA_ONSTACK);
    raise(SIGUSR1);
    raise(SIGUSR1);
    REQUIRE(handled == 2 && stack_is(own, AUTODISARM));
}

static void set_past_sigaction(void)
{
    struct {
        void (*handler)(int);
        unsigned long flags, restorer, mask;
    } action;
    use_stack(own, 0);
    handle(SIGUSR1, on_inner, 0);
    REQUIRE(!syscall(SYS_rt_sigaction, SIGUSR1, NULL, &action, sizeof action.mask));
    action.flags |= SA_ONSTACK;
    REQUIRE(!syscall(SYS_rt_sigaction, SIGUSR2, &action, NULL, sizeof action.mask));
    REQUIRE(!syscall(SYS_rt_sigaction, SIGUSR2, NULL, &action, sizeof action.mask) &&
            action.handler == on_inner);
    REQUIRE(!raise(SIGUSR2) && handled == 1);
}

static void on_overflow(int number)
{
    REQUIRE(RUNS_ON(own));
    siglongjmp(way_out, number);
}

UNHOOKED __attribute__((noinline)) static int descend(long levels)
{
    volatile char frame[1000];
    frame[0] = 1;
    return levels ? descend(levels - 1) + frame[0] : 0;
}

static void overflows(void)
{
    use_stack(own, 0);
    handle(SIGSEGV, on_overflow, SA_ONSTACK);
    while (handled < 2)
        if (sigsetjmp(way_out, 1))
            handled++;
        else
            descend(-1);
    REQUIRE(stack_is(own, 0));
}

/* It leaves too little room for a signal's frame. With none at all, the kernel would take the stack to be
 * unused, and start again at its top. */
UNHOOKED static void raise_again(int number)
{
    enum { ROOM_LEFT = 768 };
    REQUIRE(RUNS_ON(own) && !handled++);
    volatile char filler[(uintptr_t)__builtin_frame_address(0) - (uintptr_t)own - ROOM_LEFT];
    filler[0] = 0;
    raise(number);
    handled += filler[0];
}

static void runs_out(void)
{
    int status;
    use_stack(own, 0);
    handle(SIGUSR1, raise_again, SA_ONSTACK | SA_NODEFER);
    if (fork() == 0)
        raise(SIGUSR1);
    REQUIRE(wait(&status) > 0 && WTERMSIG(status) == SIGSEGV);
}

#if defined(LIKE_GO) && defined(__x86_64__)
__asm__(".pushsection .note.go.buildid, \"a\", %note\n.balign 4\n.long 4, 0, 4\n.ascii "
        "\"Go\\0\\0\"\n.popsection");

static stack_t adopted;

static void on_adopted(int number)
{
    handled = number && (uintptr_t)__builtin_frame_address(0) - (uintptr_t)adopted.ss_sp < adopted.ss_size;
}

/* Go asks the kernel itself, and takes the stack that it finds. */
static void adopts(void)
{
    long outcome = SYS_sigaltstack;
    __asm__ volatile("syscall" : "+a"(outcome) : "D"(NULL), "S"(&adopted) : "rcx", "r11", "memory");
    handle(SIGUSR1, on_adopted, SA_ONSTACK);
    REQUIRE(!raise(SIGUSR1) && handled);
}
#endif

int main(int argc, char **argv)
{
    REQUIRE(stack_is(NULL, SS_DISABLE));
    OFFER(abandoned);
    OFFER(abandoned_by_library);
    OFFER(nested);
    OFFER(disarmed);
    OFFER(set_past_sigaction);
    OFFER(overflows);
    OFFER(runs_out);
#if defined(LIKE_GO) && defined(__x86_64__)
    OFFER(adopts);
#endif
    return 0;
}
