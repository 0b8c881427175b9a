/* The offsets and constants that the traps in assembly need besides those of pass_abi.h. traps.c asserts the
 * offsets against their C forms. */
#ifndef IFLAME_TRAP_LAYOUT_H
#define IFLAME_TRAP_LAYOUT_H

#define LOCAL_TOP_AT 0
#define LOCAL_THREAD_AT 8
#define THREAD_SUSPENDED_AT 0
#define FRAME_NODE_AT 0
#define FRAME_BASE_AT 16
#define FRAME_LAST_FALSE_BASE 2

/* How far a trap's two words lie below the stack pointer of the function that has called it. */
#ifdef __aarch64__
#define TRAP_WORDS_DEPTH 656
#else
#define TRAP_WORDS_DEPTH (16 + 128)
#endif

#endif
