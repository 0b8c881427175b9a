/* The sampler's signal, and the CPU-time timer that sends it to one thread.
 *
 * It is the first real-time signal, which glibc keeps for cancelling threads. So a program can neither
 * block it, wait for it nor change its action through libc. glibc's own use of it is passed on. */
#ifndef IFLAME_SIGNALS_H
#define IFLAME_SIGNALS_H

#include "runtime/state/thread.h"

enum { SAMPLE_SIGNAL = 32 };

struct interruption {
    const void *context;
    bool from_timer; /* or else from perf */
    bool is_last;    /* that its perf event will send */
    bool ends_system_call;
    uint64_t periods; /* that it stands for: a timer fires at most once a kernel tick */
};

/* It runs on the thread's signal_room, with all signals blocked. */
typedef void interruption_handler(const struct interruption *interruption);

void iflame_signals_start(interruption_handler *handler, struct signal_set *mask);
/* False on a processor whose way of setting an action is not known. */
bool iflame_signals_work(void);
/* Takes the signal back, if the first pthread_cancel has given it glibc's handler. */
void iflame_signals_reclaim(void);
/* How often that has happened. Signals that came in the meantime are lost. */
uint32_t iflame_signals_reclaims(void);

bool iflame_timer_create(struct thread *thread);
void iflame_timer_set(const struct sampler *sampler, uint64_t first_ns, uint64_t period_ns);
void iflame_timer_delete(struct sampler *sampler);

#endif
