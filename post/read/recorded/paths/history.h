/* Turns the spells of a trace's history into those of the model. A recorded spell names a site, so it goes
 * wherever that site's time goes. Its path has no node of a tree by then, and so it waits in a list.
 *
 * Nothing is done unless the reader was asked for the history. */
#ifndef IFLAME_POST_READ_RECORDED_PATHS_HISTORY_H
#define IFLAME_POST_READ_RECORDED_PATHS_HISTORY_H

#include "post/read/recorded/paths/paths.h"

/* Fills in the run's facts about its history. Call it before the threads are read. */
void import_history(struct trace_import *import);

/* Puts the spells of the thread's present `site` on a path. A site of 0 stands for the wait that the thread
 * was in at the end. `line` is the frame of a source line below the path, or ROOT_FRAME. */
void place_spells(struct thread_import *thread, uint32_t path, uint32_t line, enum spell_kind kind);

/* The same for samples on instructions that the pass added, of which only a part is the program's. */
void place_counting_spells(struct thread_import *thread, uint32_t path, uint32_t line);

/* Hands them to the nodes, less the profiler's share and fitted to the whole run's estimates. `parts` holds
 * the thread's finished trees, at the index of each one's root. */
void store_spells(const struct thread_import *thread, struct thread **parts);

#endif
