/* One thread's sampler. Only that thread changes it, and only with signals blocked. */
#ifndef IFLAME_STATE_SAMPLER_H
#define IFLAME_STATE_SAMPLER_H

#include "runtime/system/clock.h"

#include <stdbool.h>
#include <stdint.h>

struct perf_event_mmap_page;
struct signal_room;

struct waits {
    uint64_t blocked_ns, preempted_ns;
};

enum sample_source {
    SOURCE_NONE,        /* the thread is not sampled */
    SOURCE_RING,        /* perf writes addresses to the ring, on a processor that gets no signal */
    SOURCE_PERF_SIGNAL, /* perf sends a signal, which finds the path and the live stack */
    SOURCE_TIMER,
};

struct sampler {
    enum sample_source source;
    bool on_trial; /* it has the timer until it is seen to need more */
    uint32_t pid;  /* that owns the mappings and the timer: a forked child inherits none of them */

    /* Perf events. With a ring, waits come from its records. The timer then samples the kernel, and has the
     * ring emptied. */
    struct perf_event_mmap_page *ring;
    struct perf_event_mmap_page *signal_event;
    uint64_t own_until;      /* the ring's samples before this position fell in a hook's clock reading */
    uint32_t switches;       /* since the last heartbeat */
    uint32_t costly_reviews; /* heartbeats in a row with too many of them */
    bool ring_was_crowded;   /* since the watchdog was last set */

    struct signal_room *room; /* stays with the struct thread */
    int timer;
    uint32_t reclaims_seen;
    bool has_timer;
    bool takes_signals;
    bool last_fell_in_bookkeeping;
    uint64_t last_signal, last_heartbeat; /* in ticks */
    struct ticked_time ticked;            /* at the timer's last signal */
    uint32_t echoes;                      /* how often in a row the end of bookkeeping made the thread wait */

    /* The thread's clocks; see sample/waits.c. */
    int64_t long_gap; /* two timestamps further apart than this may have a wait between them */
    uint64_t accounted_ns;
    uint64_t cpu_origin_ns; /* its CPU clock minus its record's cpu_ns */
    long voluntary_switches, forced_switches, major_faults;
    long burst; /* the one that the timer last sampled, counted from 1; each ends when the thread blocks */
    uint32_t fruitless_looks;
    bool looks_seldom;
};

/* Takes from the blocked time first. */
static inline struct waits iflame_waits_at_most(struct waits waits, uint64_t ns)
{
    uint64_t preempted_ns = iflame_smaller(waits.preempted_ns, ns);
    return (struct waits){iflame_smaller(waits.blocked_ns, ns - preempted_ns), preempted_ns};
}

#endif
