/* Keeps a process's records where they outlive it. Needs the process lock.
 *
 * A trace starts in private memory. From there it moves into the hidden live file (live.h), and the name that
 * the user sees gets a pointer to that (home.h). When the process ends, the trace replaces its pointer. If a
 * step fails for a reason that may pass, recording goes on in memory and the step is tried again. */
#ifndef IFLAME_STORE_H
#define IFLAME_STORE_H

#include "runtime/store/confinement.h"
#include "runtime/store/spans.h"

/* Starts a trace whose header has the facts in `model`, and adds the run's ids to the model for children to
 * inherit. Returns false if the process is not to be recorded, with a warning if that is a failure. */
bool iflame_store_open(struct trace_header *model);

/* What iflame_store_extend returns, beside 0 and negated errnos, when the run's children have used up their
 * budget. */
enum { STORE_CHILDREN_FULL = 1 };

/* Adds a span that reaches at least `end`. One that `is_vital` may take from the disk's reserve, and exceed
 * the children's budget. */
int iflame_store_extend(uint64_t end, bool is_vital);

/* How much a trace grows by at least, if it can. */
uint64_t iflame_store_least_step(void);

/* About how large the trace could get, going by its disk and the process's limit. */
uint64_t iflame_store_room(void);

/* Lets the run's children take this much more than their budget. */
void iflame_store_allow_children(uint64_t extra_bytes);

/* Whether the trace is not yet where it should be, and it is time to try again. Needs no lock. */
bool iflame_store_wants_retry(uint64_t ticks);
/* Returns whether the trace has new places. */
bool iflame_store_retry(void);

/* The paths for the trace's PLACES record. A worker has none. */
bool iflame_store_places(const char *places[TRACE_PLACE_COUNT]);

/* Puts the trace under its name. The process may go on recording and repeat this. If it `may_go_on` for
 * long, as after an exec that fails, it calls iflame_store_resume. */
void iflame_store_finish(bool may_go_on);
void iflame_store_resume(void);

/* Before the process is confined: keeps its files open. Returns whether the trace has
 * new places. */
bool iflame_store_prepare_for_confinement(void);

/* For a forked child; see iflame_spans_make_private. Returns whether this call made all records private. */
bool iflame_store_detach(bool copy);

#endif
