/* The bodies of a saved trace's PATHS, EVENTS and SLOWEST records. Each is unpacked after those that it
 * refers to, and into `arena`. */
#ifndef IFLAME_POST_FORMATS_SAVED_TIMELINES_H
#define IFLAME_POST_FORMATS_SAVED_TIMELINES_H

#include "post/formats/saved/trees.h"

/* `thread` is a first part, and has a timeline. `numbers` has the file's number for each frame. */
void pack_paths(struct packer *packer, const struct thread *thread, const uint32_t *numbers);
void unpack_paths(struct unpacker *unpacker, const struct saved_key *key, const struct thread *thread,
                  struct arena *arena);

void pack_events(struct packer *packer, const struct timeline *timeline);

/* Without an arena, it only counts them. */
void unpack_events(struct unpacker *unpacker, struct timeline *timeline, struct arena *arena);

void pack_slowest(struct packer *packer, const struct timeline *timeline);
void unpack_slowest(struct unpacker *unpacker, struct timeline *timeline, struct arena *arena);

#endif
