/* The offsets and constants that the traps in assembly need besides those of pass_abi.h. traps.c asserts each
 * against its C form. */
#ifndef IFLAME_TRAP_LAYOUT_H
#define IFLAME_TRAP_LAYOUT_H

#define LOCAL_TOP_AT 0
#define LOCAL_THREAD_AT 8
#define THREAD_SUSPENDED_AT 0
#define FRAME_NODE_AT 0
#define FRAME_BASE_AT 16
#define FRAME_LAST_FALSE_BASE 2

#endif
