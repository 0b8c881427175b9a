/* Signal handlers that interrupt hooks. On x86-64 the trap flag runs one after every instruction. */
#include "tests/runtime/programs/scenario.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { STACK_SIZE = 256 << 10 };

static void (*volatile reaction)(void);
static long descend_calls;
static sigjmp_buf way_out;
static volatile long steps_left;

APART static void descend(long levels)
{
    COUNT(descend);
    if (levels > 1)
        descend(levels - 1);
}

APART static void react(void)
{
    leaf();
    branch(1);
}

UNHOOKED static void call_directly(void)
{
    leaf();
}

UNHOOKED static void recurse(void)
{
    descend(2);
}

UNHOOKED static void jump_within(void)
{
    sigjmp_buf here;
    if (!sigsetjmp(here, 0))
        siglongjmp(here, 1);
    leaf();
}

UNHOOKED static void jump_out(void)
{
    if (--steps_left == 0)
        siglongjmp(way_out, 1);
}

UNHOOKED static void handle(int signal, void (*handler)(int, siginfo_t *, void *))
{
    REQUIRE(!sigaction(
        signal, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL));
}

UNHOOKED static void on_alarm(int signal, siginfo_t *details, void *context)
{
    (void)signal, (void)details, (void)context;
    react();
    steps_left--;
}

static void alarms(void)
{
    handle(SIGALRM, on_alarm);
    steps_left = 2000;
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    while (steps_left > 0) {
        branch(10);
        call_leaf(1000);
    }
    signal(SIGALRM, SIG_IGN);
    print_tallies();
}

/* Room for the kernel's frame and little more, above a page that cannot be touched. */
static void small_signal_stack(void)
{
    size_t page = (size_t)getpagesize();
    size_t size = (getauxval(AT_MINSIGSTKSZ) ? getauxval(AT_MINSIGSTKSZ) : 6144) + 2048;
    char *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(!mprotect(memory, page, PROT_NONE) && !sigaltstack(&(stack_t){memory + page, 0, size}, NULL));
    handle(SIGALRM, on_alarm);
    if (fork() == 0) {
        raise(SIGALRM); /* the child's whole trace is made on that stack */
        print_tallies();
    }
}

static ucontext_t scheduler, workers[2];
static char worker_stacks[2][STACK_SIZE];
static volatile int running_worker;

UNHOOKED static void on_time_slice(int signal, siginfo_t *details, void *context)
{
    REQUIRE(details->si_signo == signal);
    REQUIRE((size_t)((char *)context - worker_stacks[running_worker]) < STACK_SIZE);
    swapcontext(&workers[running_worker], &scheduler);
}

UNHOOKED static void mask_alarm(int how)
{
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(how, &alarm, NULL);
}

static void work_until_preempted(void)
{
    mask_alarm(SIG_UNBLOCK); /* swapcontext would do so while still on the scheduler's stack */
    for (double half = 0; steps_left > 0;) {
        for (long i = 1; i <= 1000; i++) {
            leaf();
            half += 0.5;
            REQUIRE(2 * half == i);
        }
        half = 0;
    }
}

/* The handler asks for an alternate stack, of which the program has none. */
static void green_threads(void)
{
    mask_alarm(SIG_BLOCK);
    for (int i = 0; i < 2; i++) {
        getcontext(&workers[i]);
        workers[i].uc_stack = (stack_t){worker_stacks[i], 0, STACK_SIZE};
        makecontext(&workers[i], work_until_preempted, 0);
    }
    handle(SIGALRM, on_time_slice);
    for (steps_left = 50; steps_left > 1; steps_left--) {
        running_worker = (int)(steps_left % 2);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 5000}}, NULL);
        swapcontext(&scheduler, &workers[running_worker]);
    }
    struct sigaction action;
    REQUIRE(!sigaction(SIGALRM, NULL, &action) && action.sa_sigaction == on_time_slice);
    REQUIRE(signal(SIGALRM, SIG_IGN) == action.sa_handler);
    puts("done");
}

#ifdef __x86_64__
enum { TRAP_FLAG = 0x100 };

static volatile int is_child;

/* A blocked trap is fatal, so this lets it through, and acts as if it were blocked with the others. */
UNHOOKED static void on_step(int signal, siginfo_t *details, void *data)
{
    (void)details;
    ucontext_t *context = data;
    const greg_t *registers = context->uc_mcontext.gregs;
    if (!memcmp((void *)registers[REG_RIP], "\x0f\x05", 2) && registers[REG_RAX] == SYS_rt_sigprocmask &&
        registers[REG_RDI] == SIG_BLOCK && registers[REG_RSI])
        sigdelset((sigset_t *)registers[REG_RSI], signal);
    if (!sigismember(&context->uc_sigmask, SIGUSR1))
        reaction();
    if (is_child) /* stepping through the making of its trace would take seconds */
        context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}

UNHOOKED __attribute__((noinline)) static void set_stepping(long on)
{
    __asm__ volatile("pushfq; andq %0, (%%rsp); orq %1, (%%rsp); popfq"
                     :
                     : "i"(~TRAP_FLAG), "r"(on * TRAP_FLAG)
                     : "memory");
}

APART static void workload(void)
{
    call_leaf(2);
    branch(2);
    descend(argument(0));
}

UNHOOKED static void step_through(void (*chosen)(void), void (*call)(void))
{
    reaction = chosen;
    handle(SIGTRAP, on_step);
    /* With new paths, then known ones, and then those that are no longer timed. */
    for (int round = 0; round < 3; round++) {
        set_stepping(1);
        call();
        set_stepping(0);
        if (is_child) {
            call();
            _exit(0);
        }
        for (int i = 0; i < round * 2000; i++)
            call();
    }
}

UNHOOKED static void step_with(void (*chosen)(void))
{
    step_through(chosen, workload);
    print_tallies();
    PRINT_TALLY(descend);
}

static void step_calling(void)
{
    step_with(react);
}

static void step_calling_the_same(void)
{
    step_with(call_directly);
}

static void step_recursing(void)
{
    step_with(recurse);
}

static void step_jumping_within(void)
{
    step_with(jump_within);
}

static void *use_higher_stack(void *memory)
{
    REQUIRE(!sigaltstack(&(stack_t){(char *)memory + STACK_SIZE, 0, STACK_SIZE}, NULL));
    step_with(react);
    return NULL;
}

static void step_on_higher_stack(void)
{
    static _Alignas(64) char memory[2 * STACK_SIZE];
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, memory, STACK_SIZE);
    REQUIRE(!pthread_create(&thread, &attributes, use_higher_stack, memory) && !pthread_join(thread, NULL));
}

static ucontext_t home, away;

APART static void yield(void)
{
    swapcontext(&away, &home);
}

static void coroutine(void)
{
    descend(2);
    yield();
    descend(2);
}

static void step_switching(void)
{
    static char stack[STACK_SIZE];
    reaction = react;
    handle(SIGTRAP, on_step);
    set_stepping(1);
    for (int i = 0; i < 2; i++) {
        getcontext(&away);
        away.uc_stack = (stack_t){stack, 0, sizeof stack};
        away.uc_link = &home;
        makecontext(&away, coroutine, 0);
        swapcontext(&home, &away);
        swapcontext(&home, &away);
        descend(1);
    }
    set_stepping(0);
    print_tallies();
    PRINT_TALLY(descend);
}

APART static void interrupted(void)
{
    __asm__ volatile("");
}

/* Jumps out at the first instruction, then at the second, and so on until a call gets through.
 * The second round is on paths that are no longer timed. */
UNHOOKED static void jump_out_of_each_step(void (*call)(void))
{
    reaction = jump_out;
    handle(SIGTRAP, on_step);
    for (volatile int round = 0; round < 2; round++) {
        for (volatile long steps = 1; steps_left == 0; steps++) {
            steps_left = steps;
            if (!sigsetjmp(way_out, 1)) {
                set_stepping(1);
                call();
                set_stepping(0);
            }
            leaf();
        }
        steps_left = 0;
        for (int i = 0; i < 5000; i++)
            call();
    }
}

static void step_jumping_out(void)
{
    jump_out_of_each_step(interrupted);
    print_tallies();
}

APART static void dive(long levels, void (*at_bottom)(void))
{
    if (levels > 1)
        dive(levels - 1, at_bottom);
    else if (at_bottom)
        at_bottom();
}

UNHOOKED static void dive_once(void)
{
    dive(1, NULL);
}

UNHOOKED static void jump_out_of_dives(void)
{
    jump_out_of_each_step(dive_once);
}

/* The jumps land among folded calls, so outer calls on the same node stay open. */
static void step_jumping_within_a_fold(void)
{
    dive(70, jump_out_of_dives);
    dive(70, leaf);
    print_tallies();
}

static ucontext_t first, second;

APART static void shared(void)
{
    leaf();
}

UNHOOKED static void preempt(void)
{
    swapcontext(&first, &second);
}

static void take_turns(int is_first)
{
    if (is_first) {
        step_through(preempt, shared);
        return;
    }
    for (;;) {
        shared();
        swapcontext(&second, &first);
    }
}

/* Two coroutines on the same paths, of which a handler switches from one to the other. */
static void step_preempting(void)
{
    static char stacks[2][STACK_SIZE];
    for (int i = 0; i < 2; i++) {
        ucontext_t *context = i ? &first : &second;
        getcontext(context);
        context->uc_stack = (stack_t){stacks[i], 0, STACK_SIZE};
        context->uc_link = &home;
        makecontext(context, (void (*)(void))take_turns, 1, i);
    }
    swapcontext(&home, &first);
    print_tallies();
    printf("shared %ld\n", leaf_calls);
}

static long forked_calls, *calls_of_children;

APART static void only_in_child(void)
{
    ++*calls_of_children;
}

APART static void forked(void)
{
    COUNT(forked);
    leaf();
    if (is_child)
        only_in_child();
}

/* The child returns from the handler, into whatever that interrupted. */
UNHOOKED static void fork_now(void)
{
    int status;
    is_child = fork() == 0;
    if (is_child && argument(0))
        react();
    if (!is_child)
        REQUIRE(wait(&status) > 0 && status == 0);
}

/* The argument says whether the child's handler calls hooks. */
static void step_forking(void)
{
    calls_of_children = mmap(NULL, sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    step_through(fork_now, forked);
    print_tallies();
    PRINT_TALLY(forked);
    printf("only_in_child %ld\n", *calls_of_children);
}
#endif

int main(int argc, char **argv)
{
    OFFER(alarms);
    OFFER(small_signal_stack);
    OFFER(green_threads);
#ifdef __x86_64__
    OFFER(step_calling);
    OFFER(step_calling_the_same);
    OFFER(step_recursing);
    OFFER(step_jumping_within);
    OFFER(step_on_higher_stack);
    OFFER(step_switching);
    OFFER(step_jumping_out);
    OFFER(step_jumping_within_a_fold);
    OFFER(step_preempting);
    OFFER(step_forking);
#endif
    return 0;
}
