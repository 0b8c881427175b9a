/* The calling thread's perf events. Each lives by its mapping alone, so no descriptor stays open.
 * Everything here needs signals blocked. */
#ifndef IFLAME_PERF_H
#define IFLAME_PERF_H

#include "runtime/state/thread.h"

/* A ring of context switches, and of sampled addresses if asked. A refusal is noted in the header. */
bool iflame_perf_open_ring(struct sampler *sampler, bool with_samples);
/* Closes the ring where a hook may have been interrupted. */
void iflame_perf_abandon_ring(struct sampler *sampler);
void iflame_perf_note_refusal(uint32_t reason);
void iflame_perf_close_ring(struct sampler *sampler);
/* The word that changes when the kernel adds a record. */
const volatile uint64_t *iflame_perf_head(const struct sampler *sampler);
/* Empties the ring. With `keep`, its records go to the top of the shadow stack. */
void iflame_perf_drain(struct thread *thread, bool keep);

/* In a forked child, puts a page where the ring was, for a hook that is about to read its head. */
void iflame_perf_cover_ring(const struct sampler *sampler);

/* An event that sends the sampler's signal once a period, a limited number of times. With `first_ns`, it
 * sends only one, after that long. */
bool iflame_perf_start_signals(struct thread *thread, uint64_t first_ns);
void iflame_perf_stop_signals(struct sampler *sampler);

#endif
