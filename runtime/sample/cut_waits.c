#include "runtime/sample/cut_waits.h"

#include "runtime/system/arch.h"
#include "runtime/system/kernel.h"
#include "runtime/system/text.h"

#include <errno.h>
#include <fcntl.h>

#if defined(ARCH_X86_64)

#define RESULT(context) ((context)->uc_mcontext.gregs[REG_RAX])

enum { GETS_EVENTS = 1 << 0, HAS_REGISTERED_RING = 1 << 4, ALL_FLAGS = 0xFF };

/* The result has taken the place of the call's number, so only its arguments tell. */
static bool was_ring_wait(const ucontext_t *context)
{
    static const char ring[] = "anon_inode:[io_uring]";
    uint32_t flags = (uint32_t)context->uc_mcontext.gregs[REG_R10];
    if (!(flags & GETS_EVENTS) || flags > ALL_FLAGS)
        return false;
    char path[48], target[sizeof ring] = "";
    struct text text = TEXT_IN(path);
    iflame_append(&text, "/proc/thread-self/fd/");
    iflame_append_number(&text, (uint32_t)context->uc_mcontext.gregs[REG_RDI]);
    SYSCALL(readlinkat, AT_FDCWD, path, target, sizeof target - 1);
    return flags & HAS_REGISTERED_RING || iflame_equal(target, ring);
}

#elif defined(ARCH_AARCH64)

#define RESULT(context) ((context)->uc_mcontext.regs[0])

static bool was_ring_wait(const ucontext_t *context)
{
    return context->uc_mcontext.regs[8] == SYS_io_uring_enter;
}

#endif

void iflame_hide_cut_wait(ucontext_t *context, uint64_t signal_bit)
{
#ifdef RESULT
    uint64_t pending;
    if ((long)RESULT(context) == -EINTR && was_ring_wait(context) &&
        !SYSCALL(rt_sigpending, &pending, sizeof pending) && !(pending & ~signal_bit))
        RESULT(context) = 0;
#else
    (void)context;
    (void)signal_bit;
#endif
}
