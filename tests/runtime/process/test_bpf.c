/* The runtime's reading of seccomp filters, against the kernel's. */
#include "runtime/support/bpf.h"
#include "tests/support/harness.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FILTERS = 300, RANDOM_STEPS = 24, USED_WORDS = 2, FIRST_ARGUMENT_WORD = 4, ARGUMENT_WORDS = 12 };

static uint64_t seed = 1;
static struct sock_filter steps[RANDOM_STEPS + 16];
static unsigned short length;

static uint32_t below(uint32_t limit)
{
    return (uint32_t)(next_random(&seed) % limit);
}

/* Small ones make comparisons come out equal. */
static uint32_t any_number(void)
{
    return below(2) ? below(4) : (uint32_t)next_random(&seed);
}

static void add(int code, uint32_t constant)
{
    steps[length++] = (struct sock_filter)BPF_STMT(code, constant);
}

static void add_jump(int code, uint32_t constant, uint8_t if_true, uint8_t if_false)
{
    steps[length++] = (struct sock_filter)BPF_JUMP(BPF_JMP | code, constant, if_true, if_false);
}

static void add_random_step(uint32_t steps_left)
{
    static const int operations[] = {BPF_ADD, BPF_SUB, BPF_MUL, BPF_DIV, BPF_AND,
                                     BPF_OR,  BPF_XOR, BPF_LSH, BPF_RSH};
    static const int comparisons[] = {BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET};
    static const int bare[] = {BPF_ALU | BPF_NEG, BPF_MISC | BPF_TAX, BPF_MISC | BPF_TXA, BPF_LD | BPF_LEN,
                               BPF_LDX | BPF_LEN};
    static const int with_memory[] = {BPF_ST, BPF_STX, BPF_LD | BPF_MEM, BPF_LDX | BPF_MEM};
    int source = below(2) ? BPF_X : BPF_K;
    uint32_t reach = steps_left < 3 ? steps_left : 3;
    switch (below(10)) {
    case 0:
        add(BPF_LD | BPF_ABS, (FIRST_ARGUMENT_WORD + below(ARGUMENT_WORDS)) * 4);
        break;
    case 1:
        add((below(2) ? BPF_LD : BPF_LDX) | BPF_IMM, any_number());
        break;
    case 2:
        add(bare[below(LENGTH(bare))], 0);
        break;
    case 3:
        add(with_memory[below(LENGTH(with_memory))], below(USED_WORDS));
        break;
    case 4:
        add_jump(BPF_JA, below(reach), 0, 0);
        break;
    case 5:
    case 6:
        add_jump(comparisons[below(LENGTH(comparisons))] | source, any_number(), below(reach), below(reach));
        break;
    default:
        add(BPF_ALU | operations[below(LENGTH(operations))] | source, 1 + below(31));
    }
}

/* It lets all calls through but getppid, which fails with an errno that depends on all bits of the result. */
static void make_filter(void)
{
    length = 0;
    add(BPF_LD | BPF_ABS, 0);
    add_jump(BPF_JEQ, SYS_getppid, 1, 0);
    add(BPF_RET, SECCOMP_RET_ALLOW);
    add(BPF_MISC | BPF_TAX, 0);
    for (uint32_t word = 0; word < USED_WORDS; word++)
        add(BPF_ST, word);
    for (uint32_t left = RANDOM_STEPS; left > 0; left--)
        add_random_step(left);
    add(BPF_ALU | BPF_MUL, 0x9E3779B1);
    add(BPF_ALU | BPF_RSH, 21);
    add(BPF_ALU | BPF_ADD, SECCOMP_RET_ERRNO | 1);
    add(BPF_RET | BPF_A, 0);
}

/* Returns the status of a child that puts the filter on itself and compares the kernel's verdict. */
static int ask_kernel(const struct seccomp_data *call, uint32_t verdict)
{
    const __u64 *given = call->args;
    if (fork() == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){length, steps});
        long outcome = syscall(call->nr, given[0], given[1], given[2], given[3], given[4], given[5]);
        _exit(outcome != -1 || verdict != (SECCOMP_RET_ERRNO | errno));
    }
    int status;
    ck_assert_int_gt(wait(&status), 0);
    return status;
}

START_TEST(random_filters_get_the_kernels_verdict)
{
    for (int i = 0; i < FILTERS; i++) {
        make_filter();
        struct seccomp_data call = {.nr = SYS_getppid};
        for (int j = 0; j < LENGTH(call.args); j++)
            call.args[j] = (uint64_t)any_number() << 32 | any_number();
        uint32_t verdict = iflame_bpf_run(steps, length, &call);
        int status = ask_kernel(&call, verdict);
        ck_assert_msg(status == (verdict == SECCOMP_RET_KILL_THREAD ? SIGSYS : 0),
                      "filter %d: verdict %#x, status %d", i, verdict, status);
    }
}
END_TEST

START_TEST(a_filter_that_the_kernel_would_refuse_does_no_harm)
{
    const struct sock_filter wild[] = {BPF_STMT(BPF_LD | BPF_ABS, UINT32_MAX), BPF_STMT(BPF_ST, UINT32_MAX),
                                       BPF_STMT(BPF_LDX | BPF_MEM, UINT32_MAX),
                                       BPF_STMT(BPF_JMP | BPF_JA, UINT32_MAX)};
    ck_assert_uint_eq(iflame_bpf_run(wild, LENGTH(wild), &(struct seccomp_data){0}), SECCOMP_RET_ALLOW);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, random_filters_get_the_kernels_verdict);
    tcase_add_test(tests, a_filter_that_the_kernel_would_refuse_does_no_harm);
}
