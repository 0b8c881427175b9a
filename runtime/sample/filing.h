/* Chooses the sites for what the sampler has seen in a frame, so that time by function survives a full
 * budget.
 *
 * A call without a path has a site that stands for it, under its last caller with one. As room runs out, new
 * sites are kept for each function's first path, and last of all for the paths that have taken long. A sample
 * that finds no room loses its instruction, and goes to the nearest path above that has some, as a sample of
 * a truncated call. Needs signals blocked. */
#ifndef IFLAME_FILING_H
#define IFLAME_FILING_H

#include "runtime/sites/sites.h"
#include "runtime/state/thread.h"

/* Sets the parent and rank for the sites of a sample's instruction and callers. False if there is no room. */
bool iflame_filing_begin(struct thread *thread, const struct frame *frame, struct site_key *key);

/* Adds waits, or samples without an instruction, by the `kind` and `call` of a key. False if there is no room
 * even for that. */
bool iflame_file_by_function(struct thread *thread, const struct frame *frame, struct site_key key,
                             uint64_t count, uint64_t ns);

/* The `call` for a site while the position is as given, which may be NULL. */
trace_ref iflame_filing_call(const struct thread *thread, const struct pass_slot *position);

#endif
