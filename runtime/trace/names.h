/* Copies the symbols of the called functions into the trace, so that it outlives its binaries. */
#ifndef IFLAME_NAMES_H
#define IFLAME_NAMES_H

/* Names the functions first called since the last time. Needs the process lock. */
void iflame_store_names(void);

#endif
