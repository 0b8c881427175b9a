/* The offsets and constants that the hooks and traps in assembly need. hooks.c and traps.c assert each
 * against its C form. */
#ifndef IFLAME_STATE_HOOK_LAYOUT_H
#define IFLAME_STATE_HOOK_LAYOUT_H

#define ASSERT_OFFSET(type, field, offset) _Static_assert(offsetof(struct type, field) == (offset), #offset)

#define LOCAL_TOP_AT 0
#define LOCAL_WATCHED_AT 8
#define LOCAL_EXPECTED_AT 16
#define LOCAL_EXPECTED_SUSPENDED_AT 24
#define LOCAL_GUESSES_AT 32
#define LOCAL_GUESS_MASK_AT 40

#define FRAME_SIZE 64
#define FRAME_NODE_AT 0
#define FRAME_KEY_AT 8
#define FRAME_BASE_AT 16
#define FRAME_CALL_SITE_AT 24
#define FRAME_ADDRESS_AT 32
#define FRAME_KEY_UNRECORDED 4
#define FRAME_LAST_FALSE_BASE 2

#define NODE_ENTRIES_AT 0
#define NODE_EXITS_AT 8
#define NODE_ADDRESS_AT 24
#define NODE_NEXT_TIMED_AT 32
#define NODE_PARENT_AT 48

/* Segments of the shadow stack end at multiples of this. */
#define SEGMENT_UNIT 4096

#endif
