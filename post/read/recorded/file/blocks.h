/* Turns the counts that a compiler pass has kept in blocks into those of nodes, so that all later steps see
 * one kind of path. trace_format.h describes the records. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_BLOCKS_H
#define IFLAME_POST_READ_RECORDED_FILE_BLOCKS_H

#include "post/read/recorded/file/entries.h"

/* Whether the records hold all that their fields promise, and refer only to what is there. */
bool layout_is_sound(const struct trace_file *trace, const struct layout_entry *layout);
bool block_is_sound(const struct layout_entry *layout, const struct trace_block *record, struct cursor bytes);

bool layout_frame(const struct layout_entry *layout, uint32_t index, struct trace_layout_frame *frame);

/* Once all records are read. Adds each block's counts to the nodes that it is linked to, and to the functions
 * if it has no path. Its other frames become the slots of its own `nodes_entry`. */
void add_up_blocks(struct trace_file *trace, struct thread_entry *thread, enum slot_extent extent);

#endif
