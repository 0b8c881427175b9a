#include "runtime/process/sandbox.h"

#include "runtime/process/fatal_signals.h"
#include "runtime/process/process.h"
#include "runtime/state/thread.h"
#include "runtime/store/store.h"
#include "runtime/system/filter.h"
#include "runtime/trace/names.h"
#include "runtime/trace/records.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>

#ifndef SECCOMP_FILTER_FLAG_NEW_LISTENER
#define SECCOMP_FILTER_FLAG_NEW_LISTENER (1UL << 3)
#endif

void iflame_sandbox_prepare(void)
{
    struct bookkeeping work;
    /* A forked child gets its trace now, as it may not be able to afterwards. */
    if (!iflame_process_begin_change(&work))
        return;
    if (iflame_store_prepare_for_confinement())
        iflame_records_add_places();
    iflame_store_names();
    iflame_process_end_change(&work);
}

/* An earlier filter may forbid the probe, and then even the stack seems unreadable. */
static bool is_bad_address(const void *address)
{
    return !address || (!iflame_word_is_readable(address) && iflame_word_is_readable(&address));
}

static long set_and_obey(long number, long first, long second, const struct sock_fprog *program)
{
    unsigned long flags = number == SYS_seccomp ? (unsigned long)second : 0;
    iflame_sandbox_prepare();
    bool watched_signals = iflame_fatal_signals_stop();
    struct filter *filter = iflame_filter_add(program, flags & SECCOMP_FILTER_FLAG_TSYNC);
    long outcome = iflame_unfiltered_syscall(number, first, second, (long)program, 0, 0, 0);
    /* Any other positive outcome names a thread that could not be given the filter. */
    if (outcome == 0 || (outcome > 0 && flags & SECCOMP_FILTER_FLAG_NEW_LISTENER))
        return outcome;
    iflame_filter_withdraw(filter);
    if (watched_signals)
        iflame_fatal_signals_start();
    return outcome;
}

long iflame_sandbox_set_filter(long number, long first, long second, const struct sock_fprog *program)
{
    /* Sandboxes pass a bad address to see what the kernel supports. What a vfork child notes, its parent
     * would obey. */
    bool can_note = !is_bad_address(program) && !is_bad_address(program->filter) && !iflame_in_vfork_child();
    return iflame_libc_result(can_note
                                  ? set_and_obey(number, first, second, program)
                                  : iflame_unfiltered_syscall(number, first, second, (long)program, 0, 0, 0));
}

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW(name)                                                                                          \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* True strict mode also forbids reading the cycle counter, which every clock needs. This filter allows the
 * same four calls. */
int iflame_sandbox_set_strict_mode(void)
{
    static struct sock_filter steps[] = {
        LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, FILTER_ARCHITECTURE, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_THREAD),
        LOAD(nr),
        ALLOW(read),
        ALLOW(write),
        ALLOW(exit),
        ALLOW(rt_sigreturn),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_THREAD),
    };
    const struct sock_fprog program = {sizeof steps / sizeof *steps, steps};
    /* Under a filter, the kernel refuses strict mode. */
    if (SYSCALL(prctl, PR_GET_SECCOMP) != SECCOMP_MODE_DISABLED || SYSCALL(prctl, PR_SET_NO_NEW_PRIVS, 1))
        return (int)iflame_libc_result(
            iflame_unfiltered_syscall(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_STRICT, 0, 0, 0, 0));
    return (int)iflame_sandbox_set_filter(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}
