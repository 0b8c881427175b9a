#include "runtime/sample/kernel_time.h"

#include "runtime/support/text.h"
#include "runtime/system/clock.h"
#include "runtime/system/kernel.h"

#include <sys/utsname.h>

#define VERSION(major, minor) ((major)*1000 + (minor))

/* The first with CONFIG_POSIX_CPU_TIMERS_TASK_WORK. */
#ifdef ARCH_X86_64
enum { OLDEST_KERNEL = VERSION(5, 9) };
#else
enum { OLDEST_KERNEL = VERSION(5, 16) };
#endif

static uint64_t kernel_version(void)
{
    struct utsname system;
    uint64_t major, minor;
    const char *rest = SYSCALL(uname, &system) ? NULL : iflame_parse_number(system.release, &major);
    return rest && *rest && iflame_parse_number(rest + 1, &minor) ? VERSION(major, minor) : VERSION(0, 1);
}

bool iflame_kernel_time_can_be_sampled(void)
{
    static volatile uint32_t version;
    if (!version)
        version = (uint32_t)kernel_version();
    return version >= OLDEST_KERNEL;
}

uint64_t iflame_kernel_time_take(struct sampler *sampler)
{
    struct ticked_time before = sampler->ticked, now = sampler->ticked = iflame_ticked_time();
    int64_t kernel_ns = (int64_t)(now.kernel_ns - before.kernel_ns);
    return kernel_ns > 0 && kernel_ns >= (int64_t)(now.user_ns - before.user_ns) ? (uint64_t)kernel_ns : 0;
}
