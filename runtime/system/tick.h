/* Finds a word of memory that changes at each tick of the kernel's clock. */
#ifndef IFLAME_TICK_H
#define IFLAME_TICK_H

#include <stdint.h>

/* Call once, after iflame_clock_start. Returns the time between ticks in ns, or 0 if there is no such word.
 */
uint32_t iflame_tick_start(void);

/* The time between ticks, with or without that word. */
uint32_t iflame_tick_ns(void);

/* NULL if there is none. */
const volatile uint64_t *iflame_tick_word(void);

#endif
