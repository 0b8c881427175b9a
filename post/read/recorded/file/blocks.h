/* Code from a compiler pass does not count in nodes, but in a *block* of counters for each machine function
 * on each path; see trace_block. This turns those counts into nodes', so that all later steps see one kind of
 * path. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_BLOCKS_H
#define IFLAME_POST_READ_RECORDED_FILE_BLOCKS_H

#include "post/read/recorded/file/entries.h"

/* Call it once all records are read. Each frame of a block adds its counts to the stored node that it is
 * linked to, or to its function if its path was truncated. Any other that was called becomes a new node. */
void add_up_blocks(struct trace_file *trace, struct thread_entry *thread);

#endif
