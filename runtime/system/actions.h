/* Signal actions, as the kernel has them on x86-64 and aarch64. libc's sigaction refuses the sampler's
 * signal, and may be a sanitizer's. Both calls return 0 or a negated errno. */
#ifndef IFLAME_ACTIONS_H
#define IFLAME_ACTIONS_H

#include "runtime/system/kernel.h"

#include <signal.h>

/* A signal in a mask. */
#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

typedef void signal_action(int number, siginfo_t *info, void *context);

struct kernel_action {
    signal_action *handler; /* NULL for the default */
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

int iflame_action_get(int number, struct kernel_action *action);

/* The handler runs with all signals blocked. */
int iflame_action_set(int number, signal_action *handler, unsigned long flags);

#endif
