/* A layout lists the members of one of the model's structs as numbered fields, in the manner of protocol
 * buffers. That one table drives writing, reading and merging, so a new fact is one row in layouts.c. */
#ifndef IFLAME_POST_FORMATS_SAVED_LAYOUTS_H
#define IFLAME_POST_FORMATS_SAVED_LAYOUTS_H

#include "post/formats/saved/bytes.h"
#include "post/support/arena.h"

struct layout {
    const struct layout_field *fields; /* by their numbers */
    size_t count;
};

/* For struct saved_frame, saved_notice, run, saved_command, label, run_module, thread, timeline, heap and
 * heap_counts. */
extern const struct layout frame_layout, notice_layout, run_layout, command_layout, label_layout,
    module_layout, thread_layout, timeline_layout, heap_layout, heap_counts_layout;

/* Leaves out what is zero or NULL. */
void pack_fields(struct packer *packer, const struct layout *layout, const void *object);

/* Sets the fields that are there, and skips those that it does not know. Texts are copied to `arena`, or
 * point into the bytes if that is NULL. */
void unpack_fields(struct unpacker *unpacker, const struct layout *layout, void *object, struct arena *arena);

/* Adds up what can be, and forgets the facts in which the two differ. */
void merge_fields(const struct layout *layout, void *into, const void *from);

/* A hash of the fields that must agree for two objects to be merged. */
uint64_t hash_key_fields(const struct layout *layout, const void *object, uint64_t seed);

#endif
