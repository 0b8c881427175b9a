#include "runtime/system/filter.h"

#include "runtime/system/arch.h"
#include "runtime/system/bpf.h"
#include "runtime/system/kernel.h"
#include "runtime/system/text.h"

#include <linux/audit.h>

#if defined(ARCH_AARCH64)
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64 /* on other processors the runtime hears of no filter */
#endif

struct filter {
    struct filter *older;
    volatile unsigned length; /* 0 once withdrawn */
    struct sock_filter steps[];
};

static struct filter *volatile newest;
static volatile bool has_unknown_filter; /* there was no memory for its copy */

static bool allows(long number, const long arguments[SYSCALL_ARGUMENTS])
{
    struct seccomp_data call = {(int)number, OWN_ARCHITECTURE, (uintptr_t)iflame_unfiltered_syscall, {0}};
    for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
        call.args[i] = (unsigned long)arguments[i];
    for (const struct filter *filter = newest; filter; filter = filter->older) {
        uint32_t action = iflame_bpf_run(filter->steps, filter->length, &call) & SECCOMP_RET_ACTION_FULL;
        if (action != SECCOMP_RET_ALLOW && action != SECCOMP_RET_LOG)
            return false;
    }
    return !has_unknown_filter;
}

struct filter *iflame_filter_add(const struct sock_fprog *program)
{
    size_t size = program->len * sizeof *program->filter;
    struct filter *filter = iflame_map_zeros(sizeof *filter + size);
    if (filter) {
        iflame_copy(filter->steps, program->filter, size);
        filter->length = program->len;
        do
            filter->older = newest;
        while (!__sync_bool_compare_and_swap(&newest, filter->older, filter));
    } else {
        has_unknown_filter = true;
    }
    iflame_syscall_guard = allows;
    return filter;
}

void iflame_filter_withdraw(struct filter *filter)
{
    if (filter)
        filter->length = 0;
}
